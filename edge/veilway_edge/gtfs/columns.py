"""The columns of fare tables that pricing either follows or can safely pass over."""

from collections.abc import Iterator, Mapping

from veilway_edge.unknown import is_descriptive

# Columns that only describe, such as names, need no entry.
_COLUMNS = {
    "fare_attributes": (
        "fare_id price currency_type payment_method transfers agency_id transfer_duration"
    ),
    "fare_rules": "fare_id route_id origin_id destination_id contains_id",
    "fare_products": "fare_product_id rider_category_id fare_media_id amount currency",
    "fare_media": "fare_media_id fare_media_type",
    "rider_categories": "rider_category_id is_default_fare_category min_age max_age",
    "fare_leg_rules": (
        "leg_group_id network_id from_area_id to_area_id from_timeframe_group_id "
        "to_timeframe_group_id fare_product_id rule_priority transfer_only"
    ),
    "fare_leg_join_rules": "from_network_id to_network_id from_stop_id to_stop_id",
    "fare_transfer_rules": (
        "from_leg_group_id to_leg_group_id transfer_count duration_limit duration_limit_type "
        "fare_transfer_type fare_product_id filter_fare_product_id fare_media_behavior "
        "fare_product_behavior"
    ),
    "timeframes": "timeframe_group_id start_time end_time service_id",
    "areas": "area_id",
    "stop_areas": "area_id stop_id",
    "networks": "network_id",
    "route_networks": "network_id route_id",
}
FARE_TABLES = {table: set(columns.split()) for table, columns in _COLUMNS.items()}

# A name in place of one of these ids says for whom or where a row holds.
_RESTRICTING = {
    f"{thing}_{name}": f"{thing}_id"
    for thing in (
        *("rider_category", "fare_media", "agency", "route", "network"),
        *("origin", "destination", "from_area", "to_area"),
    )
    for name in ("name", "short_name", "long_name")
}


def unknown_columns(table: str, row: Mapping[str, str]) -> Iterator[str]:
    """Those that have a value in this row of a fare table, and may bear on a price."""
    known = FARE_TABLES[table]
    for column in row.keys() - known:
        if not row[column]:
            continue
        if id_column := _RESTRICTING.get(column):
            is_harmless = id_column in known and bool(row.get(id_column))
        else:
            is_harmless = is_descriptive(column)
        if not is_harmless:
            yield f"{table}.{column}"
