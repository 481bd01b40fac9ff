"""OpenCode 1: messages with parts, in its database, its older JSON files and its events."""
