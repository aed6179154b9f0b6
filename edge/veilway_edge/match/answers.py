"""A provider's side of a scalar product with a device. It learns nothing, not even the result."""

import secrets

from veilway_core import ProtocolError, session
from veilway_core.tasks import Answer, Failure, Match

from veilway_edge.provider import Provider


def answer_match(provider: Provider, task: Match) -> Answer:
    vector = provider.vectors.get(task.vector, b"")
    try:
        return Answer([session.answer_match(vector, task.query, secrets.token_bytes(32))])
    except ProtocolError:
        return Answer(failure=Failure.NO_VECTOR)
