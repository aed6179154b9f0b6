"""Devices that bring tokens from their app's own issuer."""

import json
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from infra.harness.operator import Operator, bearer
from infra.reference.locate import RandomVenue
from infra.stack.process import free_port

KEY = ec.generate_private_key(ec.SECP256R1())


@pytest.fixture
def issuer(operator, tmp_path):
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    )
    url = f"http://127.0.0.1:{server.server_port}"
    public = jwt.algorithms.ECAlgorithm.to_jwk(KEY.public_key(), as_dict=True)
    (tmp_path / "keys").write_text(json.dumps({"keys": [{**public, "kid": "1"}]}))
    (tmp_path / ".well-known").mkdir()
    (tmp_path / ".well-known/openid-configuration").write_text(
        json.dumps({"jwks_uri": f"{url}/keys"})
    )
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    trust(operator, url)
    yield url
    server.shutdown()
    server.server_close()


def trust(operator, url):
    wanted = {"issuer": url, "audience": operator.name}
    operator.call("PUT", f"/tenants/{operator.name}/oidc", wanted, operator.admin)


def mint(operator, issuer, key=KEY, algorithm="ES256", **changes):
    claims = {
        "iss": issuer,
        "aud": operator.name,
        "sub": "user-1",
        "exp": time.time() + 3_600,
        **changes,
    }
    claims = {name: value for name, value in claims.items() if value is not None}
    return jwt.encode(claims, key, algorithm, headers={"kid": "1"})


def status(operator, token):
    return operator.http.get("/venues/hall/layout", headers=bearer(token)).status_code


@pytest.mark.platform("distributed")
def test_the_issuers_subject_is_a_device_like_any_other(operator, issuer):
    reference = RandomVenue()
    operator.put_venue("hall", reference)
    operator.client("user-1", token=mint(operator, issuer)).venue("hall").prepare(1, batch=1)
    assert reference.locate(operator.client("user-1").venue("hall")).stocked
    operator.call("DELETE", f"/tenants/{operator.name}/oidc", headers=operator.admin)
    assert status(operator, mint(operator, issuer)) == 401


def test_other_tokens_are_refused(operator, issuer):
    operator.put_venue("hall", RandomVenue())
    assert status(operator, mint(operator, issuer, aud=["other", operator.name])) == 200
    for changes in [
        {"key": ec.generate_private_key(ec.SECP256R1())},
        {"key": "s" * 32, "algorithm": "HS256"},
        {"iss": f"{issuer}/other"},
        {"aud": "other"},
        {"exp": time.time() - 120},
        {"exp": time.time() + 3 * 86_400},
        {"exp": None},
        {"sub": None},
        {"sub": "nul\0"},
    ]:
        assert status(operator, mint(operator, issuer, **changes)) == 401, changes


@pytest.mark.platform("distributed")
def test_tenants_that_share_an_issuer_stay_apart(operator, issuer):
    operator.put_venue("hall", RandomVenue())
    with Operator(operator.deployment) as rival:
        trust(rival, issuer)
        assert status(operator, mint(rival, issuer)) == 404
        assert status(operator, mint(rival, issuer, aud=[rival.name, operator.name])) == 401


def test_an_issuer_that_is_down_is_a_retryable_error(operator):
    url = f"http://127.0.0.1:{free_port()}"
    trust(operator, url)
    assert status(operator, mint(operator, url)) == 503
