"""Deletes a tenant or a device from the stacks as well as the store."""

from veilway_platform.assembly import Platform


def erase(platform: Platform, tenant: str, device_name: str | None = None) -> None:
    """Stacks go first: if they cannot be reached, the store still says where they are."""
    stacks = platform.store.demands.of(tenant, device_name)
    for stack in stacks:
        platform.stacks.clear(*stack)
    if device_name is None:
        platform.store.tenants.delete(tenant)
    else:
        platform.store.devices.delete(tenant, device_name)
    for stack in stacks:
        platform.stacks.clear(*stack)  # A refill may have landed in between.
