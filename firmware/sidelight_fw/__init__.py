"""What runs on the board, under stock MicroPython."""
