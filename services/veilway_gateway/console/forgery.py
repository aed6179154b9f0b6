"""Tells the console's own forms from those that another site makes a browser send."""

import hmac

from fastapi import Request
from veilway_platform.problems import Code, ProblemError

TOKEN_FIELD = "token"


def token_for(visit_secret: str) -> str:
    """What each of a visit's forms carries. It does not give the secret away."""
    return hmac.new(visit_secret.encode(), b"form", "sha256").hexdigest()


def require_own_origin(request: Request) -> None:
    """`SameSite` does not keep out a sibling domain or another port, and sign-in has no token.

    Browsers send `Sec-Fetch-Site` only over https and to loopback.
    """
    headers = request.headers
    if "Sec-Fetch-Site" in headers:
        is_own = headers["Sec-Fetch-Site"] == "same-origin"
    else:
        is_own = "Origin" not in headers or _host(headers["Origin"]) == headers.get("Host")
    if not is_own:
        raise ProblemError(Code.FORBIDDEN, "the form was sent from another site")


def require_token(sent: object, token: str) -> None:
    if not (isinstance(sent, str) and hmac.compare_digest(sent.encode(), token.encode())):
        raise ProblemError(Code.FORBIDDEN, "the form is not of this visit: load the page again")


def _host(origin: str) -> str:
    return origin.partition("://")[2]
