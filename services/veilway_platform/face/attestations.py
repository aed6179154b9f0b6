"""The key to which an attester seals the platform's share of a template."""

from veilway_platform.keys import Key


def envelope_secret(master: Key) -> bytes:
    return master.derive("face attestations")
