"""Indoor positioning."""

from __future__ import annotations

from collections.abc import Mapping

from veilway import _client
from veilway._driver import Driver, ProgressCallback
from veilway._fix import Fix, lift_fix
from veilway._readings import readings
from veilway._site import Plan, Site, lift_plan, lift_site


class AsyncTracker:
    """Follows one device through a venue. Get one from `Venue.track`."""

    def __init__(self, native: _client.Tracker, driver: Driver) -> None:
        self._native = native
        self._driver = driver

    async def update(self, scan: Mapping[str, float], at: float | None = None) -> Fix:
        """As `Venue.locate`, but steadied by the scans before, and with zones entered and left.

        Unless `cover_traffic` is true, a scan that equals the last is not sent, and the platform
        can tell.

        Args:
            scan: Maps BSSIDs or beacon ids to dBm.
            at: When it was taken, in seconds on any one clock, and not before the last scan.
                By default, now.
        """
        return lift_fix(await self._driver.run(lambda: self._native.update(readings(scan), at)))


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
        return lift_fix(await self._driver.run(lambda: self._native.locate(readings(scan))))

    def track(self) -> AsyncTracker:
        """A new tracker, for one walk. Nothing is sent until it is used."""
        return AsyncTracker(self._native.track(), self._driver)

    async def site(self) -> Site:
        """The venue's floors, bounds and units."""
        return lift_site(await self._driver.run(self._native.site))

    async def plans(self) -> list[Plan]:
        """The plan of each floor that has one. They are kept on disk.

        All come in one request, so that the platform does not learn the device's floor.
        """
        return [lift_plan(plan) for plan in await self._driver.run(self._native.plans)]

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
