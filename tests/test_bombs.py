"""Input past its limit, or that unpacks past it, is refused by name within 700 MB of memory."""

import gzip
import os
import struct
import subprocess
import sys
import zipfile
import zlib

import pytest

from infra.stack.deployment import VEILWAY

MEGABYTE = 1_000_000
WEEK = "--from 2026-05-04 --to 2026-05-10 --zone UTC"
EVENT = (
    "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:a\nDTSTART:19700101T000000Z\nDURATION:PT1S\n"
    "RRULE:FREQ=SECONDLY\nEND:VEVENT\nEND:VCALENDAR\n"
)


def one_endless_row(path):
    """Ten gigabytes, as gzip members."""
    path.write_bytes(gzip.compress(b"1" * 10 * MEGABYTE) * 1_000)


def sparse(path):
    with path.open("wb") as file:
        file.truncate(20_000 * MEGABYTE)


def feed(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in ("agency", "routes", "fare_attributes"):
            archive.writestr(f"{name}.txt", "")
        with archive.open("stops.txt", "w") as stops:
            for _ in range(100):
                stops.write(b"a" * 10 * MEGABYTE)


def picture(path):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", 60_000, 60_000, 8, 2, 0, 0, 0))
    path.write_bytes(
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT" + zlib.compress(bytes(MEGABYTE)))
    )


def text(content):
    return lambda path: path.write_text(content)


CASES = {
    "survey": (one_endless_row, "venue import hall f", "1,000,000 characters"),
    "embeddings": (one_endless_row, "face calibrate f", "1,000,000 characters"),
    "trip log": (one_endless_row, "demo statistics f f f", "1,000,000 characters"),
    "vector": (text("1\n" * 70_000), "demo match f f", "65,536"),
    "feed": (feed, "edge check --offline", "1,000,000 characters"),
    "plans": (text('{"data": ' + "[" * MEGABYTE), "edge check --offline", "JSON|GBFS"),
    "configuration": (sparse, "edge check -c f", "10 MB"),
    "nested configuration": (text("a = " + "[" * 100_000), "edge check -c f", "nested"),
    "nested trip": (text("[" * 100_000), "demo quote --trip f", "not JSON"),
    "trip": (sparse, "demo quote --trip f", "1 MB"),
    "calendar": (sparse, f"demo meet f f {WEEK}", "50 MB"),
    "recurrence": (text(EVENT), f"demo meet f f {WEEK}", "repeat"),
    "contacts": (sparse, "demo contacts f f --region US", "1 GB"),
}


def capped(command, folder):
    limit = f'ulimit -d {700 * 1_000}; exec "$@"'
    variables = {
        **os.environ,
        "OPENBLAS_NUM_THREADS": "1",
        "RAYON_NUM_THREADS": "2",
        "MALLOC_ARENA_MAX": "2",
    }
    return subprocess.run(
        ["sh", "-c", limit, "-", *command],
        cwd=folder,
        env=variables,
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("case", CASES)
def test_a_file(case, tmp_path):
    write, command, cause = CASES[case]
    write(tmp_path / "f")
    (tmp_path / "edge.toml").write_text('tariff = "f"')
    (tmp_path / "edge.keys").write_text("0" * 64)
    done = capped([*VEILWAY, *command.split()], tmp_path)
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr[-500:]
    assert any(words in done.stderr for words in cause.split("|")), done.stderr


def test_a_photograph(tmp_path):
    picture(tmp_path / "f.png")
    done = capped([sys.executable, "-c", "import veilway.photos as p; p.embed('f.png')"], tmp_path)
    assert "InvalidInputError" in done.stderr and "80,000,000 pixels" in done.stderr
