"""Timings and success rates: `python -m benchmarks [AREA...]`."""
