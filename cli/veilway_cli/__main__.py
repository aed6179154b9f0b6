"""`python -m veilway_cli`."""

from veilway_cli import main

main()
