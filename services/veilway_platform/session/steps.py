"""The steps of each kind of session. The devices' own messages go through the relay."""

from veilway_platform.jobs import Step

KINDS = ("meet", "contacts", "match", "circuit")

PROVIDER = Step("match", "provider", 51_000, opens=True)
ANSWER = Step("match", "answer", 0, completes=True)
"""It takes the provider's answer, and has no route."""


def steps_of(kind: str) -> list[Step]:
    admission = [Step(kind, "open", 1_000, opens=True), Step(kind, "join", 1_000, completes=True)]
    dealing = [Step(kind, "deal", 1_000), Step(kind, "triples", 1_000)]
    return admission if kind == "match" else admission + dealing
