"""Two devices in a session, a relay that misbehaves, and the applet in jCardSim."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import veilway

from infra.java import java, maven
from infra.tools import ROOT

APPLET = ROOT / "mobile-sdk/applet"


class Pair:
    """`host` and `guest` are options for each side's client."""

    def __init__(self, operator, host=(), guest=(), names=("host", "guest")):
        self.host = operator.client(names[0], **dict(host))
        self.guest = operator.client(names[1], **dict(guest))

    def outcomes(self, session, take_part, inputs, **guest_options):
        """Each side's result, or its error."""
        theirs = self.guest.invitation(session.link)
        vars(theirs).update({"allow_semi_honest": True, "wait": 20, **guest_options})
        session.wait = min(session.wait, 20)

        def attempt(own, given):
            try:
                return take_part(own, given)
            except veilway.VeilwayError as error:
                return error

        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(attempt, (session, theirs), inputs))

    def run(self, *arguments, **guest_options):
        ours, theirs = self.outcomes(*arguments, **guest_options)
        assert ours == theirs
        return ours


class Meddler(httpx.HTTPTransport):
    """`meddle` gets each request and its response, and gives the response to pass on."""

    def __init__(self, meddle):
        super().__init__()
        self._meddle = meddle

    def handle_request(self, request):
        response = super().handle_request(request)
        response.read()
        return self._meddle(request, response)


def meddled(operator, meddle):
    """Options for a client."""
    return {"http": operator.enter_context(httpx.Client(transport=Meddler(meddle), timeout=60))}


@contextmanager
def simulated_card():
    """A function from a command to the card's reply."""
    maven(APPLET / "pom.xml", "test-compile", "dependency:copy-dependencies")
    paths = ":".join(
        str(APPLET / "target" / one) for one in ("classes", "test-classes", "dependency/*")
    )
    command = [java(), "-cp", paths, "veilway.applet.SimulatedCard"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as card:

        def ask(apdu):
            print(apdu.hex(), file=card.stdin, flush=True)
            return bytes.fromhex(card.stdout.readline())

        yield ask
