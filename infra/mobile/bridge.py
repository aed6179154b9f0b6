"""The native library, and the bindings that are generated from it."""

import os
import re
import subprocess
from pathlib import Path

from infra.tools import ROOT, TOOLS

BINDINGS = ROOT / "build/bindings"
LIBRARY = "libveilway_bridge"

_DECLARATION = re.compile(
    r"^(?:public )?(?=(?:open |data |sealed |enum |inline )?(?:class|object|interface|fun)\b)",
    re.MULTILINE,
)


def cargo(*arguments: str, **variables: str) -> None:
    """A Rust that make has fetched comes first, unless PATH is given."""
    path = f"{TOOLS / 'rust/bin'}{os.pathsep}{os.environ['PATH']}"
    command = ["cargo", arguments[0], "--locked", "--quiet", *arguments[1:]]
    subprocess.run(command, check=True, cwd=ROOT, env={**os.environ, "PATH": path, **variables})


def library(kind: str, target: str = "", **variables: str) -> Path:
    """A release build as a `cdylib` or a `staticlib`, by default for this machine."""
    flags = ["--target", target] if target else []
    cargo("rustc", "--release", "-p", "veilway-bridge", "--crate-type", kind, *flags, **variables)
    return ROOT / "target" / target / "release" / f"{LIBRARY}.{'so' if kind == 'cdylib' else 'a'}"


def generate(language: str, source: Path) -> Path:
    folder = BINDINGS / language
    flags = ["--language", language, "--no-format", "--metadata-no-deps", "--out-dir", str(folder)]
    cargo(
        "run", "--profile", "quick", "-p", "veilway-bindgen", "--", "generate", str(source), *flags
    )
    # The generator has no setting that keeps Kotlin's bindings from apps.
    for path in folder.rglob("*.kt"):
        path.write_text(_DECLARATION.sub("internal ", path.read_text()))
    return folder
