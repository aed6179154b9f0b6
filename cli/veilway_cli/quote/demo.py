"""`veilway demo quote`."""

import json
import time
from dataclasses import asdict
from decimal import Decimal
from itertools import groupby
from pathlib import Path
from typing import Any

import click
import msgspec
import veilway
from veilway_edge import Leg
from veilway_edge.config import Config
from veilway_edge.provider import Provider
from veilway_files import InputError
from veilway_files.wording import size

from veilway_cli.api import remote_options
from veilway_cli.fares import describe
from veilway_cli.nodes import start_nodes
from veilway_cli.quote import sample
from veilway_cli.stage import Stage, open_stage
from veilway_cli.terminal import json_option, print_json, say

_MAX_TRIP_BYTES = 1_000_000
_IDS = ("plan", "from", "to", "route", "rider_category", "fare_media", "code", "vehicle_type")
_LISTS = ("single_rides", "passes", "ignore_fields")
_TEXTS = ("currency", "encoding", "vehicle_types")


@click.command()
@click.option(
    "--trip",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help=(
        'JSON: {"legs": [{"tariff": "bart.zip", "from": "12TH", "to": "SFIA"}]}. '
        "A leg may have its tariff's single_rides, passes, ignore_fields, currency, encoding and "
        'vehicle_types, or be a walk: {"mode": "walk", "minutes": 4}.  '
        "[default: generated]"
    ),
)
@click.option(
    "--scheme",
    type=click.Choice(["ckks", "bfv", "bgv"], case_sensitive=False),
    default="ckks",
    show_default=True,
)
@click.option(
    "--flow",
    type=click.Choice(["platform", "providers"], case_sensitive=False),
    default="platform",
    show_default=True,
    help="Who adds up the encrypted figures.",
)
@json_option
@remote_options
def command(
    trip: Path | None,
    as_json: bool,
    url: str | None,
    key: str | None,
    tenant: str | None,
    **options: Any,
) -> None:
    """Start an edge node for each tariff, and price a trip across them privately."""
    legs = trip and _read_trip(trip)
    with open_stage(url, key, tenant) as stage:
        result = (
            _play(stage, legs, "", as_json, **options)
            if legs
            else play_sample(stage, None, quiet=as_json, **options)
        )
    if as_json:
        print_json(result)


def play_sample(
    stage: Stage, _plot: Path | None, *, quiet: bool, **options: Any
) -> dict[str, object]:
    folder = stage.folder()
    return _play(stage, _read_trip(sample.write(folder)), sample.PRIVATE, quiet, **options)


def _read_trip(path: Path) -> list[dict[str, Any]]:
    try:
        with path.open("rb") as file:
            trip = json.loads(file.read(_MAX_TRIP_BYTES))
        legs = [{name.lower(): value for name, value in leg.items()} for leg in trip["legs"]]
        for leg in _rides(legs):
            leg |= {name: str(leg[name]) for name in _IDS if isinstance(leg.get(name), int)}
            for name in ["tariff", *leg.keys() & {"vehicle_types"}]:
                if "://" not in leg[name]:
                    leg[name] = str((path.parent / leg[name]).resolve())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON of up to 1 MB: {error}") from None
    except (KeyError, TypeError, AttributeError):
        legs = []
    if not 1 <= len(_rides(legs)) <= 16:
        raise InputError(f'{path} must have a list of 1 to 16 "legs", each with its "tariff"')
    return legs


def _rides(legs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [leg for leg in legs if "mode" not in leg]


def _take_settings(legs: list[dict[str, Any]], tariff: str) -> str:
    """A demo's node has no edge.toml of the user's, so its legs carry the tariff's settings.
    Removes those from the legs, and returns them as TOML."""
    settings: dict[str, Any] = {"tariff": tariff}
    for leg in (leg for leg in legs if leg["tariff"] == tariff):
        given = {name: leg.pop(name) for name in (*_LISTS, *_TEXTS) if name in leg}
        try:
            config = msgspec.convert(given, Config)
        except msgspec.ValidationError as error:
            raise InputError(f"a leg's setting is not valid: {error}".replace("$.", "")) from None
        for name in _LISTS:
            settings.setdefault(name, []).extend(getattr(config, name))
        for name in _TEXTS:
            if (text := getattr(config, name)) and settings.setdefault(name, text) != text:
                what = "currencies" if name == "currency" else f"values of {name}"
                raise InputError(f"the legs on {Path(tariff).name} give two {what}")
    return "".join(
        f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in settings.items()
    )


def _play(
    stage: Stage, legs: list[dict[str, Any]], private: str, quiet: bool, **options: Any
) -> dict[str, object]:
    rides = _rides(legs)
    prefix, tariffs = stage.fresh_name(), dict.fromkeys(leg["tariff"] for leg in rides)
    names = {tariff: f"{prefix}-{number}" for number, tariff in enumerate(tariffs)}
    settings = {name: _take_settings(rides, tariff) + private for tariff, name in names.items()}
    providers, client = start_nodes(stage, settings), stage.device()
    for leg in rides:
        leg["provider"] = names[leg.pop("tariff")]
    client.providers()
    start, before = time.perf_counter(), client.traffic
    try:
        quote = client.quote(legs, **options)  # type: ignore[arg-type]
    except veilway.VeilwayError as error:
        message = str(error)
        for tariff, name in reversed(names.items()):
            message = message.replace(name, Path(tariff).name)
        if setting := next((name for name in _LISTS if f"to `{name}`" in message), None):
            message += f'. In a trip file, the leg has that list: "{setting}": ["…"]'
        raise InputError(message) from None
    seconds, moved = time.perf_counter() - start, sum(client.traffic[1:]) - sum(before[1:])
    if quote.total != _plain_total(rides, providers):
        raise click.ClickException("the private total differs from the plain one")
    figures = asdict(quote)
    del figures["bundle_applied"]  # A trip file asks for no bundle.
    if not quiet:
        say(f"{len(legs)} legs with {len(names)} providers: {describe(**figures)}")
        say(
            f"That equals the price in the clear. It took {1000 * seconds:,.0f} ms, "
            f"and the device moved {size(moved)}."
        )
    return {**figures, "total": str(quote.total), "device_bytes": moved}


def _plain_total(legs: list[dict[str, Any]], providers: dict[str, Provider]) -> Decimal:
    total = Decimal(0)
    for name, run in groupby(legs, key=lambda leg: leg["provider"]):
        pricer = providers[name].pricer
        total += Decimal(pricer.figures([msgspec.convert(list(run), list[Leg])]).amount).scaleb(
            -pricer.digits
        )
    return total
