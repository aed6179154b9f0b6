"""Tables of embeddings as people save them, and photographs that cannot be used."""

import io
import json
from pathlib import Path

import numpy as np
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from PIL import Image
from veilway import InvalidInputError, photos
from veilway_files import InputError
from veilway_platform.face.embeddings.table import read_table

VALUES = np.random.default_rng(0).normal(0, 0.1, (6, 128)).round(5)
PEOPLE = ["a", "a", "b", "b", "c", "c"]
HEADER = ["subject", "image", *(f"e{number}" for number in range(128))]
ROWS = [[person, str(n), *map(str, VALUES[n])] for n, person in enumerate(PEOPLE)]


def text(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


CLEAN = text([HEADER, *ROWS])
SPELLINGS = {
    "clean": CLEAN,
    "windows": "\ufeffFaces\r\n\r\n" + CLEAN.upper().replace("\n", "\r\n") + ",,\r\n",
    "continental": text([HEADER, *ROWS], ";").replace(".", ","),
    "no header": text(ROWS, "\t"),
    "no image": text([row[0], *row[2:]] for row in ROWS),
    "columns reversed": text(row[::-1] for row in [HEADER, *ROWS]),
    "pandas": text(
        [["", "Person", *map(str, range(128)), "age"]] + [[r[1], r[0], *r[2:], "30"] for r in ROWS]
    ),
    "one cell": text(
        [["name", "embedding"]] + [[row[0], f'"[{", ".join(row[2:])}]"'] for row in ROWS]
    ),
    "one name in two cases": CLEAN.replace("\na,1", "\nA ,1"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_reads_alike(tmp_path, spelling):
    (path := tmp_path / "faces.csv").write_text(SPELLINGS[spelling])
    faces = read_table(path, None)
    assert faces.people.tolist() == [0, 0, 1, 1, 2, 2]
    assert (faces.embeddings == VALUES).all()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace(ROWS[2][7], "nan"), "row 4, column e5: 'nan' is not a number"),
        (CLEAN.replace("\nb,2", "\n,2"), "row 4, column subject: an empty cell names no person"),
        (text(row[:66] for row in [HEADER, *ROWS]), "row 2: it has 64 values"),
        (CLEAN.replace("subject", "who"), "needs a column called subject"),
        (text([HEADER]), "no faces"),
    ],
)
def test_a_bad_table_is_named_by_row_and_column(tmp_path, content, cause):
    (path := tmp_path / "faces.csv").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_table(path, None)


def test_calibrations_and_the_policy_are_managed(veilway):
    Path("one.csv").write_text(text([HEADER, *ROWS[:2]]))
    assert "two people" in veilway("face", "calibrate", "one.csv", fails=True).stderr
    Path("faces.csv").write_text(CLEAN)
    veilway("face", "calibrate", "faces.csv", "--dry-run")
    veilway("face", "calibrate", "faces.csv", "--model", "mine", "--false-accept-rate", "1%")
    assert [one["name"] for one in json.loads(veilway("face", "list", "--json").stdout)] == ["mine"]

    key = Ed25519PrivateKey.generate().public_key()
    Path("key.pem").write_bytes(key.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo))
    veilway("face", "policy", "--attestation-key", "key.pem")
    policy = json.loads(veilway("face", "policy", "--lockout-attempts", 5).stdout)
    assert (policy["attestation_key"], policy["lockout_attempts"]) == (
        key.public_bytes_raw().hex(),
        5,
    )
    assert len(veilway("face", "grant", "enrol", "user", "phone").stdout.strip()) == 32
    assert "no such template" in veilway("face", "delete", "user", fails=True).stderr


def test_an_unusable_photograph_is_refused_with_its_cause():
    def png(size):
        file = io.BytesIO()
        Image.new("1", size).save(file, "PNG")
        return file.getvalue()

    for data, cause in [
        (png((300, 300)), "no face"),
        (png((9_000, 9_000)), "over 80,000,000 pixels"),
        (png((300, 300))[:60], "cannot be read"),
        (b"GIF89a" + bytes(99), "not a JPEG or a PNG"),
        ("missing.jpg", "cannot be read"),
    ]:
        with pytest.raises(InvalidInputError, match=cause):
            photos.embed(data)
