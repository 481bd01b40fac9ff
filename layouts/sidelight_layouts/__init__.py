"""Pure: a view and a panel in, a drawing and its touch targets out."""
