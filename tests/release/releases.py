"""The two releases' programs, and what a tenant's apps and nodes do with them."""

import pickle
import subprocess
import sys
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from infra.harness.edges import Edge, plans
from infra.reference.face import FaceReference
from infra.reference.locate import RandomVenue
from infra.tools import ROOT

FACES = FaceReference.random()
LEGS = [
    {"provider": "bikes", "plan": "ride", "minutes": 10},
    {"provider": "rail", "plan": "ride", "minutes": 20},
]
TOTAL = Decimal("3.30")
_SETTINGS = """
[rates]
co2 = 5
[bundle]
percent = 10
partners = ["bikes"]
[billing]
directory = "invoices"
[vectors]
cells = "cells.txt"
"""


@dataclass(frozen=True)
class Release:
    python: Path

    @property
    def program(self):
        return [str(self.python), "-I", "-m", "veilway_cli"]

    def node(self, operator, name, price):
        files = {"plans_json": plans(ride=price), "cells_txt": "1\n2\n3"}
        return Edge(operator, name, _SETTINGS, **files).in_process(self.program)

    def app(self, operator, device="phone"):
        """A function that evaluates an expression on `client`, and gives its value or its error."""
        state = operator.deployment.directory / f"devices/{operator.name}/{device}"
        arguments = [operator.deployment.url, operator.token(device), state]
        command = [self.python, "-I", Path(__file__).with_name("app.py"), *arguments]
        app = operator.enter_context(
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        )

        def evaluate(expression, **values):
            pickle.dump((expression, values), app.stdin)
            app.stdin.flush()
            return pickle.load(app.stdout)

        return evaluate


OLD = Release(ROOT / ".tools/release-1/bin/python")
NEW = Release(Path(sys.executable))


def set_up(operator):
    operator.put_venue("hall", hall := RandomVenue())
    operator.calibrate(FACES)
    return hall


def locate(app, hall):
    """Whether a fix, which is checked, came from stock."""
    dbm = hall.listen()
    scan = {name: float(value) for name, value in hall.scan(dbm).items()}
    hall.check(fix := app("client.venue('hall').locate(scan)", scan=scan), dbm)
    return fix.stocked


def prepare(app):
    assert app("client.venue('hall').prepare(1, batch=2)") == 1


def enrol(app, operator):
    values = {"face": FACES.embeddings[0].tolist(), "grant": operator.grant("enrol")}
    assert app("client.face('user', grant=lambda _: grant).enrol(face)", **values) is None


def log_in(app):
    for row in (9, 1):
        login = app("client.face('user').verify(face)", face=FACES.embeddings[row].tolist())
        assert login.accepted == FACES.accepts(0, row) == (row == 1)


def invoice(app, legs=LEGS):
    return app("client.invoice(legs, billing='rail', account='c', reference='trip')", legs=legs)


def travel(app, operator):
    """Every call that asks providers."""
    for scheme in ("ckks", "bfv", "bgv"):
        for flow in ("platform", "providers"):
            for bundle, total in [(None, TOTAL), ("rail", Decimal("2.97"))]:
                options = {"scheme": scheme, "flow": flow, "bundle": bundle}
                quote = app("client.quote(legs, **options)", legs=LEGS, options=options)
                assert (quote.total, quote.seconds) == (total, 1_800)
    refusal = app("client.quote(legs)", legs=[{**LEGS[0], "plan": "none"}])
    assert (refusal.provider, refusal.code) == ("bikes", "unknown-plan")
    assert invoice(app).total == invoice(app).total == TOTAL
    assert app("client.report('co2', {'bikes': 2, 'rail': 1})") is None
    (reports,) = operator.call("GET", "/reports")
    assert reports["total"] == 15 * reports["reports"]
    assert app("client.match('bikes', 'cells', [3, 2, 1], largest=255)") == 10
