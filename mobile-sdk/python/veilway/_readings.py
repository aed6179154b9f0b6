"""Scans and floors' labels, to and from the Rust client."""

import math
import re
from collections.abc import Mapping
from numbers import Real

from veilway._errors import InvalidInputError

Label = int | float | str | None


def readings(scan: Mapping[str, float]) -> list[tuple[str, float]]:
    if hasattr(scan, "items"):
        pairs = list(scan.items())
        if all(isinstance(name, str) and hasattr(dbm, "__float__") for name, dbm in pairs):
            return pairs
    raise InvalidInputError("a scan must map identifiers, as text, to dBm")


def parse_label(text: str | None) -> Label:
    if text is None or not re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?", text):
        return text
    return float(text) if "." in text else int(text)


def format_label(label: object) -> str | None:
    if label is None or isinstance(label, str):
        return label
    if isinstance(label, Real) and not isinstance(label, bool) and math.isfinite(label):
        return str(label)
    raise InvalidInputError("a floor or a building must be text or a finite number")
