"""A folder with a folder of photographs for each person."""

from pathlib import Path

import numpy as np
import veilway
from veilway_files import InputError

from veilway_cli.face.faces import Faces, require_room
from veilway_cli.terminal import progress_bar, some, warn

_SUFFIXES = {".jpg", ".jpeg", ".png", ".pgm"}
_UNREADABLE = {".heic", ".heif", ".webp", ".avif", ".bmp", ".tif", ".tiff", ".gif"}


def read_photos(folder: Path) -> Faces:
    """A photograph that cannot be used is left out, with a warning that says why."""
    try:
        from veilway.photos import embed
    except ModuleNotFoundError as error:
        raise InputError(str(error)) from error

    names, embeddings, sources = [], [], []
    left_out: dict[str, list[str]] = {}
    with progress_bar() as bar:
        for path in bar.track(_photographs(folder), description="Finding faces"):
            try:
                embeddings.append(np.array(embed(folder / path)))
            except veilway.InvalidInputError as error:
                left_out.setdefault(str(error), []).append(str(path))
                continue
            names.append(path.parts[0])
            sources.append(str(path))
    for cause, paths in left_out.items():
        warn(f"left out {some(paths)}: {cause}.")
    if not names:
        raise InputError(f"{folder} has no usable photograph in a folder named for its person")
    return Faces.of(names, embeddings, sources)


def _photographs(folder: Path) -> list[Path]:
    found = []
    for path in (path.relative_to(folder) for path in folder.glob("*/**/*")):
        is_hidden = any(part.startswith((".", "__MACOSX")) for part in path.parts)
        if path.suffix.lower() in _SUFFIXES | _UNREADABLE and not is_hidden:
            found.append(path)
            require_room(folder, len(found))
    return sorted(found)
