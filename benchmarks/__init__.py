"""Speed, memory and endurance, each against its target. Run `python -m benchmarks`."""
