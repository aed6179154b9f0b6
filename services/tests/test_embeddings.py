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
    "spaces that look alike": CLEAN.replace("\na,0", "\nA B,0").replace(
        "\na,1", "\nA\xa0 B\u200b,1"
    ),
    "an accent in two forms": CLEAN.replace("\na,0", "\n\xe9,0").replace("\na,1", "\ne\u0301,1"),
    "pandas' own header": text([map(str, range(129))] + [[r[0], *r[2:]] for r in ROWS]),
    "pandas' own header and index": text(
        [["", *map(str, range(129))]] + [[r[1], *r[2:], r[0]] for r in ROWS]
    ),
    "no header, a time for an image": text([r[0], r[1] + ".5", *r[2:]] for r in ROWS),
    "no header, a number last": text([*r[2:], str(int(r[1]) // 2)] for r in ROWS),
    "decimal commas in one cell": text(
        [["name", "embedding"]] + [[r[0], " ".join(r[2:]).replace(".", ",")] for r in ROWS], ";"
    ),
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
        (text([r[1], r[0], *r[2:]] for r in ROWS), "column '1': no person .* --person-column"),
        (
            text([[*HEADER, "e128"]] + [[*row, row[1]] for row in ROWS]),
            "column e128: .* give --value-columns",
        ),
        (text([*row[2:], "0.5" + row[1]] for row in ROWS), "needs a header"),
    ],
)
def test_a_bad_table_is_named_by_row_and_column(tmp_path, content, cause):
    (path := tmp_path / "faces.csv").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_table(path, None)


@pytest.mark.parametrize(
    ("rows", "person", "values"),
    [
        ([["Tête", *HEADER[1:]], *ROWS], "Tête", None),
        ([[r[1], r[0], *r[2:]] for r in ROWS], "2", None),
        ([["1", "x", *row] for row in ROWS], "3", "5..132"),
        ([["who", "net"]] + [[r[0], " ".join(r[2:])] for r in ROWS], "who", "net"),
    ],
)
def test_the_layout_can_be_named(tmp_path, rows, person, values):
    (path := tmp_path / "faces.csv").write_text(text(rows, "~"), encoding="cp1252")
    layout = {"person_column": person, "value_columns": values}
    faces = read_table(path, None, separator="~", encoding="cp1252", **layout)
    assert faces.people.tolist() == [0, 0, 1, 1, 2, 2]
    assert (faces.embeddings == VALUES).all()


def test_calibrate_says_what_it_took_and_doubts_useless_labels(veilway):
    values = np.repeat(VALUES, 3, axis=0) + np.random.default_rng(0).normal(0, 0.01, (18, 128))
    rows = [["ab"[n // 3 % 2] + str(n // 6), str(n % 3), *map(str, values[n])] for n in range(18)]
    rows[1][0], rows[2][0] = "A0", "aO"
    Path("faces.csv").write_text("Faces\n" + text([HEADER, *rows]))
    said = veilway("face", "calibrate", "faces.csv", "--dry-run").stderr
    assert (
        "column 'subject', and 128 values from columns 'e0' to 'e127'. Did not use 'image'" in said
    )
    assert "Dropped 1 row (title)" in said and "earlier name: 'A0'" in said
    assert "only one face: 'aO'." in said and "hardly more alike" not in said
    wrong = veilway("face", "calibrate", "faces.csv", "--dry-run", "--person-column", "image")
    assert "hardly more alike" in wrong.stderr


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
    assert policy["protocol"] == "ot"
    changed = json.loads(veilway("face", "policy", "--protocol", "JL-CF").stdout)
    assert changed == policy | {"protocol": "jl-cf"} == json.loads(veilway("face", "policy").stdout)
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
