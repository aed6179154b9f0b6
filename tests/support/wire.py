"""Where a request's fields are, and ways to alter them."""

from infra.harness.tapped import TappedDevice

# A request is a version byte, the map's version, the step's number and then its fields.
STEP, FIELDS = 17, 18
ENTRY = slice(FIELDS, FIELDS + 16)

# A query ends with its link, its number, and its OT request. These hold for 19 to 36 rows.
NUMBER = -(1 + 2 + 6_208)
LINK = slice(NUMBER - 16, NUMBER)


def flip(body, position):
    changed = bytearray(body)
    changed[position] ^= 1
    return bytes(changed)


def splice(body, start, replacement):
    return body[:start] + replacement + body[start + len(replacement) :]


class TappedFace(TappedDevice):
    def __init__(self, operator, name="phone", user="user"):
        super().__init__(operator, name=name, path="/v1/face")
        self.face = self._subject = operator.face(self.client, user, name)
