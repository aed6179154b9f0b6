"""The steps of `locate`. Each size limit is that of the largest map."""

from veilway_platform.jobs import Lane, Step

KIND = "locate"

STEPS = (
    Step(KIND, "open", 1_000, opens=True),
    Step(KIND, "shares", 550_000),
    Step(KIND, "release", 2_000_000, completes=True),
    Step(KIND, "batch", 6_200_000, Lane.PREPARE, phase="preparation", opens=True),
    Step(KIND, "slot", 1_000, phase="preparation"),
    Step(KIND, "circuit", 2_000_000, phase="preparation"),
)
