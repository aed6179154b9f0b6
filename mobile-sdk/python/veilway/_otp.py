"""Itineraries from OpenTripPlanner."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from veilway import _client
from veilway._errors import checked_arguments
from veilway._quote import Leg


@checked_arguments()
def read_otp(
    response: str | bytes | Mapping[str, Any] | Sequence[Mapping[str, Any]],
    *,
    feeds: Mapping[str, str] | None = None,
    agencies: Mapping[str, str] | None = None,
    networks: Mapping[str, str] | None = None,
) -> list[list[Leg]]:
    """The legs of each itinerary in a response of OpenTripPlanner's GTFS GraphQL API.

    A leg that the tables do not cover fails its own itinerary, when that is priced.

    Args:
        response: To `planConnection` or `plan`, as JSON or parsed, or any part of it down to one
            itinerary.
        feeds: Providers' names, by `feedId`.
        agencies: By an agency's `gtfsId`. These go before `feeds`.
        networks: By a rental network's `networkId`, or a ride-hailing provider's `id`.
    """
    text = response.decode() if isinstance(response, bytes) else response
    tables = (dict(table or {}) for table in (feeds, agencies, networks))
    itineraries: list[list[Leg]] = json.loads(
        _client.read_otp(text if isinstance(text, str) else json.dumps(text), *tables),
        object_hook=lambda leg: {name: one for name, one in leg.items() if one is not None},
    )
    return itineraries
