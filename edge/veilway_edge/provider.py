"""Everything that a node has read from its files, and reading it again when they change."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from veilway_core.providers import NodeKey

from veilway_edge.config import Config, read_config
from veilway_edge.fares import Passes
from veilway_edge.keys import read_certificate, read_keys
from veilway_edge.pricing import Pricer
from veilway_edge.source import Source, stamp
from veilway_edge.vehicles import VehicleTypes


@dataclass(frozen=True)
class Provider:
    config: Config
    folder: Path
    """What the configuration's paths are relative to."""
    keys: list[NodeKey]
    certificate: bytes
    """That of the first key."""
    pricer: Pricer
    vectors: dict[str, bytes]
    is_certified: bool = True
    """Whether the platform has ever taken its certificate, which one of release 1 cannot."""

    @property
    def shares_directory(self) -> Path | None:
        """None if none is set and the default cannot be made, as in a read-only container."""
        directory = self.folder / self.config.shares_directory
        is_usable = self.config.shares or directory.is_dir() or os.access(self.folder, os.W_OK)
        return directory if is_usable else None

    def public_keys(self) -> dict[str, str]:
        key = self.keys[0]
        return {"encryption_key": key.encryption_key.hex(), "signing_key": key.signing_key.hex()}

    def profile(self) -> dict[str, object]:
        return {
            "currency": self.pricer.currency,
            "digits": self.pricer.digits,
            **self.public_keys(),
            "catalogue": self.pricer.catalogue(),
        }


class Loader:
    def __init__(self, path: Path) -> None:
        self._path, self._folder = path, path.absolute().parent
        self._tariff: Source | None = None
        self._vehicle_types: Source | None = None
        self._loaded: tuple[object, Provider] | None = None

    def load(self) -> Provider:
        """The same object as before, unless a file has changed."""
        config, folder = read_config(self._path), self._folder
        self._tariff = self._source(self._tariff, config.tariff, "the tariff")
        self._vehicle_types = self._source(
            self._vehicle_types, config.vehicle_types, "the list of vehicle types"
        )
        sources = (self._tariff, self._vehicle_types)
        versions: list[object] = [config, *(source and source.version() for source in sources)]
        for name in (
            config.key_file,
            (config.hook or "").rpartition(":")[0],
            *(one.file for one in config.vector_files.values()),
        ):
            with suppress(OSError):
                versions.append(name and stamp(folder / name))
        if self._loaded is None or self._loaded[0] != versions:
            pricer = self._pricer(config)
            vectors = {name: one.read(folder).entries for name, one in config.vector_files.items()}
            keys = read_keys(folder / config.key_file)
            certificate = read_certificate(folder / config.key_file, keys[0])
            self._loaded = (versions, Provider(config, folder, keys, certificate, pricer, vectors))
        return self._loaded[1]

    def _source(self, last: Source | None, location: str | None, what: str) -> Source | None:
        """The last one knows what it has downloaded."""
        if last and last.location == location:
            return last
        return Source(location, self._folder, what) if location else None

    def _pricer(self, config: Config) -> Pricer:
        passes = Passes(config.passes, config.single_rides)
        currency = config.currency and config.currency.upper()
        tariff = self._tariff.read(passes, currency, config.encoding) if self._tariff else None
        source = self._vehicle_types
        types = source.read_vehicle_types(config.encoding) if source else []
        return Pricer(config, self._folder, tariff, VehicleTypes(types, config.vehicle_plans))
