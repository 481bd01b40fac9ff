"""Putting Sidelight on a board. `flow.flash` takes it from a bare chip to a remembered display."""

from sidelight.setup.flashing.usb import likely_ports

__all__ = ["likely_ports"]
