"""The key to which an attester seals the platform's share of a template."""

from veilway_platform.keys import Key


def envelope_secret(master: Key, tenant: str) -> bytes:
    """Each tenant has its own, or a thief could try a template under a policy of their own."""
    return master.derive("face attestations", tenant)
