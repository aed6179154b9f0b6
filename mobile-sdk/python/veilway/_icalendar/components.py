"""From text to components, with only the properties that bear on time."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from icalendar.parser import Contentline, Contentlines

_TIMES = {"DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID", "FREEBUSY"}
_ZONES = {"TZID", "TZOFFSETFROM", "TZOFFSETTO", "TZ", "X-WR-TIMEZONE"}
_OTHERS = {
    *("ATTENDEE", "EXRULE", "GEO", "SEQUENCE", "STATUS", "TRANSP", "UID"),
    *("X-MICROSOFT-CDO-BUSYSTATUS", "X-WR-CALNAME"),
}
_NAME = re.compile(r"([\w-]+)[ \t]*([;:]|$)?")
# Spaces before a fold are part of the value.
_TRAILING = re.compile(r"(?<=\S)[ \t]+(?=\n\S)")


class Property(NamedTuple):
    name: str
    parameters: dict[str, str]
    value: str

    def unreadable(self) -> ValueError:
        return ValueError(f"the {self.name} {self.value[:80]!r} cannot be read")


@dataclass
class Component:
    name: str
    properties: list[Property] = field(default_factory=list)
    children: list["Component"] = field(default_factory=list)

    def all(self, name: str) -> list[Property]:
        """Those that have a value."""
        return [one for one in self.properties if one.name == name and one.value]

    def one(self, name: str) -> Property | None:
        found = self.all(name)
        if any(other != found[0] for other in found):
            values = " and ".join(repr(one.value[:40]) for one in found[:2])
            raise ValueError(f"a {self.name} has more than one {name}: {values}")
        return found[0] if found else None

    def values(self, name: str) -> set[str]:
        """In upper case."""
        return {one.value.upper() for one in self.all(name)}

    def walk(self) -> Iterator["Component"]:
        """All that are below it."""
        waiting = self.children[::-1]
        while waiting:
            yield (component := waiting.pop())
            waiting += component.children[::-1]


def parse(text: str, skipped: Counter[str]) -> list[Component]:
    """The file's calendars."""
    text = _TRAILING.sub("", text.replace("\ufeff", "")).strip()
    if text[:15].upper() != "BEGIN:VCALENDAR":
        raise ValueError("it must start with BEGIN:VCALENDAR, in UTF-8 or the encoding named")
    if not text[-20:].upper().endswith("END:VCALENDAR"):
        raise ValueError("it is cut short: it does not end with END:VCALENDAR")
    stack = [Component("file")]
    for line in filter(None, Contentlines.from_ical(text)):  # type: ignore[no-untyped-call]
        try:
            found = _property(line)
        except ValueError:
            if _name(line) in {"BEGIN", "END", *_TIMES} or any(one in line for one in _TIMES):
                raise ValueError(f"the line {line[:80]!r} cannot be read") from None
            skipped["unreadable line"] += 1
            continue
        if found is None:
            continue
        if found.name == "BEGIN":
            stack[-1].children.append(component := Component(found.value.upper()))
            stack.append(component)
        elif found.name != "END":
            stack[-1].properties.append(found)
        elif (ended := stack.pop().name) != found.value.upper():
            raise ValueError(f"END:{found.value[:20]} does not close the {ended[:20]} before it")
    (file, *unended) = stack
    if unended or any(one.name != "VCALENDAR" for one in file.children):
        raise ValueError("its BEGIN:VCALENDAR and END:VCALENDAR lines do not pair up")
    if any(one.name in _TIMES for holder in [file, *file.children] for one in holder.properties):
        raise ValueError("it has a time outside any event: a BEGIN:VEVENT is missing")
    return file.children


def _name(line: str) -> str:
    return match[1].upper() if (match := _NAME.match(line)) and match[2] is not None else ""


def _property(line: Contentline) -> Property | None:
    """None for one that is of no use here."""
    name = _name(line)
    if not name or ":" not in line:
        raise ValueError("it is no property")
    if not (name in _TIMES or name in _ZONES or name in _OTHERS or name in ("BEGIN", "END")):
        return None
    _, parameters, value = line.parts()
    texts = {
        key.upper(): text if isinstance(text, str) else ",".join(text)
        for key, text in parameters.items()
    }
    return Property(name, texts, value.strip())
