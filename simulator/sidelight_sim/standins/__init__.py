"""What runs in a simulated board's own process, beneath the firmware."""
