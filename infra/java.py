"""Java and Maven: the machine's own if they will do, and else conda-forge's."""

import functools
import os
import re
import shutil
import ssl
import subprocess
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.serialization import NoEncryption, pkcs12

from infra.tools import TOOLS, fetch, turn

# The second compiler and the concurrent collector cost a short run more than they save.
BRIEF = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
_FOR_MAVEN = f"{BRIEF} -Xms1g"


def java() -> str:
    return str(shutil.which("java", path=_environment()["PATH"]))


def maven(pom: Path, *arguments: str) -> None:
    environment = _environment()
    program = str(shutil.which("mvn", path=environment["PATH"]))
    flags = ["-B", "-q", "-f", str(pom), f"-Dmaven.repo.local={TOOLS / 'maven'}"]
    with turn("maven"):
        subprocess.run([program, *flags, *arguments], check=True, env=environment)


@functools.cache
def _environment() -> dict[str, str]:
    if _has_java():
        return {"MAVEN_OPTS": _FOR_MAVEN, **os.environ}
    tools = fetch("java")
    return {
        **os.environ,
        "JAVA_HOME": str(tools.parent / "lib/jvm"),
        "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}",
        "MAVEN_OPTS": f"{_FOR_MAVEN} -Djavax.net.ssl.trustStore={_trust_store()}",
    }


def _has_java() -> bool:
    """Whether the machine has Maven, and the Java 17 that Kafka needs."""
    if not (shutil.which("java") and shutil.which("mvn")):
        return False
    banner = subprocess.run(["java", "-version"], capture_output=True, text=True).stderr
    version = re.search(r'version "(\d+)', banner)
    return version is not None and int(version[1]) >= 17


def _trust_store() -> Path:
    """The machine's certificate authorities. A fetched Java lacks those of a company's proxy."""
    trusted = ssl.create_default_context().get_ca_certs(binary_form=True)
    entries = [
        pkcs12.PKCS12Certificate(x509.load_der_x509_certificate(one), str(number).encode())
        for number, one in enumerate(trusted)
    ]
    path = TOOLS / "java/trusted.p12"
    with turn("maven"):
        path.write_bytes(pkcs12.serialize_java_truststore(entries, NoEncryption()))
    return path
