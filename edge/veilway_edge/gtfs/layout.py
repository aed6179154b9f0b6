"""Where in a zip or a folder a feed's files are. Export tools wrap them in folders."""

from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

from veilway_files import InputError

from veilway_edge.fares import quoted

_MAX_DEPTH = 4
_TELLING_FILES = {
    table + suffix
    for table in ("stops", "fare_attributes", "fare_leg_rules")
    for suffix in (".txt", ".csv")
}


def folder_on_disk(root: Path, source: str) -> Path:
    for depth in range(_MAX_DEPTH + 1):
        names = (path.relative_to(root).as_posix() for path in root.glob("*/" * depth + "*"))
        if (folder := _feed_folder(names, source)) is not None:
            return root / folder
    return root


def folder_in_zip(archive: ZipFile, source: str) -> str:
    """The prefix that the names of the feed's files share."""
    return _feed_folder(archive.namelist(), source) or ""


def _feed_folder(names: Iterable[str], source: str) -> str | None:
    """The shallowest, so that a feed wins over an older copy kept inside it."""
    folders = {
        name.removesuffix(path.name)
        for name in names
        if (path := PurePosixPath(name)).name.lower() in _TELLING_FILES
        and len(path.parts) <= _MAX_DEPTH + 1
        and not any(part.startswith((".", "__MACOSX")) for part in path.parts)
    }
    depth = min((folder.count("/") for folder in folders), default=0)
    found = sorted(folder for folder in folders if folder.count("/") == depth)
    if len(found) > 1:
        raise InputError(
            f"{source} has feeds in {quoted(found[0])} and {quoted(found[1])}: give only one"
        )
    return found[0] if found else None
