"""Indoor positioning."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from veilway import _client
from veilway._driver import Driver, ProgressCallback
from veilway._errors import InvalidInputError

Label = int | float | str | None
_Found = tuple[float, float, str | None, str | None, list[int], bool]


@dataclass(frozen=True)
class Fix:
    """A position in the survey's own frame. In a survey by degrees, `x` is the longitude."""

    x: float
    y: float
    floor: Label
    """The survey's own value: a number if it is written as one, and None if it has none."""
    building: Label
    neighbours: tuple[int, ...]
    """The nearest reference points, as rows of the map, nearest first."""
    stocked: bool
    """Whether the fix came from stock."""


class AsyncVenue:
    """One of the operator's venues. Get one from `Client.venue`."""

    def __init__(self, native: _client.Venue, driver: Driver) -> None:
        self._native = native
        self._driver = driver

    async def locate(self, scan: Mapping[str, float]) -> Fix:
        """Finds where `scan`, which maps BSSIDs or beacon ids to dBm, was taken.

        It uses stock if there is any, else the venue's tiles, else the direct protocol.
        The platform learns the venue and the time, and nothing of the scan or the position.
        Unknown access points are ignored, and letter case does not matter.

        Raises:
            NothingHeardError: None of the venue's access points is in the scan.
            StockRequiredError: The venue has no tiles, and is too large to do without `prepare`.
        """

        def start() -> _client.Operation[_Found]:
            try:
                return self._native.locate(list(scan.items()))
            except (AttributeError, TypeError):
                raise InvalidInputError("a scan must map identifiers, as text, to dBm") from None

        x, y, floor, building, neighbours, stocked = await self._driver.run(start)
        return Fix(x, y, _label(floor), _label(building), tuple(neighbours), stocked)

    async def prepare(
        self,
        fixes: int,
        *,
        batch: int = _client.FULL_BATCH,
        progress: ProgressCallback | None = None,
    ) -> int:
        """Tops the stock up to `fixes`, each good for a one-round-trip fix, and returns its size.

        This takes seconds, so call it in the background. Shares are made `batch` at a time, and
        spare ones are kept: a full batch costs the least per fix, and a small one ends sooner.
        `progress` is called with the fixes done and wanted.
        """
        return await self._driver.run(lambda: self._native.prepare(fixes, batch), progress=progress)

    @property
    def stock(self) -> int:
        """The fixes in stock, as far as the device knows."""
        return self._native.stock()


def _label(text: str | None) -> Label:
    if text is None or not re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?", text):
        return text
    return float(text) if "." in text else int(text)
