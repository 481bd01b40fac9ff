"""OpenCode 2: one row for each message, and events that tell of each step."""
