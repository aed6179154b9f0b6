"""The Veilway SDK: use an operator's services without showing it your data.

with veilway.Client(url, token=fetch_token, state_dir=path) as client:
    fix = client.venue("station").locate({"a4:2b:b0:00:1f:0c": -61})
"""

from veilway._blocking import Client, Face, Session, Tracker, Venue
from veilway._catalogue import Catalogue, Provider
from veilway._device import AsyncClient, Traffic
from veilway._errors import (
    AbortedError,
    AuthenticationError,
    BugError,
    InvalidInputError,
    LockedOutError,
    NotEnrolledError,
    NotFoundError,
    NothingHeardError,
    PeerLeftError,
    PlatformError,
    ProviderError,
    ProviderKeyError,
    QuotaError,
    StateError,
    StockRequiredError,
    TooSoonError,
    UnavailableError,
    VeilwayError,
)
from veilway._face import AsyncFace, Login, attest_face
from veilway._fix import Fix, Zone
from veilway._locate import AsyncTracker, AsyncVenue
from veilway._meet import Area, Event, Meeting
from veilway._otp import read_otp
from veilway._quote import Leg, Quote, Receipt
from veilway._recorder import Recorder, Survey
from veilway._session import AsyncSession, Terms
from veilway._site import Bounds, Floor, Plan, Site

__all__ = [
    "AbortedError",
    "Area",
    "AsyncClient",
    "AsyncFace",
    "AsyncSession",
    "AsyncTracker",
    "AsyncVenue",
    "AuthenticationError",
    "Bounds",
    "BugError",
    "Catalogue",
    "Client",
    "Event",
    "Face",
    "Fix",
    "Floor",
    "InvalidInputError",
    "Leg",
    "LockedOutError",
    "Login",
    "Meeting",
    "NotEnrolledError",
    "NotFoundError",
    "NothingHeardError",
    "PeerLeftError",
    "Plan",
    "PlatformError",
    "Provider",
    "ProviderError",
    "ProviderKeyError",
    "QuotaError",
    "Quote",
    "Receipt",
    "Recorder",
    "Session",
    "Site",
    "StateError",
    "StockRequiredError",
    "Survey",
    "Terms",
    "TooSoonError",
    "Tracker",
    "Traffic",
    "UnavailableError",
    "VeilwayError",
    "Venue",
    "Zone",
    "attest_face",
    "read_otp",
]
