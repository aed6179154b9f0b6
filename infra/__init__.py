"""Tools and servers for development, tests and benchmarks. Not part of the distribution."""
