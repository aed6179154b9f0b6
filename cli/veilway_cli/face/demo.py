"""`veilway demo face`."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import click
import httpx
import jwt
import numpy as np
import veilway
from veilway_files.wording import size
from veilway_platform.face.documents import Protocol
from veilway_platform.face.embeddings.calibration import Calibrated, calibrate
from veilway_platform.face.embeddings.faces import Faces

from veilway_cli.api import remote_options
from veilway_cli.face.jl_cf import decline_ot
from veilway_cli.face.options import DEFAULT_RATE, SOURCE, layout_options, rate_option, read_faces
from veilway_cli.face.plot import draw
from veilway_cli.face.sample import generate
from veilway_cli.plots import plot_option
from veilway_cli.stage import Stage, open_stage
from veilway_cli.terminal import json_option, print_json, progress_bar, say, warn

_SAMPLE_ATTEMPTS = 6
_NAMES: dict[Protocol, str] = {"ot": "OT", "jl-cf": "JL-CF"}


@click.command()
@click.option(
    "--embeddings",
    type=SOURCE,
    help="A table of subject, image and values, or a folder of photographs per person.  "
    "[default: generated]",
)
@click.option(
    "--attempts",
    default=20,
    show_default=True,
    type=click.IntRange(1, 1_000),
    help="Half of them are by impostors.",
)
@click.option(
    "--protocol",
    type=click.Choice(get_args(Protocol), case_sensitive=False),
    help="Play only this one.  [default: both]",
)
@rate_option
@layout_options
@plot_option
@json_option
@remote_options
def command(
    embeddings: Path | None,
    attempts: int,
    protocol: Protocol | None,
    false_accept_rate: float,
    plot: Path | None,
    as_json: bool,
    url: str | None,
    key: str | None,
    tenant: str | None,
    **layout: str | None,
) -> None:
    """Calibrate, enrol faces, and log in as their owners and as impostors."""
    faces = read_faces(embeddings, **layout) if embeddings else generate()
    with open_stage(url, key, tenant) as stage:
        result = _play(
            stage, faces, attempts, false_accept_rate, plot, quiet=as_json, only=protocol
        )
    if as_json:
        print_json(result)


def play_sample(stage: Stage, plot: Path | None, *, quiet: bool) -> dict[str, object]:
    return _play(stage, generate(), _SAMPLE_ATTEMPTS, DEFAULT_RATE, plot, quiet=quiet)


def _play(
    stage: Stage,
    faces: Faces,
    attempts: int,
    false_accept_rate: float,
    plot: Path | None,
    *,
    quiet: bool,
    only: Protocol | None = None,
) -> dict[str, object]:
    """The result's own `attempts` and `login` are those of the first protocol played."""
    protocols = _protocols(stage, only)
    calibrated, name = calibrate(faces, false_accept_rate), stage.fresh_name()
    for line in calibrated.lines():
        say(line, aside=True)
    for warning in calibrated.warnings:
        warn(warning)
    stage.api.call("PUT", f"/face/calibrations/{name}", json=calibrated.document.model_dump())
    stage.cleanup.callback(stage.api.call, "DELETE", f"/face/calibrations/{name}")

    results = {}
    for protocol in protocols:
        results[protocol] = _log_in(stage, name, protocol, (faces, calibrated), attempts)
        if not quiet:
            _report(protocol, **results[protocol])
    if plot:
        draw(plot, calibrated)
        say(f"Saved the ROC curve as {plot}.", aside=quiet)
    return {**results[protocols[0]], "protocols": results, **calibrated.figures}


def _protocols(stage: Stage, only: Protocol | None) -> list[Protocol]:
    if stage.api.call("GET", "/face/policy").json().get("protocol") == "ot":
        return [only] if only else list(_NAMES)
    if only == "ot":
        raise click.ClickException("the tenant enrols by JL-CF: see `veilway face policy`")
    return ["jl-cf"]


def _log_in(
    stage: Stage, model: str, protocol: Protocol, sample: tuple[Faces, Calibrated], attempts: int
) -> dict[str, Any]:
    def grant(action: str) -> str:
        wanted = {"user": name, "device": name, "action": action}
        return str(stage.api.call("POST", "/face/grants", json=wanted).json()["grant"])

    (faces, calibrated), name = sample, stage.fresh_name()
    hooks = {"request": [decline_ot] if protocol == "jl-cf" else []}
    client = stage.device(name, stage.cleanup.enter_context(httpx.Client(event_hooks=hooks)))
    face, made, seconds, traffic = client.face(name, grant=grant, model=model), [], 0.0, np.zeros(3)
    pairs = _pairs(calibrated, attempts)
    with progress_bar() as bar:
        for number, pair in enumerate(bar.track(pairs, attempts, description="Logging in")):
            enrolled, probe = calibrated.rows[list(pair)].tolist()
            if number % 2 == 0:
                face.enrol(faces.embeddings[enrolled])
            start, before = time.perf_counter(), client.traffic
            login = face.verify(faces.embeddings[probe])
            seconds += time.perf_counter() - start
            traffic += np.subtract(client.traffic, before)
            if login.accepted != calibrated.accepts(protocol, *pair):
                raise click.ClickException(
                    f"attempt {number}'s decision differs from the plain one"
                )
            _check_assertion(stage, name, login)
            made.append({"enrolled_row": enrolled, "probe_row": probe, "accepted": login.accepted})

    each = {"seconds": seconds, "bytes": traffic[1:].sum(), "round_trips": traffic[0]}
    each = {measure: float(total) / attempts for measure, total in each.items()}
    return {"attempts": made, "login": each}


def _pairs(calibrated: Calibrated, attempts: int) -> Iterator[tuple[int, int]]:
    """Each template is tried by its owner, and then by someone else."""
    rng, people = np.random.default_rng(0), calibrated.people
    has_another = np.flatnonzero(np.bincount(people)[people] > 1)
    for number in range(attempts):
        if number % 2 == 0:
            enrolled = int(rng.choice(has_another))
        fits = (people == people[enrolled]) == (number % 2 == 0)
        fits[enrolled] = False
        yield enrolled, int(rng.choice(np.flatnonzero(fits)))


def _check_assertion(stage: Stage, user: str, login: veilway.Login) -> None:
    """As the app's backend would."""
    if login.assertion:
        keys = jwt.PyJWKSet.from_dict(stage.api.call("GET", "/face/jwks.json").json())
        claims = jwt.decode(
            login.assertion,
            keys[jwt.get_unverified_header(login.assertion)["kid"]],
            ["EdDSA"],
            audience=stage.api.call("GET", "/identity").json()["tenant"],
            subject=user,
            leeway=60,
        )
        if claims["nonce"] != login.nonce:
            raise click.ClickException("an assertion is for another nonce")


def _report(protocol: Protocol, attempts: list[dict[str, int]], login: dict[str, float]) -> None:
    accepted = [one["accepted"] for one in attempts]
    owners, impostors = accepted[::2], accepted[1::2]
    say(
        f"By {_NAMES[protocol]}: accepted {sum(owners):,} of {len(owners):,} owners, and "
        f"{sum(impostors):,} of {len(impostors):,} impostors. Every decision equals the one "
        "computed in the clear."
    )
    say(
        f"A login took {1000 * login['seconds']:,.0f} ms, {size(login['bytes'])} and "
        f"{login['round_trips']:.3g} round trips."
    )
