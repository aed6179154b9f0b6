"""The steps of `face`. Each size limit is that of the longest embedding."""

from veilway_platform.jobs import Lane, Step

KIND = "face"

# Each of these spends a grant.
ENROL = Step(KIND, "enrol", 210_000, phase="preparation")
DELETE = Step(KIND, "delete", 1_000)
UNLOCK = Step(KIND, "unlock", 1_000)

# A login takes these, in this order.
PROBE = Step(KIND, "probe", 300_000, Lane.SLOW, opens=True, discreet=True)
RELEASE = Step(KIND, "release", 16_000)
FINISH = Step(KIND, "finish", 1_000, completes=True, discreet=True)

STEPS = (ENROL, DELETE, UNLOCK, PROBE, RELEASE, FINISH)
