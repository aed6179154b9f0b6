"""Builds the Kotlin sample as an app would be, and runs it against a throw-away platform."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from infra.harness.edges import Edge, plans
from infra.harness.operator import Operator
from infra.java import java, maven
from infra.mobile import kotlin
from infra.reference.face import FaceReference
from infra.reference.locate import RandomVenue
from infra.stack.deployment import Deployment
from infra.tools import ROOT, TOOLS


def show() -> None:
    with tempfile.TemporaryDirectory() as name:
        project, venue = copy(Path(name)), RandomVenue()
        with Deployment(Path(name), {}) as platform, Operator(platform) as operator:
            print(run(project, operator, venue, venue.listen()), end="")


def copy(directory: Path) -> Path:
    return Path(shutil.copytree(ROOT / "mobile-sdk/sample", directory / "sample"))


def run(project: Path, operator: Any, venue: Any, dbm: Any) -> str:
    # Maven would keep to its copy of an earlier build of the same version.
    shutil.rmtree(TOOLS / "maven/veilway", ignore_errors=True)
    maven(project / "pom.xml", "compile", f"-Dveilway.repository={kotlin.REPOSITORY.as_uri()}")
    faces = FaceReference.random()
    operator.put_venue("station", venue)
    operator.calibrate(faces)
    for name, price in {"bikes": 1, "rail": 2.5}.items():
        Edge(operator, name, plans_json=plans(ride=price)).in_thread()
    sensors = [
        " ".join(map(str, faces.embeddings[0])),
        " ".join(map(str, faces.embeddings[1])),
        " ".join(f"{name}={level}" for name, level in venue.scan(dbm).items()),
    ]
    command = [
        java(),
        "-cp",
        f"{project}/target/classes:{project}/target/dependency/*",
        "sample.MainKt",
    ]
    variables = {**os.environ, "VEILWAY_URL": operator.deployment.url, "VEILWAY_KEY": operator.key}
    return subprocess.check_output(
        command, input="\n".join(sensors), text=True, env=variables, cwd=project
    )
