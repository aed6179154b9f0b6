"""The platform's side of a session between two devices, and an edge node's side of `match`."""

from veilway_core._native import SessionRequest as Request
from veilway_core._native import SessionStep as Step
from veilway_core._native import admit, answer_deal, answer_match, corrections

__all__ = ["Request", "Step", "admit", "answer_deal", "answer_match", "corrections"]
