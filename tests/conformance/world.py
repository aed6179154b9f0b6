"""What a case's tenant is given, and what happens around its devices."""

import hashlib
from datetime import datetime
from zoneinfo import ZoneInfo

import jwt
import numpy as np
import veilway
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from infra.harness.edges import Edge, plans
from infra.harness.network import Fault, Network
from infra.harness.operator import bearer
from infra.reference.face import FaceReference
from infra.reference.locate import RandomVenue, Reference
from tests.conformance import site
from tests.support.card import PUBLIC_KEY, SELECT, simulated_card

AND = "12 36\n2 12 12\n1 12\n\n" + "".join(
    f"2 1 {at} {12 + at} {24 + at} AND\n" for at in range(12)
)
MONDAY_AT_8 = int(datetime(2026, 5, 4, 8, tzinfo=ZoneInfo("Europe/Vienna")).timestamp())

BIKES = """
[vectors]
cells = "cells.txt"
stops = "stops.txt"
[rates]
co2 = 3
[bundle]
percent = 10
partners = ["rail"]
[billing]
directory = "bills"
"""


class World:
    def __init__(self, operator):
        self.operator, self.url = operator, operator.deployment.url
        self._tokens, token = [], operator.token("host")
        self.values = {
            "token": token,
            "padded_token": f" {token}\n",
            "other_key": "07" * 32,
            "and_of_12_bits": AND,
            "its_sha256": hashlib.sha256(AND.encode()).hexdigest(),
            "quarter_hours_from_8_to_22_in_vienna": [MONDAY_AT_8 + 900 * at for at in range(56)],
        }

    def callbacks(self, device):
        return {
            "token": lambda _: self._tokens.pop(0) if self._tokens else self.operator.token(device),
            "grant": lambda action: self.operator.grant(action, "user", device),
            "card": lambda command: self._card(bytes.fromhex(command)).hex(),
        }

    # For `given`.

    def hall(self):
        self._venue("hall", RandomVenue())

    def mall(self):
        """Its layout has 42 KB."""
        self._venue("mall", RandomVenue(points=2_100))

    def campus(self):
        self._venue("campus", RandomVenue(points=1001, access_points=4000, heard=0.002))

    def tiled_hall(self):
        """Its scan's neighbours are too far apart for the noise to reorder."""
        dbm = np.array([[-50, -60, 100], [-50, 100, 100], [100, -50, 100], [100, 100, -50]], float)
        places = np.array([[0, 0, 1], [3, 0, 1], [0, 6, 1], [9, 9, 2]], float)
        hall = Reference(["a", "b", "c"], dbm, places, k=1)
        self.operator.put_tiled_venue("hall", hall)
        fix = {"x": 9, "y": 9, "floor": "2", "building": None, "stocked": False}
        scan, neighbours = hall.scan(dbm[3]), list(hall.neighbours(dbm[3]))
        self.values |= {"scan": scan, "fix": fix | {"neighbours": neighbours}}
        self.values["scan_downstairs"] = hall.scan(dbm[2])

    def site(self):
        """For the tiled hall. With one neighbour, a fix's accuracy is the radius's base."""
        self.operator.put_site("hall", site.floors())
        version = self.operator.call("GET", "/venues/hall")["version"]
        radius = {"base": site.ACCURACY, "slope": 1, "weak": []}
        self.operator.call("PUT", "/venues/hall/survey", {"version": version, "radius": radius})
        upstairs, downstairs = site.fix(9, 9, "2"), site.fix(0, 6, "1")
        plan = {"floor": "2", "building": None, "bounds": site.PLAN_BOUNDS}
        self.values |= {
            "plans": [plan | {"media_type": "image/png", "picture": site.picture().hex()}],
            "upstairs": upstairs | {"entered": [], "left": []},
            "arriving_upstairs": upstairs | {"entered": upstairs["zones"], "left": []},
            "going_downstairs": downstairs
            | {"entered": downstairs["zones"], "left": upstairs["zones"]},
        }

    def faces(self):
        # Kotlin's and Swift's embeddings have single precision.
        faces = FaceReference(FaceReference.random().embeddings.astype(np.float32).astype(float))
        assert faces.accepts(0, 1) and faces.accepts(9, 9) and not faces.accepts(0, 9)
        self.operator.calibrate(faces)
        rows = {"enrolled": 0, "owner": 1, "stranger": 9}
        self.values |= {name: faces.embeddings[row].tolist() for name, row in rows.items()}

    def providers(self):
        vectors = {"cells_txt": "200\n2\n3", "stops_txt": "1\n0\n1"}
        for edge in (
            Edge(self.operator, "bikes", BIKES, plans_json=plans(ride=1), **vectors),
            Edge(self.operator, "rail", plans_json=plans(ride=2.38)),
        ):
            self.values[f"{edge.name}_key"] = edge.in_thread().published()["signing_key"]

    def old_provider(self):
        """The ferry, as a node of release 1 publishes it."""
        keys = {"encryption_key": "09" + "00" * 31, "signing_key": "00" * 32}
        profile = {**keys, "currency": "USD", "digits": 2, "catalogue": {}}
        token = Edge(self.operator, "ferry").token
        self.operator.call("PUT", "/edge/profile", profile, bearer(token))

    def card(self):
        self._card = self.operator.enter_context(simulated_card())
        self._card(SELECT)
        self.values["card_key"] = self._card(PUBLIC_KEY)[:-2].hex()

    def network(self):
        self._network = self.operator.enter_context(Network(self.url))
        self.url = self._network.url

    def _venue(self, name, venue):
        self.operator.put_venue(name, venue)
        dbm = venue.listen()
        scan, neighbours = venue.scan(dbm), list(venue.neighbours(dbm))
        x, y = venue.places[neighbours, :2].mean(axis=0)
        floors = [f"{floor:g}" for floor in venue.places[neighbours, 2]]
        floor = next((one for one in floors if floors.count(one) > 1), floors[0])
        fix = {"x": x, "y": y, "floor": floor, "building": None, "neighbours": neighbours}
        self.values |= {
            "scan": scan,
            "respelled_scan": {key.upper().replace(":", "-"): scan[key] for key in scan},
            "fix": fix | {"stocked": False},
            "stocked_fix": fix | {"stocked": True},
        }

    # For `do`.

    def manage(self, method, path, body=None):
        return self.operator.call(method, path, body)

    def give_tokens(self, tokens):
        """The app's backend gives these next. For a null, the app's callback throws."""
        self._tokens = tokens

    def read_assertion(self, assertion):
        return jwt.decode(assertion, options={"verify_signature": False})

    def attest(self, request, embedding):
        key = Ed25519PrivateKey.generate()
        policy = {"attestation_key": key.public_key().public_bytes_raw().hex()}
        self.operator.call("PUT", "/face/policy", policy)
        attestation = veilway.attest_face(
            bytes.fromhex(request), embedding, user="user", signing_key=key.private_bytes_raw()
        )
        return attestation.hex()

    def alter_secret(self, link):
        return link[:-20] + ("B" if link[-20] == "A" else "A") + link[-19:]

    def spoil(self, **fault):
        self._network.fault = Fault(**fault)

    def slow_down(self, bits_per_second):
        self._network.bits_per_second = bits_per_second

    def disconnect(self):
        self._network.set_online(False)

    def mend(self):
        self._network.fault = None
        self._network.set_online(True)

    def bytes_to_links(self):
        """What the platform has taken in to set links up, in KB."""
        usage = self.operator.call("GET", "/usage?from=2000-01-01")
        return sum(one["bytes_in"] for one in usage if one["kind"] == "link") // 1_000

    def count_requests(self, path):
        return sum(asked.endswith(path) for _, asked in self._network.requests)
