"""Names that stand for no access point, and those that stand for the same one."""

from collections.abc import Sequence

from veilway_core.locate import identifier, padded_identifier
from veilway_files.wording import some

from veilway_platform.locate.surveys.scans import Readings, Scans

# What programs print for nothing, and what Android gives an app that may not see a BSSID.
_PLACEHOLDERS = {
    *("", "-", "--", "?", "\\n", "na", "n/a", "#n/a", "nan", "nil", "null", "none"),
    *("any", "undefined", "unknown", "unknown bssid", "unknown ssid"),
    *("02:00:00:00:00:00", "00:00:00:00:00:00", "ff:ff:ff:ff:ff:ff"),
}


def is_placeholder(name: str) -> bool:
    return padded_identifier(name.strip().strip("()<>[]")) in _PLACEHOLDERS


def drop_placeholders(scans: Scans) -> None:
    """For columns. A long table drops such rows as it is read."""
    dropped = {index for index, name in enumerate(scans.names) if is_placeholder(name)}
    if dropped:
        count = sum(len(dropped & heard.keys()) for heard in scans.readings)
        names = some([scans.names[index] for index in sorted(dropped)])
        scans.notes.append(f"Dropped {count:,} readings that name no access point: {names}.")
        _rename(scans, [None if at in dropped else name for at, name in enumerate(scans.names)])


def merge_bssids(scans: Scans) -> None:
    """Makes one access point of a BSSID with and without its leading zeros.

    A name with no rival stays as it is written, since release 1's SDK matches no other spelling.
    """
    keys = [*map(padded_identifier, scans.names)]
    chosen: dict[str, str] = {}
    for key, name in zip(keys, scans.names, strict=True):
        if key not in chosen or identifier(name) == key:
            chosen[key] = name
    if merged := [name for key, name in zip(keys, scans.names, strict=True) if name != chosen[key]]:
        scans.notes.append(
            f"Took these for BSSIDs that also come with their zeros: {some(merged)}."
        )
        _rename(scans, [chosen[key] for key in keys])


def _rename(scans: Scans, names: Sequence[str | None]) -> None:
    """None drops a column. Where columns get one name, the strongest reading counts."""
    scans.names = [name for name in dict.fromkeys(names) if name is not None]
    columns = {name: index for index, name in enumerate(scans.names)}
    for index, readings in enumerate(scans.readings):
        heard: Readings = {}
        for old, dbm in readings.items():
            if (name := names[old]) is not None:
                heard[columns[name]] = max(dbm, heard.get(columns[name], dbm))
        scans.readings[index] = heard
