"""Glyphs that a board lacks, drawn from this computer's fonts."""

from sidelight.frontends.glyphs.renderer import GlyphRenderer

__all__ = ["GlyphRenderer"]
