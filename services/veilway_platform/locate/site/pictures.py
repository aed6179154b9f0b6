"""Checks a plan's picture, so that every device can show it."""

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from PIL import ExifTags, ImageFile, JpegImagePlugin, PngImagePlugin
from veilway_files import InputError
from veilway_files.wording import size

from veilway_platform.locate.site.files import read_limited
from veilway_platform.locate.site.labels import about

MAX_BYTES = 5_000_000
MAX_SIDE = 8_192
MAX_PIXELS = 4_096 * 4_096

PNG, JPEG = "image/png", "image/jpeg"

# Each scan of a progressive JPEG is a pass over all its pixels. Encoders write about ten.
_START_OF_SCAN, _MAX_SCANS = b"\xff\xda", 100


class Picture(NamedTuple):
    media_type: str
    width: int
    height: int


def read_picture(path: Path) -> bytes:
    with about(path):
        content = read_limited(path, MAX_BYTES, "scale the picture down, or save it as a JPEG")
        check(content)
    return content


def describe(content: bytes) -> Picture:
    """From its header alone."""
    if len(content) > MAX_BYTES:
        raise InputError(f"the picture is over the limit of {size(MAX_BYTES)}")
    with _opened(content) as image:
        width, height = image.size
        media_type = PNG if image.format == "PNG" else JPEG
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise InputError(
            f"the picture has {width:,} × {height:,} pixels, and the limits are "
            f"{MAX_SIDE:,} a side and {MAX_PIXELS:,} in all: scale it down"
        )
    return Picture(media_type, width, height)


def check(content: bytes) -> Picture:
    """Decodes all of it."""
    picture = describe(content)
    if picture.media_type == JPEG and content.count(_START_OF_SCAN) > _MAX_SCANS:
        raise InputError(f"the JPEG has over {_MAX_SCANS} scans: save it again")
    with _opened(content) as image:
        image.verify()
    with _opened(content) as image:
        image.draft(None, (1, 1))
        image.load()
        if image.getexif().get(ExifTags.Base.Orientation) in range(2, 9):
            raise InputError(
                "the picture has an EXIF orientation, which only some phones obey: save it upright"
            )
    return picture


@contextmanager
def _opened(content: bytes) -> Iterator[ImageFile.ImageFile]:
    """No other of Pillow's decoders sees the bytes."""
    reader: type[ImageFile.ImageFile]
    if content.startswith(b"\x89PNG\r\n\x1a\n"):
        reader = PngImagePlugin.PngImageFile
    elif content.startswith(b"\xff\xd8\xff"):
        reader = JpegImagePlugin.JpegImageFile
    else:
        raise InputError("the picture is not a PNG or a JPEG: export it as one")
    try:
        with reader(io.BytesIO(content)) as image:
            yield image
    except (OSError, SyntaxError, ValueError, EOFError, IndexError, struct.error):
        raise InputError("the picture is damaged or cut short") from None
