"""Generators of large inputs, and the timings that `python -m benchmarks` prints."""
