"""Small tariffs, and pricing legs on them."""

import json
import zipfile
from pathlib import Path

import msgspec
from veilway_edge import FareError, Leg
from veilway_edge.fares import Passes
from veilway_edge.source import Source


def fare(tariff, *legs, ignored=()):
    """The price as text, or the refusal's code."""
    try:
        return f"{tariff.price(msgspec.convert(legs, list[Leg]), ignored).amount:.2f}"
    except FareError as error:
        return error.code


def read(path, **passes):
    return Source(str(path), Path()).read(Passes(**passes), None)


def gbfs(path, **plan):
    plan = {
        "plan_id": "p",
        "name": "Ride",
        "currency": "USD",
        "price": "1.00",
        "is_taxable": 0,
        **plan,
    }
    (path / "plans.json").write_text(json.dumps({"data": {"plans": [plan]}}), encoding="utf-8-sig")
    return path / "plans.json"


NETWORK = {
    "agency": "agency_timezone\nEurope/Vienna",
    "stops": "stop_id,stop_name,zone_id,parent_station\nA,A | North,1,\nA1,A | 1,,A\nSUM,B | Top,2,\nC,C | East,3,\nD,D | West,3,",
    "routes": "route_id,network_id\nbus,city\nexpress,fast",
    "trips": "trip_id,route_id\nt1,bus\nt2,express",
    "stop_times": "trip_id,stop_id,stop_sequence\nt1,A1,1\nt1,SUM,2\nt2,C,9\nt2,A1,1\nt1,C,3\nt1,D,4",
}
V1 = {
    "fare_attributes": "fare_id,price,currency_type,transfers,transfer_duration\nnear,2.00,EUR,0,\nall,3.50,EUR,1,3600\nfast,9.00,EUR,0,",
    "fare_rules": "fare_id,route_id,origin_id,destination_id,contains_id\nnear,bus,1,2,\nnear,bus,2,3,\nall,bus,,,1\nall,bus,,,2\nall,bus,,,3\nfast,express,,,",
}
V2 = {
    "stop_areas": "area_id,stop_id\nin,A\nin,SUM\nout,C\nfar,D",
    "calendar": "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\nweek,1,1,1,1,1,0,0,20260101,20260823",
    "calendar_dates": "service_id,date,exception_type\nweek,20260501,2",
    "timeframes": "timeframe_group_id,start_time,end_time,service_id\npeak,07:00:00,09:00:00,week",
    "rider_categories": "rider_category_id,is_default_fare_category\nadult,1\nchild,0",
    "fare_media": "fare_media_id\ncash\ncard",
    "fare_products": "fare_product_id,fare_product_name,rider_category_id,fare_media_id,amount,currency\n"
    "one,Single,adult,,2.00,EUR\none,Single,child,,1.00,EUR\npeak,Peak,,,3.00,EUR\nday,Day pass,,,1.50,EUR\n"
    "fast,Fast,,cash,9.00,EUR\nfast,Fast,,card,8.00,EUR\nchange,Change,,,0.25,EUR",
    "fare_leg_rules": "leg_group_id,network_id,from_area_id,to_area_id,from_timeframe_group_id,fare_product_id,rule_priority\n"
    "local,city,in,,,one,\nlocal,city,in,,,day,\nlocal,city,in,,peak,peak,1\nfast,fast,,,,fast,\n,city,out,far,,day,\n,city,far,,peak,peak,",
    "fare_transfer_rules": "from_leg_group_id,to_leg_group_id,transfer_count,duration_limit,duration_limit_type,fare_transfer_type,fare_product_id\n"
    "local,local,1,3600,1,0,change\nlocal,fast,,,,1,change\nfast,local,,,,2,peak",
}
SAVED = {
    "as published": lambda text: text,
    "by Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n\r\n",
    "by a continental spreadsheet": lambda text: text.replace(",", ";").replace(".", ","),
    "under a title": lambda text: (
        "Export\n\n" + text.partition("\n")[0].upper() + "\n" + text.partition("\n")[2]
    ),
}


def gtfs(path, files, save=SAVED["as published"]):
    with zipfile.ZipFile(path / "feed.zip", "w") as feed:
        for name, text in (NETWORK | files).items():
            feed.writestr(f"feed/{name}.txt", save(text))
    return read(path / "feed.zip")


def ride(start, end, at=None, route="bus", **others):
    depart = at and (at if len(at) > 5 else f"2026-05-04T{at}")
    return {"from": start, "to": end, "route": route, "depart": depart, **others}
