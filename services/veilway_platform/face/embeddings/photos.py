"""A folder with a folder of photographs for each person."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from veilway_files import InputError
from veilway_files.wording import some

from veilway_platform.face.embeddings.faces import Faces, require_room

_SUFFIXES = {".jpg", ".jpeg", ".png", ".pgm"}
_UNREADABLE = {".heic", ".heif", ".webp", ".avif", ".bmp", ".tif", ".tiff", ".gif"}


def read_photos(
    folder: Path,
    embed: Callable[[Path], Sequence[float]],
    warn: Callable[[str], None],
    track: Callable[[list[Path]], Iterable[Path]] = iter,
) -> Faces:
    """A photograph that cannot be used is left out, with a warning that says why.

    `embed` is the face model, which raises `InputError` for such a photograph. `track` passes the
    photographs on, and may show the progress.
    """
    names, embeddings, sources = [], [], []
    left_out = defaultdict[str, list[str]](list)
    for path in track(_photographs(folder)):
        try:
            embeddings.append(np.array(embed(folder / path)))
        except InputError as error:
            left_out[str(error)].append(str(path))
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
