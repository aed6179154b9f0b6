"""Two devices in a session."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import veilway

from infra.harness.operator import Operator
from infra.stack.process import DEADLINE_SECONDS

Input = TypeVar("Input")
Result = TypeVar("Result")


class Pair:
    """`host` and `guest` are options for each side's client."""

    def __init__(
        self,
        operator: Operator,
        host: Mapping[str, Any] | None = None,
        guest: Mapping[str, Any] | None = None,
        names: tuple[str, str] = ("host", "guest"),
    ) -> None:
        host_name, guest_name = names
        self.host = operator.client(host_name, **(host or {}))
        self.guest = operator.client(guest_name, **(guest or {}))

    def outcomes(
        self,
        session: veilway.Session,
        take_part: Callable[[veilway.Session, Input], Result],
        inputs: Sequence[Input],
        **guest_options: object,
    ) -> list[Result | veilway.VeilwayError]:
        """Each side's result, or its error."""
        theirs = self.guest.invitation(session.link)
        vars(theirs).update({"allow_semi_honest": True, "wait": DEADLINE_SECONDS, **guest_options})
        session.wait = min(session.wait, DEADLINE_SECONDS)

        def attempt(own: veilway.Session, given: Input) -> Result | veilway.VeilwayError:
            try:
                return take_part(own, given)
            except veilway.VeilwayError as error:
                return error

        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(attempt, (session, theirs), inputs))

    def run(
        self,
        session: veilway.Session,
        take_part: Callable[[veilway.Session, Input], Result],
        inputs: Sequence[Input],
        **guest_options: object,
    ) -> Result:
        """The result, which both sides must get."""
        ours, theirs = self.outcomes(session, take_part, inputs, **guest_options)
        assert ours == theirs and not isinstance(ours, veilway.VeilwayError), (ours, theirs)
        return ours
