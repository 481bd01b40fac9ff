"""The page, for browsers on this computer and for paired phones."""
