"""The kinds of job that workers know."""

from veilway_platform.session.steps import KINDS

from veilway_workers.face import Face
from veilway_workers.link import Link
from veilway_workers.locate import Locate
from veilway_workers.quote import Quote
from veilway_workers.session import Session
from veilway_workers.statistics import Statistics
from veilway_workers.work import Feature


def load_features() -> dict[str, Feature]:
    features: list[Feature] = [Link(), Locate(), Face(), Quote(), Statistics()]
    features += map(Session, KINDS)
    return {step.kind: feature for feature in features for step in feature.steps.values()}
