"""The `veilway` command. It alone wires the gateway and the workers together."""

import sys


def main() -> None:
    try:
        from veilway_cli.root import cli
    except ModuleNotFoundError as error:
        sys.exit(
            f"Error: {error.name} is missing: install with `pip install "
            "'.[server]'`, or '.[edge]' for a provider"
        )
    cli(prog_name="veilway")
