"""The JSON of providers and their catalogues."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field

from veilway_platform.documents import Input, Name

MAX_PROFILE_BYTES = 20_000_000
MAX_KEYS_BYTES = 30_000
GONE_SECONDS = 10
"""A node that waits for tasks is heard every few seconds. After so long, it is taken to be gone."""

_Key = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


class Item(Input):
    id: str = Field(max_length=255)
    name: str = Field(max_length=255)


_Items = Annotated[list[Item], Field(max_length=200_000, fail_fast=True)]


class Catalogue(Input):
    """What a leg with one provider can name."""

    plans: _Items = []
    stops: _Items = []
    routes: _Items = []
    rider_categories: _Items = []
    fare_media: _Items = []
    measures: list[Name] = Field([], max_length=100)


class _Identity(Input):
    currency: str = Field(pattern=r"^[A-Z]{3}$", description="ISO 4217")
    digits: int = Field(ge=0, le=4, description="The decimal places of its minor unit")
    encryption_key: _Key = Field(description="X25519")
    signing_key: _Key = Field(description="Ed25519")


class Profile(_Identity):
    """What an edge node publishes."""

    catalogue: Catalogue


class CertifiedKeys(Input):
    encryption_key: _Key
    signing_key: _Key
    certificate: str = Field(pattern=r"^([0-9a-f]{2})+$")


class Provider(_Identity):
    name: str
    published_at: datetime
    certificate: str = Field(
        "",
        description="Its X-Wing key and its signatures of its keys, in hexadecimal. A node of "
        "release 1 has none.",
    )
    heard_at: datetime | None = Field(
        None, description="When its node last waited for a task. Release 1 did not record it."
    )
    is_gone: bool = Field(False, description=f"Whether that is over {GONE_SECONDS} seconds ago")


class Listing(BaseModel):
    venues: list[str]
    providers: list[Provider]
