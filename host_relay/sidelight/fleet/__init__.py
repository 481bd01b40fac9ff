"""Pure: typed events and a clock in, the state of every session out."""
