"""A provider's edge node. A pricing hook needs only the three names here."""

from veilway_edge.fares import Fare, FareError, Leg

__all__ = ["Fare", "FareError", "Leg"]
