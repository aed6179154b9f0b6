"""The XCFramework and the bindings of the Swift package. It takes macOS with Xcode."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from infra.mobile import bridge
from infra.tools import ROOT

_PACKAGE = ROOT / "mobile-sdk/swift"
_TARGETS = ["aarch64-apple-ios", "aarch64-apple-ios-sim"]


def build() -> None:
    if not shutil.which("xcodebuild"):
        sys.exit(
            f"Missing: Xcode. On a Mac that has it, run: rustup target add {' '.join(_TARGETS)}"
        )
    libraries = [
        bridge.library("staticlib", target, IPHONEOS_DEPLOYMENT_TARGET="15.0")
        for target in _TARGETS
    ]
    bindings, sources = bridge.generate("swift", libraries[0]), _PACKAGE / "Sources/VeilwayBridge"
    sources.mkdir(exist_ok=True)
    shutil.copy(bindings / "VeilwayBridge.swift", sources)
    shutil.rmtree(output := _PACKAGE / "VeilwayBridgeFFI.xcframework", ignore_errors=True)
    with tempfile.TemporaryDirectory() as headers:
        # In a folder of its own, the module map cannot clash with another library's.
        (module := Path(headers, "VeilwayBridgeFFI")).mkdir()
        shutil.copy(bindings / "VeilwayBridgeFFI.h", module)
        shutil.copy(bindings / "VeilwayBridgeFFI.modulemap", module / "module.modulemap")
        parts = [
            part
            for library in libraries
            for part in ("-library", str(library), "-headers", headers)
        ]
        subprocess.run(["xcodebuild", "-create-xcframework", *parts, "-output", output], check=True)
