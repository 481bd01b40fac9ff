"""The listener, its routes, the public JSON and its client."""
