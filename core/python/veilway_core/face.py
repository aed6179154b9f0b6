"""Face models, and the platform's side of `face`."""

from veilway_core._native import MAX_FACE_VALUES as MAX_VALUES
from veilway_core._native import MIN_FACE_VALUES as MIN_VALUES
from veilway_core._native import (
    Enrolment,
    StoredTemplate,
    answer_compare,
    answer_multiply,
    answer_probe,
    answer_release,
    answer_share,
    is_accepted,
    is_by_ot,
    randomisers,
    verdict,
)
from veilway_core._native import FaceModel as Model
from veilway_core._native import FaceRequest as Request
from veilway_core._native import FaceStep as Step

__all__ = [
    "MAX_VALUES",
    "MIN_VALUES",
    "Enrolment",
    "Model",
    "Request",
    "Step",
    "StoredTemplate",
    "answer_compare",
    "answer_multiply",
    "answer_probe",
    "answer_release",
    "answer_share",
    "is_accepted",
    "is_by_ot",
    "randomisers",
    "verdict",
]
