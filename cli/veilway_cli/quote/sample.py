"""A generated trip by train and bike, with a tariff for each."""

import json
from pathlib import Path

PRIVATE = "[co2]\ngrams_per_km = 18\n[[discounts]]\npercent = 10\n"

_RAIL = {
    "stops": "stop_id,stop_name,zone_id\ncentre,Centre,1\njunction,Junction,2\nairport,Airport,3\n",
    "fare_attributes": "fare_id,price,currency_type,transfers\nnear,2.80,EUR,\nfar,4.50,EUR,\n",
    "fare_rules": "fare_id,origin_id,destination_id\nnear,3,2\nnear,2,1\nfar,3,1\n",
}
_PLAN = {
    "plan_id": "e-bike",
    "name": "E-bike",
    "currency": "EUR",
    "price": 1,
    "is_taxable": False,
    "per_min_pricing": [{"start": 0, "interval": 1, "rate": 0.23}],
}
_LEGS = [
    {"tariff": "rail", "from": "airport", "to": "junction", "minutes": 14, "km": 13.2},
    {"tariff": "rail", "from": "junction", "to": "centre", "minutes": 9, "km": 6.5},
    {"tariff": "bikes.json", "plan": "e-bike", "minutes": 11.5, "km": 3.2},
]


def write(folder: Path) -> Path:
    (folder / "rail").mkdir()
    for name, content in _RAIL.items():
        (folder / f"rail/{name}.txt").write_text(content)
    (folder / "bikes.json").write_text(json.dumps({"data": {"plans": [_PLAN]}}))
    (trip := folder / "trip.json").write_text(json.dumps({"legs": _LEGS}))
    return trip
