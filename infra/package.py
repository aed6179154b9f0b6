"""Checks what `make package` built: `python -m infra.package DIRECTORY`."""

import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from infra.tools import ROOT

_NATIVE_MODULES = ("veilway._client", "veilway_core._native")
_UNWANTED_FOLDERS = {"infra", "loadtests", "target", "tests"}


def problems(directory: Path) -> Iterator[str]:
    """All that is wrong with the sdist and the wheel in `directory`."""
    sdists = list(directory.glob("*.tar.gz"))
    wheels = list(directory.glob("*-cp311-abi3-*.whl"))
    found = sorted(path.name for path in directory.glob("*"))
    if (len(sdists), len(wheels), len(found)) != (1, 1, 2):
        yield f"{directory} must hold one sdist and one cp311-abi3 wheel, and holds {found}"
        return
    yield from _sdist_problems(sdists[0])
    yield from _wheel_problems(wheels[0])
    yield from _import_problems(wheels[0])


def _sdist_problems(sdist: Path) -> Iterator[str]:
    """The wheel is built from the sdist, so little can be missing here without showing there."""
    with tarfile.open(sdist) as archive:
        names = [member.name.partition("/")[2] for member in archive if member.isfile()]
    if "Cargo.lock" not in names:
        yield "the sdist lacks Cargo.lock"
    for path in map(PurePosixPath, names):
        if path.suffix == ".so" or _UNWANTED_FOLDERS.intersection(path.parts):
            yield f"the sdist should not hold {path}"


def _wheel_problems(wheel: Path) -> Iterator[str]:
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    native = {f"{module.replace('.', '/')}.abi3.so" for module in _NATIVE_MODULES}
    expected = native.union(_tracked_package_files())
    for name in sorted(expected - held):
        yield f"the wheel lacks {name}"
    for name in sorted(held - expected):
        yield f"the wheel holds {name}, which is no tracked file of a package"


def _tracked_package_files() -> Iterator[str]:
    """Paths as a wheel has them. Git is asked, since a mistake may well be in pyproject.toml."""
    listing = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True)
    tracked = [PurePosixPath(name) for name in listing.split("\0") if name]
    packages = {path.parent for path in tracked if path.match("veilway*/__init__.py")}
    for path in tracked:
        for package in packages.intersection(path.parents):
            yield str(path.relative_to(package.parent))


def _import_problems(wheel: Path) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as temporary, zipfile.ZipFile(wheel) as archive:
        unpacked = Path(temporary).resolve()
        archive.extractall(unpacked)
        for module in _NATIVE_MODULES:
            command = [sys.executable, "-c", f"import {module}; print({module}.__file__)"]
            result = subprocess.run(command, cwd=unpacked, capture_output=True, text=True)
            origin = Path(result.stdout.strip())
            if result.returncode:
                yield f"{module} cannot be imported from the wheel:\n{result.stderr}"
            # The checkout's editable install would stand in for a module that the wheel lacks.
            elif not origin.is_relative_to(unpacked):
                yield f"{module} was imported from {origin}, and not from the wheel"


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("Usage: python -m infra.package DIRECTORY")
    if report := "\n".join(problems(Path(sys.argv[1]))):
        sys.exit(report)
