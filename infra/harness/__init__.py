"""The parties around a running platform, as tests, benchmarks and samples play them."""
