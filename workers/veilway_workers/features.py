"""The kinds of job that workers know."""

from veilway_platform.face import steps as face_steps
from veilway_platform.locate import steps as locate_steps

from veilway_workers.face import Face
from veilway_workers.locate import Locate
from veilway_workers.work import Feature


def load_features() -> dict[str, Feature]:
    return {locate_steps.KIND: Locate(), face_steps.KIND: Face()}
