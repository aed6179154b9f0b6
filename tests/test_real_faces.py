"""The ORL faces: calibration, photographs, and logins through the SDK and HTTP."""

import io
import json
import tarfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from veilway import photos

from infra.reference.face import FaceReference
from infra.tools import ROOT

DATA = ROOT.parent / "shared/data/faces"

pytestmark = pytest.mark.skipif(not DATA.exists(), reason="the ORL faces are not in ../shared")


@pytest.fixture(scope="module")
def orl():
    cells = np.loadtxt(DATA / "orl-dlib.csv", delimiter=",", skiprows=1, dtype=str)
    return cells[:, 0], cells[:, 2:].astype(float)


@pytest.fixture(scope="module")
def photographs():
    with tarfile.open(DATA / "orl_faces.tar.xz") as archive:
        return {
            Path(member.name).parts[-2:]: Image.open(io.BytesIO(archive.extractfile(member).read()))
            for member in archive
            if member.name.endswith(".pgm")
        }


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def test_calibration_gives_the_plain_error_rates(veilway, orl):
    def calibrate(*options):
        command = ["face", "calibrate", DATA / "orl-dlib.csv", "--dry-run", "--json", *options]
        return json.loads(veilway(*command).stdout)

    (people, embeddings), figures = orl, calibrate()
    faces, threshold = FaceReference(embeddings), figures["threshold"]
    first, second = np.triu_indices(len(people), 1)
    templates = np.array([faces.encode(row) for row in range(len(people))])[first]
    probes = np.array([[faces.encode(row), faces.ot_probe(row)] for row in range(len(people))])
    least_thresholds = {
        "": ((templates - probes[second, 0]) ** 2).sum(1) + 1,
        "ot_": 2 * (128**2 - (templates * probes[second, 1]).sum(1)),
    }
    same = people[first] == people[second]
    for protocol, least in least_thresholds.items():
        false_accepts, false_rejects = least[~same] <= threshold, least[same] > threshold
        assert figures[f"{protocol}false_accept_rate"] == pytest.approx(false_accepts.mean())
        assert figures[f"{protocol}false_reject_rate"] == pytest.approx(false_rejects.mean())
        assert false_accepts.mean() <= 0.001 and figures[f"{protocol}equal_error_rate"] <= 0.003
    assert any(np.mean(one[~same] <= threshold + 1) > 0.001 for one in least_thresholds.values())
    lax = calibrate("--false-accept-rate", "5%")
    assert figures["average_face_accept_rate"] < 0.002 < lax["average_face_accept_rate"]


@pytest.mark.parametrize(
    ("protocol", "templates"),
    [
        ("ot", 8),
        pytest.param("ot", 240, marks=pytest.mark.slow),
        pytest.param("jl-cf", 40, marks=pytest.mark.slow),
    ],
)
def test_decisions_equal_the_plain_ones(operator, orl, protocol, templates):
    """Each template meets its nearest stranger at the edge, and three faces at one threshold."""
    (people, embeddings), rng, outcomes = orl, np.random.default_rng(0), []
    faces, face = FaceReference(embeddings), operator.face(operator.client())
    rules = {"back_off_seconds": 0, "logins_per_device": 10_000}
    operator.call("PUT", "/face/policy", {"protocol": protocol, **rules})
    operator.calibrate(faces)
    vectors = np.array([faces.encode(row) for row in range(len(people))])
    for enrolled in rng.choice(len(people), templates, replace=False):
        face.enrol(embeddings[enrolled])
        own, others = (np.flatnonzero((people == people[enrolled]) == one) for one in (True, False))
        near = others[(vectors[others] @ vectors[enrolled]).argmax()]
        edge = faces.least_threshold(enrolled, near, protocol)
        usual = [(row, 18_500) for row in (near, rng.choice(own), rng.choice(others))]
        for probe, faces.threshold in [(near, edge - 1), (near, edge), *usual]:
            operator.calibrate(faces)
            outcomes.append(face.verify(embeddings[probe]).accepted)
            assert outcomes[-1] == faces.accepts(enrolled, probe, protocol)
    assert outcomes[1::5] == [True] * templates and not any(outcomes[::5])


def test_a_photograph_gives_one_embedding_however_it_is_saved(orl, photographs):
    image = photographs["s1", "1.pgm"]
    turned = Image.Exif()
    turned[0x0112] = 6
    large = image.resize((2760, 3360), Image.Resampling.BICUBIC).convert("RGB")
    deep = Image.fromarray(np.asarray(image).astype(np.uint16) * 257)
    for data in (
        saved(image, "PNG"),
        bytearray(saved(image.convert("RGBA"), "PNG")),
        saved(deep, "PNG"),
        saved(image.rotate(90, expand=True), "JPEG", exif=turned, quality=95),
        saved(image.convert("CMYK"), "JPEG", quality=95),
        saved(large, "JPEG"),
    ):
        assert np.linalg.norm(photos.embed(data) - orl[1][0]) < 0.25

    with pytest.raises(photos.NoFaceError):
        photos.embed(saved(image.rotate(90, expand=True), "PNG"))
    pair = Image.fromarray(np.hstack([image, photographs["s2", "1.pgm"]]))
    with pytest.raises(photos.SeveralFacesError, match="2 faces"):
        photos.embed(saved(pair, "PNG"))


def test_calibration_takes_a_folder_per_person(veilway, photographs):
    for person in ("s2", "s3", "s4"):
        Path("people", person).mkdir(parents=True)
        for number, suffix in enumerate([".JPG", ".png", ".jpeg"], 1):
            photographs[person, f"{number}.pgm"].save(f"people/{person}/{number}{suffix}")
    Path("people/s2/._1.JPG").write_text("a Mac's notes on the file")
    Image.new("L", (200, 200)).save("people/s2/wall.png")
    result = veilway("face", "calibrate", "people", "--json", "--plot", "roc.png")
    figures = json.loads(result.stdout)
    assert (figures["faces"], figures["people"], figures["equal_error_rate"]) == (9, 3, 0)
    assert "wall.png: no face" in result.stderr and "too few" in result.stderr
    assert "._1" not in result.stderr and Image.open("roc.png").format == "PNG"
