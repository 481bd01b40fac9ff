"""Byte links to displays, and the one conversation held over them."""
