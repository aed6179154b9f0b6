"""The steps of `face`. Each size limit is that of the longest embedding."""

from veilway_platform.jobs import Lane, Step

KIND = "face"

STEPS = (
    Step(KIND, "enrol", 210_000, phase="preparation"),
    Step(KIND, "delete", 1_000),
    Step(KIND, "unlock", 1_000),
    Step(KIND, "probe", 300_000, Lane.SLOW, opens=True, discreet=True),
    Step(KIND, "release", 16_000),
    Step(KIND, "finish", 1_000, completes=True, discreet=True),
)
