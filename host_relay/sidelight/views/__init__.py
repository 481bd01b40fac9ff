"""Pure: the fleet and what a display asked for in, a worded view out."""
