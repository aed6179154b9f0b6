"""The telephone entries of a file of vCards. A fault in the file is a `ValueError`.

The libraries on PyPI each lose numbers from phones' exports, or refuse a book over a name.
"""

import binascii
import quopri
import re
from collections.abc import Iterator
from typing import TextIO

_MAX_LINE = 2_000

# Groups, the name, parameters that may quote a colon, and the value.
_TEL = re.compile(r'(?:[\w-]+\.)*TEL\s*(;(?:"[^"]*"|[^":])*)?:(.*)', re.IGNORECASE | re.DOTALL)
_STARTS_AS_TEL = re.compile(r"(?:[\w-]+\.)*TEL\s*[;:]", re.IGNORECASE)
_BOUNDARY = re.compile(r"(BEGIN|END):\s*VCARD", re.IGNORECASE)


def telephones(file: TextIO, unreadable: list[str]) -> Iterator[str]:
    """Adds to `unreadable` each TEL that has no value to give."""
    last_boundary = None
    for line in _unfolded(file):
        # Files that were joined may have END:VCARDBEGIN:VCARD.
        if _BOUNDARY.match(line):
            last_boundary = _BOUNDARY.findall(line)[-1].upper()
        elif _STARTS_AS_TEL.match(line):
            try:
                if value := _value(line):
                    yield value
            except ValueError:
                unreadable.append(line)
    if last_boundary is None:
        raise ValueError("it must have BEGIN:VCARD, in UTF-8 or the encoding named")
    if last_boundary != "END":
        raise ValueError("it is cut short: its last card has no END:VCARD")


def _value(line: str) -> str:
    if not (match := _TEL.fullmatch(line)):
        raise ValueError("a quote is not closed")
    parameters, value = (match[1] or "").upper(), match[2].strip()
    if "QUOTED-PRINTABLE" in parameters:
        content = quopri.decodestring(value.encode())
    elif re.search(r"BASE64|ENCODING=B\b", parameters):
        content = binascii.a2b_base64(value)
    else:
        return value
    charset = re.search(r'CHARSET="?([\w-]+)', parameters)
    try:
        return content.decode(charset[1] if charset else "utf-8", errors="replace").strip()
    except LookupError:
        raise ValueError("the character set is unknown") from None


def _unfolded(file: TextIO) -> Iterator[str]:
    """Whole properties, each cut short: a photograph is of no use here."""
    line, is_open = "", False
    while part := file.readline(_MAX_LINE):
        end = part
        while not end.endswith("\n") and (rest := file.readline(_MAX_LINE)):
            end = end[-1] + rest
        if not (part := part.rstrip("\n").replace("\ufeff", "")):
            continue
        # A soft break may stand at a value's very end, and must not swallow the next property.
        if is_open and not (_STARTS_AS_TEL.match(part) or _BOUNDARY.match(part)):
            line = line.removesuffix("=")[:_MAX_LINE] + part
        elif part[0] in " \t":
            line = line[:_MAX_LINE] + part[1:]
        else:
            yield line.strip()
            line = part
        is_quoted = "QUOTED-PRINTABLE" in line.partition(":")[0].upper()
        is_open = is_quoted and end.rstrip("\n").endswith("=")
    yield line.strip()
