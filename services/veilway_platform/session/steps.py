"""The steps of each kind of session. The devices' own messages go through the relay."""

from veilway_platform.jobs import Step

KINDS = ("meet", "contacts", "match", "circuit")

PROVIDER = Step("match", "provider", 51_000, opens=True)
ANSWER = Step("match", "answer", 0, completes=True)
"""It takes the provider's answer, and has no route."""


class SessionSteps:
    """Each kind of session has the same steps under its own name, so that it is metered apart."""

    def __init__(self, kind: str) -> None:
        self.open = Step(kind, "open", 1_000, opens=True)
        self.join = Step(kind, "join", 2_000, completes=True)
        self.deal = Step(kind, "deal", 2_000)
        self.triples = Step(kind, "triples", 1_000)
        # A scalar product needs no triples.
        dealing = [] if kind == "match" else [self.deal, self.triples]
        self.all = [self.open, self.join, *dealing]
