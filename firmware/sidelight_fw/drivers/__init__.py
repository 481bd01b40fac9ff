"""One module per chip, each with a class `Driver`, and what several of them share."""
