"""Face models, and the platform's side of `face`."""

from veilway_core._native import MAX_FACE_VALUES as MAX_VALUES
from veilway_core._native import MIN_FACE_VALUES as MIN_VALUES
from veilway_core._native import (
    Enrolment,
    answer_probe,
    answer_release,
    is_accepted,
    randomisers,
    verdict,
)
from veilway_core._native import FaceHeader as Header
from veilway_core._native import FaceModel as Model

__all__ = [
    "MAX_VALUES",
    "MIN_VALUES",
    "Enrolment",
    "Header",
    "Model",
    "answer_probe",
    "answer_release",
    "is_accepted",
    "randomisers",
    "verdict",
]
