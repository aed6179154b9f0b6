"""What differs between a venue's map and the one that replaces it."""

from collections import defaultdict
from dataclasses import dataclass

from veilway_core.locate import identifier

from veilway_platform.locate.documents import RadioMap
from veilway_platform.locate.site.labels import FloorId, natural_order

_Point = tuple[float, float, int]
"""A place, and the hash of its fingerprint, which itself would take kilobytes."""


@dataclass(frozen=True)
class Changes:
    lines: list[str]
    lost_floors: list[FloorId]
    figures: dict[str, object]


def compare(old: RadioMap, new: RadioMap) -> Changes:
    spellings: dict[tuple[str, str], FloorId] = {}
    after, before = _by_floor(new, spellings), _by_floor(old, spellings)
    lines: list[str] = []
    floors: dict[str, list[FloorId]] = {"added": [], "removed": [], "changed": [], "unchanged": []}
    for floor in sorted(before | after, key=natural_order):
        was, now = before.get(floor, set()), after.get(floor, set())
        if not was:
            kind, words = "added", f"is new, with {len(now):,} reference points"
        elif not now:
            kind, words = "removed", f"is gone, with its {len(was):,} reference points"
        elif was == now:
            kind, words = "unchanged", "is unchanged"
        else:
            kind = "changed"
            words = (
                f"goes from {len(was):,} to {len(now):,} reference points, "
                f"of which {len(now - was):,} are new or differ"
            )
        floors[kind].append(floor)
        lines.append(f"  {floor} {words}")

    old_names, new_names = ({*map(identifier, one.access_points)} for one in (old, new))
    added, removed = len(new_names - old_names), len(old_names - new_names)
    if added or removed:
        lines.append(f"  {added:,} access points are new, and {removed:,} are gone")
    for what in ("neighbours", "units"):
        if getattr(old, what) != getattr(new, what):
            lines.append(f"  --{what} goes from {getattr(old, what)} to {getattr(new, what)}")
    figures: dict[str, object] = {
        **{f"{kind}_floors": [one.label for one in found] for kind, found in floors.items()},
        "added_access_points": added,
        "removed_access_points": removed,
    }
    return Changes(["Changes to the map:", *lines], floors["removed"], figures)


def _by_floor(
    radio_map: RadioMap, spellings: dict[tuple[str, str], FloorId]
) -> dict[FloorId, set[_Point]]:
    """A floor keeps the first spelling that `spellings` has seen."""
    names = [*map(identifier, radio_map.access_points)]
    floors = defaultdict(set)
    for point in radio_map.reference_points:
        floor = FloorId(point.floor, point.building)
        signals = frozenset(zip((names[at] for at in point.columns), point.values, strict=True))
        floors[spellings.setdefault(floor.key, floor)].add((point.x, point.y, hash(signals)))
    return floors
