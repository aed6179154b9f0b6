"""A small session with a circuit, and a side that does not wait for a peer that has failed."""

import httpx
import veilway

from infra.stack.process import DEADLINE_SECONDS

BOOKS = [f"+1202555{line:04}" for line in range(40)], ["+12025550007", "+442079460000"]
COMMON = ["+12025550007"]
common = veilway.Session.common_numbers


class LeftWaiting(httpx.HTTPTransport):
    """A side that soon gives up on a peer that has failed, and never on one that is only slow."""

    def __init__(self, operator):
        super().__init__()
        self._has_failed = False
        http = operator.enter_context(httpx.Client(transport=self, timeout=DEADLINE_SECONDS))
        self.options = {"http": http, "patience": 1}

    def outcomes(self, pair, session, books=BOOKS):
        def take_part(own, book):
            try:
                return common(own, book)
            except veilway.VeilwayError:
                self._has_failed = True
                raise

        outcomes = pair.outcomes(session, take_part, books)
        self._has_failed = False
        return outcomes

    def handle_request(self, request):
        while True:
            is_last_try = self._has_failed
            response = super().handle_request(request)
            response.read()
            if is_last_try or response.status_code not in (202, 204):
                return response


def invite(pair, **options):
    return pair.host.invite_contacts(by_circuit=True, limit=64, **options)


def round_of(request):
    _, found, number = request.url.path.partition("/relay/")
    return int(number) if found else None
