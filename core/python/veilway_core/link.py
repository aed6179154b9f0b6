"""The platform's side of `link`."""

from veilway_core._native import LinkKeys as Keys
from veilway_core._native import LinkRequest as Request
from veilway_core._native import LinkStep as Step
from veilway_core._native import Transfer

__all__ = ["Keys", "Request", "Step", "Transfer"]
