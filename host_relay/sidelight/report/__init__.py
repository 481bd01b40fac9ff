"""The fleet and its usage as JSON and as text for a terminal."""
