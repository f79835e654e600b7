"""Speed and scale, each against a baseline measured in the same run: `make benchmarks`."""
