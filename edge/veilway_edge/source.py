"""A published file, folder or URL, and whether it has changed."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
from veilway_files import InputError
from veilway_files.encodings import codec_of, undecoded

from veilway_edge.fares import Passes, Tariff
from veilway_edge.gbfs import Gbfs
from veilway_edge.gtfs import read_gtfs
from veilway_edge.gtfs.layout import folder_on_disk
from veilway_edge.vehicles import VehicleType, read_types

_MAX_DOWNLOAD = 1_000_000_000
_MAX_JSON = 10_000_000


class Source:
    def __init__(self, location: str, folder: Path, what: str = "the tariff") -> None:
        self.location = location
        self._is_url = location.lower().startswith(("http://", "https://"))
        self._download = tempfile.TemporaryDirectory() if self._is_url else None
        self._path = Path(self._download.name, "tariff") if self._download else folder / location
        # A URL may hold a key, and this name goes into logs.
        self._name = f"{what} at its URL" if self._is_url else str(self._path)
        self._validators: dict[str, str] = {}
        self._digest = b""

    def version(self) -> object:
        """Differs when the tariff does. A URL is fetched, if its server says that it has
        changed."""
        with self._faults():
            if self._is_url:
                self._fetch()
                return self._digest
            folder = folder_on_disk(self._path, self._name)
            return [stamp(path) for path in [folder, *sorted(folder.glob("*"))]]

    def read(self, passes: Passes, currency: str | None, encoding: str | None = None) -> Tariff:
        """As of the last `version`."""
        with self._faults():
            if self._path.is_file() and not self._is_zip():
                return Gbfs(self._json(encoding), self._name, passes, currency)
            return read_gtfs(self._path, self._name, passes, currency, encoding)

    def read_vehicle_types(self, encoding: str | None) -> list[VehicleType]:
        with self._faults():
            return read_types(self._json(encoding), self._name)

    def _is_zip(self) -> bool:
        with self._path.open("rb") as file:
            return file.read(2) == b"PK"

    def _json(self, encoding: str | None) -> str | bytes:
        """With no encoding named, decoding is left to JSON's own rules."""
        with self._path.open("rb") as file:
            content = file.read(_MAX_JSON + 1)
        if len(content) > _MAX_JSON:
            raise InputError(f"{self._name} is no zip, and is over 10 MB")
        try:
            return content.decode(codec_of(encoding)) if encoding else content
        except UnicodeError:
            raise InputError(undecoded(self._name, encoding)) from None

    def _fetch(self) -> None:
        options = {"headers": self._validators, "follow_redirects": True, "timeout": 30}
        with httpx.stream("GET", self.location, **options) as response:  # type: ignore[arg-type]
            if response.status_code == 304:
                return
            if not response.is_success:
                raise InputError(f"{self._name} answers with HTTP status {response.status_code}")
            digest, draft = hashlib.sha256(), self._path.with_suffix(".part")
            with draft.open("wb") as file:
                for chunk in response.iter_bytes():
                    digest.update(chunk)
                    if file.write(chunk) and file.tell() > _MAX_DOWNLOAD:
                        raise InputError(f"{self._name} is over the limit of 1 GB")
            draft.replace(self._path)
            pairs = (("If-None-Match", "ETag"), ("If-Modified-Since", "Last-Modified"))
            self._validators = {
                ask: response.headers[told] for ask, told in pairs if told in response.headers
            }
            self._digest = digest.digest()

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"{self._name} cannot be read: {error.strerror}") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise InputError(f"{self._name} cannot be fetched: {type(error).__name__}") from None


def stamp(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns
