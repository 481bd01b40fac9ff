"""What the benchmarks share: scratch homes, made-up agents, and timed processes."""
