"""A survey's scans as the platform keeps them, in `KeptSurvey.scans`: gzipped JSON."""

import gzip
import io
import zlib
from typing import Literal

import msgspec
from veilway_files import InputError

from veilway_platform.locate.surveys.cells import Place
from veilway_platform.locate.surveys.scans import Scans

# Above the JSON of the largest survey that can be read.
_MAX_UNPACKED_BYTES = 500_000_000


class _Packed(msgspec.Struct):
    format: Literal[1]
    names: list[str]
    origin: Place
    places: list[Place]
    walks: list[str]
    readings: list[dict[int, float]]


def pack(survey: Scans) -> bytes:
    packed = _Packed(1, survey.names, survey.origin, survey.places, survey.walks, survey.readings)
    return gzip.compress(msgspec.json.encode(packed), compresslevel=6, mtime=0)


def unpack(content: bytes, venue: str) -> Scans:
    try:
        text = gzip.GzipFile(fileobj=io.BytesIO(content)).read(_MAX_UNPACKED_BYTES)
        packed = msgspec.json.decode(text, type=_Packed)
    except (OSError, EOFError, zlib.error, msgspec.DecodeError):
        raise InputError(
            f"the survey kept with {venue} is damaged, or is from a later Veilway than this one"
        ) from None
    return Scans(
        f"the survey of {venue}",
        packed.names,
        packed.readings,
        packed.places,
        packed.walks,
        kept_origin=packed.origin,
    )
