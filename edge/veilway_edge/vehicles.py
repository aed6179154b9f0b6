"""GBFS `vehicle_types`, and the plan that each type is ridden on."""

import json
from collections.abc import Mapping

import msgspec
from veilway_files import InputError

from veilway_edge.fares import FareError, quoted


class VehicleType(msgspec.Struct):
    vehicle_type_id: str | int
    form_factor: str
    propulsion_type: str
    default_pricing_plan_id: str | int | None = None
    pricing_plan_ids: list[str | int] | None = None

    @property
    def plan(self) -> str | None:
        """Its default, or else the only one that it lists."""
        listed = self.pricing_plan_ids or []
        only = listed[0] if len(listed) == 1 else None
        plan = only if self.default_pricing_plan_id is None else self.default_pricing_plan_id
        return None if plan is None else str(plan)

    def is_of(self, kind: str) -> bool:
        """`scooter` covers `scooter_standing` and `scooter_seated`, which later versions have."""
        form, _, propulsion = kind.lower().partition("/")
        is_of_form = f"{self.form_factor.lower()}_".startswith(f"{form}_")
        return is_of_form and propulsion in ("*", self.propulsion_type.lower())


class _Types(msgspec.Struct):
    vehicle_types: list[VehicleType]


class _Feed(msgspec.Struct):
    data: _Types


class VehicleTypes:
    def __init__(self, types: list[VehicleType], chosen: Mapping[str, str]) -> None:
        """`chosen` has plans by type. They go before the file's, which GBFS 2.2 does not give."""
        self._types = types
        self.plans = {str(one.vehicle_type_id): one.plan for one in self._types} | dict(chosen)

    def plan_of(self, wanted: str) -> str:
        """For a type's id, or for `form_factor/propulsion_type`, where the second may be `*`."""
        of_kind = (str(one.vehicle_type_id) for one in self._types if one.is_of(wanted))
        plans = {self.plans[name] for name in ([wanted] if wanted in self.plans else of_kind)}
        if not plans:
            raise FareError("unknown-vehicle-type", f"there is no vehicle type {quoted(wanted)}")
        if len(plans) > 1:
            raise FareError(
                "ambiguous", f"vehicles of type {quoted(wanted)} have different plans: give `plan`"
            )
        if (plan := plans.pop()) is None:
            raise FareError("no-rule", f"vehicle type {quoted(wanted)} has no plan: give `plan`")
        return plan


def read_types(content: str | bytes, source: str) -> list[VehicleType]:
    try:
        types = msgspec.convert(json.loads(content), _Feed).data.vehicle_types
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(f"{source} is no GBFS vehicle_types file: {error}") from None
    if len({str(one.vehicle_type_id) for one in types}) != len(types):
        raise InputError(f"{source} has two types with one vehicle_type_id")
    return types
