"""Everything that shows the fleet."""
