"""The project's figures, each measured beside its peer in one run. See docs/benchmarks.md."""
