"""Devices' tokens: our own, and those of each tenant's OpenID Connect issuer."""

import threading
import time
from datetime import UTC, datetime
from typing import Any, NamedTuple

import httpx
import jwt
import structlog
from cachetools import TLRUCache, TTLCache
from fastapi.concurrency import run_in_threadpool
from pydantic import TypeAdapter, ValidationError
from veilway_platform.assembly import Platform
from veilway_platform.documents import Issuer, SecureUrl, Text, Token
from veilway_platform.jobs import Device
from veilway_platform.problems import Code, ProblemError

_OURS = "veilway"
_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "ES256", "ES384", "EdDSA"]
_MAX_LENGTH = 8_000
_MAX_LIFETIME = 24 * 3600
_LEEWAY = 30

# How long a change to a device or an issuer can take to reach every gateway.
_TRUST_SECONDS = 10

_TEXT, _SECURE_URL = TypeAdapter[str](Text), TypeAdapter[str](SecureUrl)

_log = structlog.get_logger()


class _Verified(NamedTuple):
    device: Device
    expires_at: float


class Tokens:
    def __init__(self, platform: Platform) -> None:
        self._store = platform.store
        self._key = platform.master.derive("device tokens")
        self._verified: TLRUCache[str, _Verified] = TLRUCache(
            10_000,
            lambda _token, found, now: min(found.expires_at, now + _TRUST_SECONDS),
            time.time,
        )
        self._lock = threading.Lock()
        self._issuers: TTLCache[None, list[tuple[str, Issuer]]] = TTLCache(1, _TRUST_SECONDS)
        self._key_sets: TTLCache[str, jwt.PyJWKClient] = TTLCache(1_000, 3600)

    def mint(self, device: Device, seconds: int) -> Token:
        expiry = int(time.time()) + seconds
        claims = {"iss": _OURS, "sub": device.id, "tenant": device.tenant, "exp": expiry}
        token = jwt.encode(claims, self._key, "HS256")
        return Token(token=token, expires_at=datetime.fromtimestamp(expiry, UTC))

    async def verify(self, token: str) -> Device:
        if (found := self._verified.get(token)) is None:
            try:
                found = self._verified[token] = await self._verify(token)
            except jwt.ExpiredSignatureError:
                raise ProblemError(Code.UNAUTHENTICATED, "the token has expired") from None
            except jwt.PyJWKClientConnectionError:
                raise _issuer_down() from None
            except (jwt.PyJWTError, ValidationError):
                raise ProblemError(Code.UNAUTHENTICATED, "this is no valid device token") from None
        return found.device

    def forget(self) -> None:
        """Makes this gateway see a change at once."""
        self._verified.clear()
        with self._lock:
            self._issuers.clear()

    async def _verify(self, token: str) -> _Verified:
        if len(token) > _MAX_LENGTH:
            raise jwt.InvalidTokenError
        unchecked = jwt.decode(token, options={"verify_signature": False})
        if unchecked.get("iss") != _OURS:
            return await run_in_threadpool(self._verify_foreign, token, unchecked)
        claims = jwt.decode(token, self._key, ["HS256"], options={"require": ["exp"]})
        return _Verified(Device(claims["tenant"], claims["sub"]), claims["exp"])

    def _verify_foreign(self, token: str, unchecked: dict[str, Any]) -> _Verified:
        tenant, issuer = self._issuer_of(unchecked)
        claims = jwt.decode(
            token,
            self._key_set(issuer).get_signing_key_from_jwt(token),
            _ALGORITHMS,
            options={"require": ["exp", "sub"]},
            audience=issuer.audience,
            issuer=issuer.issuer,
            leeway=_LEEWAY,
        )
        expiry = float(claims["exp"])
        if expiry > time.time() + _MAX_LIFETIME + _LEEWAY:
            raise ProblemError(Code.UNAUTHENTICATED, "a token may last for 24 hours at most")
        device = self._store.devices.ensure(tenant, _TEXT.validate_python(claims["sub"]))
        return _Verified(device, expiry)

    def _issuer_of(self, claims: dict[str, Any]) -> tuple[str, Issuer]:
        with self._lock:
            if (issuers := self._issuers.get(None)) is None:
                tenants = self._store.tenants.all()
                issuers = self._issuers[None] = [
                    (one.name, one.oidc) for one in tenants if one.oidc
                ]
        audience = claims.get("aud")
        audiences = audience if isinstance(audience, list) else [audience]
        matches = [
            (tenant, issuer)
            for tenant, issuer in issuers
            if issuer.issuer == claims.get("iss") and issuer.audience in audiences
        ]
        if len(matches) != 1:
            detail = "the token's issuer and audience do not name exactly one tenant"
            raise ProblemError(Code.UNAUTHENTICATED, detail)
        return matches[0]

    def _key_set(self, issuer: Issuer) -> jwt.PyJWKClient:
        source = issuer.jwks_url or issuer.issuer
        with self._lock:
            key_set = self._key_sets.get(source)
        if key_set is None:
            key_set = jwt.PyJWKClient(issuer.jwks_url or _discover(issuer.issuer), timeout=5)
            with self._lock:
                self._key_sets[source] = key_set
        return key_set


def _discover(issuer: str) -> str:
    try:
        response = httpx.get(f"{issuer.rstrip('/')}/.well-known/openid-configuration", timeout=5)
        return _SECURE_URL.validate_python(response.raise_for_status().json()["jwks_uri"])
    except (httpx.HTTPError, ValueError, KeyError, TypeError):
        raise _issuer_down() from None


def _issuer_down() -> ProblemError:
    _log.warning("an issuer's keys cannot be fetched")
    return ProblemError(Code.UNAVAILABLE, "the token's issuer cannot be reached for its keys")
