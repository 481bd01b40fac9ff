"""Glyphs that a board lacks, drawn from this computer's fonts."""

from sidelight.frontends.board.glyphs.renderer import GlyphRenderer

__all__ = ["GlyphRenderer"]
