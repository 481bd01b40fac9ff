"""The lasting store of tasks, their outcomes, and comparisons between models."""
