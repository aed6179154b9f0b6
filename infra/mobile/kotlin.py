"""The Kotlin SDK's jar, with this machine's native library in it."""

import platform
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from infra.java import BRIEF, java, maven
from infra.mobile import bridge
from infra.tools import ROOT, TOOLS

PROJECT = ROOT / "mobile-sdk/kotlin"
REPOSITORY = ROOT / "build/maven"
NATIVE = (
    bridge.BINDINGS / f"native/linux-{platform.machine().replace('_', '-')}/{bridge.LIBRARY}.so"
)

_KTLINT = "1.8.0"
_POM = "http://maven.apache.org/POM/4.0.0"


def build() -> Path:
    built = bridge.host_library()
    bridge.generate("kotlin", built)
    NATIVE.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["strip", "-o", NATIVE, built], check=True)
    shutil.rmtree(PROJECT / "target", ignore_errors=True)
    maven(PROJECT / "pom.xml", "package", "-DskipTests")
    return publish("veilway", next((PROJECT / "target").glob("*.jar")))


def publish(name: str, archive: Path) -> Path:
    """Puts a jar or an AAR in the repository, with a POM of what it needs at run time."""
    ElementTree.register_namespace("", _POM)
    pom = ElementTree.parse(PROJECT / "pom.xml").getroot()
    parts = {part.tag.partition("}")[2]: part for part in pom}
    parts["artifactId"].text, version = name, str(parts["version"].text)
    for part in ("build", "properties", "profiles"):
        pom.remove(parts[part])
    ElementTree.SubElement(pom, "packaging").text = archive.suffix[1:]
    for dependency in list(parts["dependencies"]):
        if dependency.find("{*}scope") is not None:
            parts["dependencies"].remove(dependency)
        elif dependency.findtext("{*}artifactId") == "jna":
            # Only its AAR has its native code for Android.
            ElementTree.SubElement(dependency, "type").text = archive.suffix[1:]
    ElementTree.indent(pom)
    target = REPOSITORY / f"veilway/{name}/{version}/{name}-{version}{archive.suffix}"
    target.parent.mkdir(parents=True, exist_ok=True)
    target.with_suffix(".pom").write_bytes(ElementTree.tostring(pom))
    return Path(shutil.copy(archive, target))


def test() -> None:
    """Runs the Android parts' tests under Robolectric, after `build`."""
    try:
        maven(PROJECT / "pom.xml", "dependency:copy@android")
    except subprocess.CalledProcessError:
        maven(PROJECT / "pom.xml", "dependency:copy@android", "-Pgoogle")
    for aar in (PROJECT / "target/android").glob("*.aar"):
        shutil.unpack_archive(aar, aar.with_name(aar.name.partition("-")[0]), "zip")
    maven(PROJECT / "pom.xml", "surefire:test")


def lint(*flags: str) -> None:
    jar = TOOLS / f"ktlint-cli-{_KTLINT}-all.jar"
    if not jar.exists():
        artifact = f"-Dartifact=com.pinterest.ktlint:ktlint-cli:{_KTLINT}:jar:all"
        maven(PROJECT / "pom.xml", "dependency:copy", artifact, f"-DoutputDirectory={TOOLS}")
    subprocess.run(
        [java(), *BRIEF.split(), "-jar", jar, *flags, "mobile-sdk/**/*.kt"], check=True, cwd=ROOT
    )
