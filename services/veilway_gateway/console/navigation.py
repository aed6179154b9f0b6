"""A tenant's pages, as the menu lists them. It only hides what the routes would refuse anyway."""

from typing import NamedTuple

from veilway_platform.documents import Scope

from veilway_gateway.access import Caller


class Entry(NamedTuple):
    section: str
    title: str
    path: str
    scopes: set[Scope]
    is_for_admin: bool = False


_ENTRIES = (
    Entry("Venues", "Venues", "venues", {Scope.VENUES}),
    Entry("Cost", "Cost", "cost", {Scope.USAGE}),
    Entry("Providers", "Providers", "providers", {Scope.PROVIDERS}),
    Entry("Providers", "Statistics", "statistics", {Scope.PROVIDERS}),
    Entry("Access", "Keys", "keys", {Scope.KEYS}),
    Entry("Access", "Face policy", "face", {Scope.FACES}),
    Entry("Access", "People", "people", {Scope.DEVICES, Scope.FACES}),
    Entry("Access", "Audit trail", "audit", {Scope.KEYS}),
    Entry("Access", "Tenant", "settings", set(), is_for_admin=True),
)


def menu_for(caller: Caller) -> dict[str, list[Entry]]:
    """By section. Empty for an administrator who has chosen no tenant."""
    menu: dict[str, list[Entry]] = {}
    for entry in _ENTRIES if caller.tenant else ():
        if entry.scopes <= caller.scopes and (caller.is_admin or not entry.is_for_admin):
            menu.setdefault(entry.section, []).append(entry)
    return menu
