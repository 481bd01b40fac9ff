"""The Sidelight relay. Python modules are internal; the command line and formats are public."""
