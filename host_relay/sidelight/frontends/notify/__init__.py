"""Notices beyond the displays: on the desktop, pushed to a phone, or given to a command."""
