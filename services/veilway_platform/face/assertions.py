"""The signed statement that a face was accepted, and the key that checks it."""

import hashlib
from functools import lru_cache

import jwt
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from jwt.algorithms import OKPAlgorithm

from veilway_platform.keys import Key

_ISSUER = "veilway/face"
_SECONDS = 180


class Assertions:
    def __init__(self, master: Key) -> None:
        self._key = Ed25519PrivateKey.from_private_bytes(master.derive("face assertions"))
        self._id = hashlib.sha256(self._key.public_key().public_bytes_raw()).hexdigest()[:16]

    def sign(
        self, tenant: str, user: str, *, device: str, nonce: str, attempt: bytes, issued_at: int
    ) -> str:
        """Ed25519 draws nothing, so every worker gives one attempt the same assertion."""
        claims = {
            "iss": _ISSUER,
            "aud": tenant,
            "sub": user,
            "device": device,
            "nonce": nonce,
            "jti": attempt.hex(),
            "amr": ["face"],
            "iat": issued_at,
            "exp": issued_at + _SECONDS,
        }
        return jwt.encode(claims, self._key, "EdDSA", {"kid": self._id})

    def key_set(self) -> dict[str, list[dict[str, str]]]:
        key = OKPAlgorithm.to_jwk(self._key.public_key(), as_dict=True)
        return {"keys": [{**key, "kid": self._id, "use": "sig", "alg": "EdDSA"}]}


@lru_cache(maxsize=4)
def assertions(master: Key) -> Assertions:
    return Assertions(master)
