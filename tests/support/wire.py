"""A device whose requests are kept, or held back, for a test to repeat or alter."""

import secrets
from contextlib import suppress

import httpx

from tests.support.operator import bearer

# A request is a version byte, the map's version, the step's number and then its fields.
STEP, FIELDS = 17, 18
ENTRY = slice(FIELDS, FIELDS + 16)


class _HeldError(Exception):
    pass


def flip(body, position):
    changed = bytearray(body)
    changed[position] ^= 1
    return bytes(changed)


def splice(body, start, replacement):
    return body[:start] + replacement + body[start + len(replacement) :]


class TappedDevice:
    def __init__(self, operator, venue="hall", name="phone", path=None):
        self.requests, self.replies = {}, {}
        """The last of each step."""
        self.token = operator.token(name)
        self._operator, self._held = operator, None
        self._path = path or f"/v1/venues/{venue}/locate"
        hooks = {"request": [self._see_request], "response": [self._see_response]}
        http = operator.enter_context(httpx.Client(event_hooks=hooks, timeout=60))
        self.client = operator.client(name, token=self.token, http=http)
        self.venue = self._subject = self.client.venue(venue)

    def hold(self, step, action):
        """Runs `action` up to `step`, and returns that request without sending it."""
        self._held = step
        with suppress(_HeldError):
            action(self._subject)
            raise AssertionError(f"{step} was never reached")
        self._held = None
        return self.requests[step]

    def post(self, step, body, *, key=None, token=None, url=None):
        headers = {**bearer(token or self.token), "Idempotency-Key": key or secrets.token_hex()}
        base = url or self._operator.deployment.url
        path = f"{base}{self._path}/{step}"
        response = self._operator.http.post(path, content=body, headers=headers)
        while response.status_code == 202:
            response = self._operator.http.get(base + response.headers["Location"], headers=headers)
        return response

    def refusal(self, step, body, **options):
        response = self.post(step, body, **options)
        assert response.is_error
        return response.json()["code"]

    def _see_request(self, request):
        if request.method == "POST":
            step = request.url.path.rpartition("/")[2]
            self.requests[step] = request.content
            if step == self._held:
                raise _HeldError

    def _see_response(self, response):
        self.replies[response.url.path.rpartition("/")[2]] = response.read()


class TappedFace(TappedDevice):
    def __init__(self, operator, name="phone", user="user"):
        super().__init__(operator, name=name, path="/v1/face")
        self.face = self._subject = operator.face(self.client, user, name)
