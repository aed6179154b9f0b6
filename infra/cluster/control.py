"""A Kubernetes API server on etcd, and the commands that talk to one."""

import json
import os
import secrets
import subprocess
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from signal import SIGKILL
from typing import Any

from infra.stack.process import HOST, Process, free_port
from infra.tools import ROOT, fetch

CHART = ROOT / "charts/veilway"
SERVICES = "10.201.0.0/24"


@dataclass(frozen=True)
class Cluster:
    """Nothing here reads any other kubeconfig."""

    kubeconfig: Path
    namespace: str = "default"

    def kubectl(self, *arguments: str | Path, given: str = "") -> str:
        return self._run(fetch("apiserver") / "kubectl", *arguments, given=given)

    def helm(self, *arguments: str | Path) -> str:
        return self._run(fetch("helm") / "helm", *arguments)

    def apply(self, *documents: dict[str, Any]) -> None:
        self.kubectl("apply", "-f", "-", given="\n".join(map(json.dumps, documents)))

    def get(self, *arguments: str) -> Any:
        return json.loads(self.kubectl("get", *arguments, "-o", "json"))

    def create_namespace(self) -> None:
        """It enforces the restricted profile, and warns of a template that would break it."""
        labels = {
            f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")
        }
        document = {
            "apiVersion": "v1",
            "kind": "Namespace",
            "metadata": {"name": self.namespace, "labels": labels},
        }
        self.kubectl("create", "-f", "-", given=json.dumps(document))

    def is_ready(self) -> bool:
        try:
            return self.kubectl("get", "--raw", "/readyz") == "ok"
        except RuntimeError:
            return False

    def _run(self, program: Path, *arguments: str | Path, given: str = "") -> str:
        variables = {**os.environ, "KUBECONFIG": str(self.kubeconfig)}
        command: list[str | Path] = [program, "--namespace", self.namespace, *arguments]
        done = subprocess.run(command, input=given, env=variables, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stdout[-4000:] + done.stderr[-4000:])
        return done.stdout


def start_api_server(stack: ExitStack, directory: Path, address: str, *flags: str) -> Path:
    """Returns its kubeconfig. It stops with `stack`."""
    from cryptography.hazmat.primitives import serialization as pem
    from cryptography.hazmat.primitives.asymmetric import ec

    tools, token, port = fetch("apiserver"), secrets.token_hex(16), free_port()
    etcd, key = f"http://{HOST}:{free_port()}", directory / "accounts.key"
    secret = ec.generate_private_key(ec.SECP256R1())
    key.write_bytes(
        secret.private_bytes(
            pem.Encoding.PEM, pem.PrivateFormat.TraditionalOpenSSL, pem.NoEncryption()
        )
    )
    (directory / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    server = {
        "server": f"https://{address}:{port}",
        "certificate-authority": str(directory / "apiserver.crt"),
    }
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "own",
        "contexts": [{"name": "own", "context": {"cluster": "own", "user": "admin"}}],
        "clusters": [{"name": "own", "cluster": server}],
        "users": [{"name": "admin", "user": {"token": token}}],
    }
    (kubeconfig := directory / "kubeconfig").touch(0o600)
    kubeconfig.write_text(json.dumps(config))
    commands = {
        "etcd": [
            f"--data-dir={directory}/etcd",
            "--unsafe-no-fsync",
            f"--listen-client-urls={etcd}",
            f"--advertise-client-urls={etcd}",
            f"--listen-peer-urls=http://{HOST}:{free_port()}",
        ],
        "kube-apiserver": [
            f"--etcd-servers={etcd}",
            f"--bind-address={address}",
            f"--advertise-address={address}",
            f"--secure-port={port}",
            f"--cert-dir={directory}",
            f"--token-auth-file={directory}/tokens.csv",
            "--authorization-mode=RBAC",
            f"--service-cluster-ip-range={SERVICES}",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            "--service-account-issuer=https://kubernetes.default.svc",
            *flags,
        ],
    }
    for name, arguments in commands.items():
        ready = (lambda: True) if name == "etcd" else Cluster(kubeconfig).is_ready
        process = Process(
            [tools / name, *arguments],
            directory / f"logs/{name}.log",
            ready=ready,
            stop_signal=SIGKILL,
        )
        stack.callback(process.stop)
        process.start()
    return kubeconfig
