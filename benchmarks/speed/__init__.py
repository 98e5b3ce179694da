"""Speed and memory, each as a ratio within one run: `python -m benchmarks.speed --help`."""
