"""Everything that a node has read from its files, and reading it again when they change."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from veilway_core.providers import NodeKey
from veilway_files.vectors import read_vector

from veilway_edge.config import Config, read_config
from veilway_edge.fares import Passes
from veilway_edge.keys import read_certificate, read_keys
from veilway_edge.pricing import Pricer
from veilway_edge.source import Source, stamp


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
        self._source: Source | None = None
        self._loaded: tuple[object, Provider] | None = None

    def load(self) -> Provider:
        """The same object as before, unless a file has changed."""
        config, folder = read_config(self._path), self._folder
        if config.tariff != (self._source and self._source.location):
            self._source = Source(config.tariff, folder) if config.tariff else None
        versions = [config, self._source and self._source.version()]
        for name in (
            config.key_file,
            (config.hook or "").rpartition(":")[0],
            *config.vectors.values(),
        ):
            with suppress(OSError):
                versions.append(name and stamp(folder / name))
        if self._loaded is None or self._loaded[0] != versions:
            passes, currency = (
                Passes(config.passes, config.single_rides),
                config.currency and config.currency.upper(),
            )
            pricer = Pricer(
                config, folder, self._source.read(passes, currency) if self._source else None
            )
            vectors = {name: read_vector(folder / file) for name, file in config.vectors.items()}
            keys = read_keys(folder / config.key_file)
            certificate = read_certificate(folder / config.key_file, keys[0])
            self._loaded = (versions, Provider(config, folder, keys, certificate, pricer, vectors))
        return self._loaded[1]
