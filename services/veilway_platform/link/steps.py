"""The steps that set a link up."""

from veilway_platform.jobs import Step

KIND = "link"

OPEN = Step(KIND, "open", 1_000, opens=True)
SET_UP = Step(KIND, "set-up", 280_000, completes=True)

STEPS = (OPEN, SET_UP)
