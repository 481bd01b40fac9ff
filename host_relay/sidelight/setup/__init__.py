"""Changes to the user's clients, boards and system, each made only when asked."""
