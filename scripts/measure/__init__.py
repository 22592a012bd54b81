"""The parts of benchmark.py and scaling.py."""
