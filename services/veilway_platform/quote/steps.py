"""The steps of `quote`."""

from veilway_platform.jobs import Step

KIND = "quote"

# A worker answers each of these with a plan.
PRICE = Step(KIND, "price", 1_510_000, opens=True)
KEY = Step(KIND, "key", 1_000, opens=True)
RATES = Step(KIND, "rates", 2_300, opens=True)
PLANNING = (PRICE, KEY, RATES)

# These take the providers' answers. They have no route, so only a gateway can send them.
SUM = Step(KIND, "sum", 0, completes=True)
BILL = Step(KIND, "bill", 0)
RECEIPT = Step(KIND, "receipt", 0, completes=True)
FORWARD = Step(KIND, "forward", 0)
FOLLOWING = (SUM, BILL, RECEIPT, FORWARD)

REPORT = Step(KIND, "report", 140_000, completes=True)

STEPS = (*PLANNING, REPORT, *FOLLOWING)
