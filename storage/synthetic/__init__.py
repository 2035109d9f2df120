"""Generated activity, for the demo, tests and benchmarks. It supports no claim of accuracy."""
