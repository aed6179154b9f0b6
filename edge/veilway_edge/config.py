"""The node's one configuration file. `docs/providers.md` describes each field."""

import os
import re
import tomllib
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta
from veilway_files import InputError
from veilway_files.vectors import NotedVector, read_noted_vector

_MAX_BYTES = 10_000_000

_Factor = Annotated[float, Meta(ge=0, le=100_000)]


class _Section(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    pass


class Discount(_Section, frozen=True):
    percent: Decimal = Decimal(0)
    amount: Decimal = Decimal(0)
    code: Annotated[str, Meta(pattern=r"\S")] | None = None
    only: list[str] = []

    def __post_init__(self) -> None:
        if not (self.percent.is_finite() and self.amount.is_finite()):
            raise ValueError("a discount must be a number")
        if not (
            0 <= self.percent <= 100
            and self.amount >= 0
            and bool(self.percent) != bool(self.amount)
        ):
            raise ValueError("give a percent up to 100, or an amount")


class Co2(_Section, frozen=True):
    grams_per_km: _Factor | None = None
    by: dict[str, _Factor] = {}


class Bundle(_Section, frozen=True):
    percent: Annotated[int, Meta(ge=0, le=100)]
    partners: list[str]


class Billing(_Section, frozen=True):
    directory: str


class VectorFile(_Section, frozen=True):
    file: str
    column: str | None = None
    decimal_mark: Literal[".", ","] | None = None
    separator: str | None = None
    encoding: str | None = None

    def read(self, folder: Path) -> NotedVector:
        options = msgspec.structs.asdict(self)
        return read_noted_vector(folder / options.pop("file"), **options)


class Columns(_Section, frozen=True):
    """A trip log's columns, by their names. One left out is looked for, and "" means none."""

    start: Annotated[str, Meta(pattern=r"\S")] | None = None
    start_date: str | None = None
    end: str | None = None
    end_date: str | None = None
    duration: str | None = None
    latitude: str | None = None
    longitude: str | None = None


class Statistics(_Section, frozen=True):
    logs: list[str]
    partners: list[str]
    state_dir: str = "statistics"
    zone: str | None = None
    day_first: bool | None = None
    columns: Columns = Columns()
    duration_unit: Literal["milliseconds", "seconds", "minutes", "hours"] | None = None
    decimal_mark: Literal[".", ","] | None = None
    separator: str | None = None
    encoding: str | None = None
    max_skipped_percent: Annotated[float, Meta(ge=0, le=100)] = 2


class Config(_Section, frozen=True):
    url: Annotated[str, Meta(pattern=r"^https?://\S+$")] = "http://127.0.0.1:8000"
    token: str = ""
    key_file: str = "edge.keys"
    tariff: str | None = None
    vehicle_types: str | None = None
    encoding: str | None = None
    vehicle_plans: dict[str, str] = {}
    seats: dict[str, Annotated[int, Meta(ge=1)]] = {}
    currency: str | None = None
    passes: list[str] = []
    single_rides: list[str] = []
    ignore_fields: list[str] = []
    hook: str | None = None
    reload_seconds: Annotated[float, Meta(ge=0.1)] = 60
    metrics_port: Annotated[int, Meta(ge=1, le=65_535)] | None = None
    metrics_host: str = "127.0.0.1"
    co2: Co2 = Co2()
    discounts: list[Discount] = []
    bundle: Bundle | None = None
    rates: Annotated[
        dict[
            Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$")],
            Annotated[int, Meta(ge=0, le=100_000)],
        ],
        Meta(max_length=100),
    ] = {}
    vectors: dict[str, str | VectorFile] = {}
    shares: str | None = None
    billing: Billing | None = None
    statistics: Statistics | None = None

    @property
    def shares_directory(self) -> str:
        return self.shares or "shares"

    @property
    def vector_files(self) -> dict[str, VectorFile]:
        given = self.vectors.items()
        return {name: VectorFile(one) if isinstance(one, str) else one for name, one in given}

    def bearer(self) -> str:
        token = (os.environ.get("VEILWAY_EDGE_TOKEN") or self.token).strip()
        if not re.fullmatch(r"vwp_[0-9a-f]+", token):
            raise InputError(
                "set `token` or VEILWAY_EDGE_TOKEN to the vwp_ token from the operator"
            )
        return token


def read_config(path: Path) -> Config:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(_MAX_BYTES + 1)
        if len(text) > _MAX_BYTES:
            raise InputError(f"{path} is over the limit of 10 MB")
        return msgspec.convert(tomllib.loads(text), Config, strict=False)
    except FileNotFoundError:
        raise InputError(f"there is no {path}: `veilway edge init` makes one") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text") from None
    except (OSError, tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise InputError(f"{path} cannot be used: {str(error).replace('$.', '')}") from None
