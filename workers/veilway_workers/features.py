"""The kinds of job that workers know."""

from veilway_platform.locate import steps as locate_steps

from veilway_workers.locate import Locate
from veilway_workers.work import Feature


def load_features() -> dict[str, Feature]:
    return {locate_steps.KIND: Locate()}
