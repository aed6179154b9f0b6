"""`veilway face`."""

from pathlib import Path
from typing import get_args

import click
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from veilway_files import InputError
from veilway_platform.face.documents import Action, Protocol
from veilway_platform.face.embeddings import calibration

from veilway_cli.api import Api, with_api
from veilway_cli.face.options import SOURCE, layout_options, rate_option, read_faces
from veilway_cli.face.plot import draw
from veilway_cli.names import check_name
from veilway_cli.plots import plot_option
from veilway_cli.terminal import json_option, print_json, print_table, say, warn


@click.group()
def face() -> None:
    """Calibrate face login, and manage its templates."""


@face.command()
@click.argument("source", type=SOURCE)
@click.option(
    "--model",
    default="default",
    show_default=True,
    callback=check_name,
    help="The name by which apps ask for this calibration.",
)
@rate_option
@layout_options
@plot_option
@click.option("--dry-run", is_flag=True, help="Report, and store nothing.")
@json_option
@with_api()
def calibrate(
    api: Api,
    source: Path,
    model: str,
    false_accept_rate: float,
    plot: Path | None,
    dry_run: bool,
    as_json: bool,
    **layout: str | None,
) -> None:
    """Find the mean and the threshold from SOURCE. Only those two are sent to the platform.

    SOURCE is a folder with a folder of photographs per person, or a table with the columns
    subject, image and the embedding's values. Existing templates stay good.
    """
    result = calibration.calibrate(read_faces(source, **layout), false_accept_rate)
    lines = result.lines()
    if plot:
        draw(plot, result)
        lines.append(f"Saved the ROC curve as {plot}.")
    if not dry_run:
        api.call("PUT", f"/face/calibrations/{model}", json=result.document.model_dump())
    for line in [*lines, "Stored nothing." if dry_run else f"Stored the model {model}."]:
        say(line, aside=as_json)
    for warning in result.warnings:
        warn(warning)
    if as_json:
        print_json(result.figures)


@face.command()
@click.option("--free-attempts", type=int, help="Attempts with no wait between them.")
@click.option("--back-off-seconds", type=int, help="The wait after those, which doubles each time.")
@click.option("--lockout-attempts", type=int, help="Attempts after which it takes a grant.")
@click.option("--logins-per-device", type=int, help="Attempts a day, failed or not.")
@click.option(
    "--attestation-key",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Require new templates to be signed by this Ed25519 public key, in PEM.",
)
@click.option("--no-attestation", is_flag=True, help="Stop requiring that.")
@click.option(
    "--protocol",
    type=click.Choice(get_args(Protocol), case_sensitive=False),
    help="That of new templates. Each template keeps its own.",
)
@with_api()
def policy(
    api: Api, attestation_key: Path | None, no_attestation: bool, **given: int | str | None
) -> None:
    """Show the tenant's policy, after changing what is given."""
    changes: dict[str, object] = {name: value for name, value in given.items() if value is not None}
    if attestation_key or no_attestation:
        changes["attestation_key"] = attestation_key and _public_key(attestation_key)
    current = api.call("GET", "/face/policy").json()
    print_json(
        api.call("PUT", "/face/policy", json=current | changes).json() if changes else current
    )


@face.command()
@click.argument("action", type=click.Choice(get_args(Action)))
@click.argument("user")
@click.argument("device")
@with_api()
def grant(api: Api, **wanted: str) -> None:
    """Print a grant with which DEVICE can change USER's template once, within five minutes."""
    say(api.call("POST", "/face/grants", json=wanted).json()["grant"])


@face.command("list")
@click.argument("user", required=False)
@json_option
@with_api()
def list_faces(api: Api, user: str | None, as_json: bool) -> None:
    """List USER's templates, or with no user, the calibrations."""
    if user is None:
        found = api.call("GET", "/face/calibrations").json()
        fields = ["name", "values", "threshold", "updated_at"]
    else:
        found = api.call("GET", "/face/templates", params={"user": user}).json()
        fields = ["device", "model", "threshold", "attested", "attempts", "enrolled_at", "protocol"]
    if as_json:
        print_json(found)
    else:
        headings = [name.removesuffix("_at").title() for name in fields]
        print_table(headings, ([one[name] for name in fields] for one in found))


@face.command()
@click.argument("user")
@click.option("--device", help="Delete only this device's template.")
@with_api()
def delete(api: Api, **chosen: str | None) -> None:
    """Delete USER's templates."""
    given = {name: value for name, value in chosen.items() if value is not None}
    api.call("DELETE", "/face/templates", params=given)
    say("Deleted.")


def _public_key(path: Path) -> str:
    try:
        with path.open("rb") as file:
            key = load_pem_public_key(file.read(10_000))
    except (ValueError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PublicKey):
        raise InputError(f"{path} is no Ed25519 public key in PEM: see `openssl pkey -pubout`")
    return key.public_bytes_raw().hex()
