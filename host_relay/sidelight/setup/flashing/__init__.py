"""Putting Sidelight on a board. `flow.flash` takes it from a bare chip to a remembered display."""
