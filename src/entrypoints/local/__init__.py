"""The whole system on one machine, with no Docker: what `up`, the tests and the benchmarks run."""
