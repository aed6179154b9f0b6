"""The Veilway SDK: use an operator's services without showing it your data.

with veilway.Client(url, token=fetch_token, state_dir=path) as client:
    fix = client.venue("station").locate({"a4:2b:b0:00:1f:0c": -61})
"""

from veilway._device import Client, Traffic
from veilway._errors import (
    AuthenticationError,
    InvalidInputError,
    LockedOutError,
    NotEnrolledError,
    NotFoundError,
    NothingHeardError,
    PlatformError,
    QuotaError,
    StateError,
    StockRequiredError,
    TooSoonError,
    UnavailableError,
    VeilwayError,
)
from veilway._face import Face, Login, attest_face
from veilway._locate import Fix, Venue

__all__ = [
    "AuthenticationError",
    "Client",
    "Face",
    "Fix",
    "InvalidInputError",
    "LockedOutError",
    "Login",
    "NotEnrolledError",
    "NotFoundError",
    "NothingHeardError",
    "PlatformError",
    "QuotaError",
    "StateError",
    "StockRequiredError",
    "TooSoonError",
    "Traffic",
    "UnavailableError",
    "VeilwayError",
    "Venue",
    "attest_face",
]
