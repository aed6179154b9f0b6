"""A tenant of a running deployment, as tests and benchmarks drive one."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import veilway
from prometheus_client.parser import text_string_to_metric_families


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


class Operator(ExitStack):
    def __init__(self, deployment):
        super().__init__()
        self.deployment, self.name = deployment, f"t{secrets.token_hex(4)}"
        self.http = self.enter_context(httpx.Client(base_url=f"{deployment.url}/v1", timeout=60))
        self.admin = {**bearer(deployment.settings["admin_key"]), "Veilway-Tenant": self.name}
        self.http.post(
            "/tenants", json={"name": self.name}, headers=bearer(deployment.settings["admin_key"])
        ).raise_for_status()
        scopes = ["venues", "faces", "providers", "devices", "usage", "keys"]
        self.key = self.call("POST", "/keys", {"name": "first", "scopes": scopes}, self.admin)[
            "secret"
        ]

    def call(self, method, path, body=None, headers=None):
        response = self.http.request(method, path, json=body, headers=headers or bearer(self.key))
        assert response.is_success, response.text
        return response.json() if response.content else None

    def token(self, device="phone", seconds=3600):
        return self.call("POST", "/tokens", {"device": device, "seconds": seconds})["token"]

    def put_venue(self, name, reference):
        return self.call("PUT", f"/venues/{name}", reference.document())

    def calibrate(self, reference, model="default"):
        return self.call("PUT", f"/face/calibrations/{model}", reference.document())

    def grant(self, action, user="user", device="phone"):
        return self.call(
            "POST", "/face/grants", {"user": user, "device": device, "action": action}
        )["grant"]

    def face(self, client, user="user", device="phone", **options):
        return client.face(user, grant=lambda action: self.grant(action, user, device), **options)

    def client(self, device="phone", url=None, **options):
        options.setdefault("state_dir", self.deployment.directory / f"devices/{self.name}/{device}")
        options["token"] = options.get("token") or self.token(device)
        return self.enter_context(veilway.Client(url or self.deployment.url, **options))

    def in_background(self, action):
        """Its failure is raised when the tenant is closed."""
        future = self.enter_context(ThreadPoolExecutor(1)).submit(action)
        self.callback(future.result)

    def usage(self, field):
        return sum(total[field] for total in self.call("GET", "/usage?from=2000-01-01"))


def metric(deployment, process, name, **labels):
    """The sum of a process's samples that have these labels."""
    url = f"http://127.0.0.1:{deployment.metrics_ports[process]}/metrics"
    # A gateway asks Kafka for each lane's lag, and may wait seconds for each answer.
    page = httpx.get(url, timeout=60).text
    samples = (one for family in text_string_to_metric_families(page) for one in family.samples)
    return sum(
        one.value for one in samples if one.name == name and labels.items() <= one.labels.items()
    )
