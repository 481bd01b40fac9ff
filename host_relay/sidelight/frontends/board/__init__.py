"""The front end for boards."""
