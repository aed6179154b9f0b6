"""The commands for tenants, their keys and their devices."""

import click
from veilway_files import InputError
from veilway_platform.documents import Scope

from veilway_cli.api import Api, with_api
from veilway_cli.names import name_argument, segment
from veilway_cli.terminal import json_option, print_json, print_table, say

_yes_option = click.confirmation_option(prompt="This cannot be undone. Go on?")


@click.group()
def tenant() -> None:
    """Manage operators. With --url, this takes the administrator's key."""


@tenant.command("create")
@name_argument
@with_api(for_tenant=False)
def create_tenant(api: Api, name: str) -> None:
    """Create a tenant, and print its first operator key."""
    api.call("POST", "/tenants", json={"name": name})
    api.tenant = name
    _issue(api, {"name": "first", "scopes": list(Scope)})


@tenant.command("list")
@json_option
@with_api(for_tenant=False)
def list_tenants(api: Api, as_json: bool) -> None:
    """List the tenants."""
    tenants = api.call("GET", "/tenants").json()
    if as_json:
        print_json(tenants)
    else:
        rows = (
            (one["name"], one["created_at"], (one["oidc"] or {}).get("issuer")) for one in tenants
        )
        print_table(["Tenant", "Created", "Issuer"], rows)


@tenant.command("oidc")
@name_argument
@click.option("--issuer", help="The `iss` of the app's tokens.")
@click.option("--audience", help="Their `aud`.")
@click.option("--jwks-url", help="The issuer's keys, if it has no discovery document.")
@click.option("--remove", is_flag=True, help="Stop accepting the issuer's tokens.")
@with_api(for_tenant=False)
def set_issuer(api: Api, name: str, remove: bool, **issuer: str | None) -> None:
    """Accept an OpenID Connect issuer's tokens for a tenant's devices."""
    if remove:
        api.call("DELETE", f"/tenants/{name}/oidc")
    elif issuer["issuer"] and issuer["audience"]:
        api.call("PUT", f"/tenants/{name}/oidc", json=issuer)
    else:
        raise InputError("give --issuer and --audience, or --remove")
    say(f"{name} {'no longer' if remove else 'now'} accepts the issuer's tokens.")


@tenant.command("delete")
@name_argument
@_yes_option
@with_api(for_tenant=False)
def delete_tenant(api: Api, name: str) -> None:
    """Erase a tenant, with its keys, venues, devices and usage."""
    api.call("DELETE", f"/tenants/{name}")
    say(f"Erased {name}.")


@click.group()
def key() -> None:
    """Manage a tenant's API keys."""


@key.command("create")
@name_argument
@click.option(
    "--scope",
    "scopes",
    multiple=True,
    type=click.Choice([scope.value for scope in Scope], case_sensitive=False),
    help="What the key may manage; repeat for more.  [default: all]",
)
@click.option("--provider", help="Make a key for this provider's edge node instead.")
@with_api()
def create_key(api: Api, name: str, scopes: tuple[str, ...], provider: str | None) -> None:
    """Create a key, and print it."""
    _issue(
        api,
        {"name": name, "scopes": scopes or ([] if provider else list(Scope)), "provider": provider},
    )


@key.command("list")
@json_option
@with_api()
def list_keys(api: Api, as_json: bool) -> None:
    """List the keys, without their secrets."""
    keys = api.call("GET", "/keys").json()
    if as_json:
        print_json(keys)
    else:
        rows = (
            (one["name"], " ".join(one["scopes"]), one["provider"], one["created_at"])
            for one in keys
        )
        print_table(["Key", "Scopes", "Provider", "Created"], rows)


@key.command("revoke")
@name_argument
@with_api()
def revoke_key(api: Api, name: str) -> None:
    """Revoke a key, at once."""
    api.call("DELETE", f"/keys/{name}")
    say(f"Revoked {name}.")


@click.group()
def device() -> None:
    """Manage a tenant's devices."""


@device.command("token")
@click.argument("name")
@click.option("--seconds", default=900, show_default=True, type=click.IntRange(1, 3600))
@with_api()
def mint_token(api: Api, name: str, seconds: int) -> None:
    """Print a token for a device, as an app's backend would get one."""
    say(api.call("POST", "/tokens", json={"device": name, "seconds": seconds}).json()["token"])


@device.command("delete")
@click.argument("name")
@with_api()
def delete_device(api: Api, name: str) -> None:
    """Erase a device's data, and void its tokens and stock."""
    api.call("DELETE", f"/devices/{segment(name)}")
    say("Erased the device.")


@click.group()
def epoch() -> None:
    """Manage the ledger's epoch. With --url, this takes the administrator's key."""


@epoch.command()
@with_api(for_tenant=False)
def rotate(api: Api) -> None:
    """Void all one-time material. Run this after restoring a disk snapshot or a SQLite file."""
    api.call("POST", "/epoch/rotate")
    say("Started a new epoch. Devices will replace their stock by themselves.")


def _issue(api: Api, wanted: dict[str, object]) -> None:
    """Only the secret goes to standard output, so that a script can take it."""
    issued = api.call("POST", "/keys", json=wanted).json()
    say(f"The key {issued['name']} of {issued['tenant']}, shown only this once:", aside=True)
    say(issued["secret"])
