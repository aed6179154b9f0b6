"""Builds of the Kotlin and Swift SDKs. Make's targets run `python -m infra.mobile`."""
