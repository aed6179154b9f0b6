"""Fields that a tariff has and this node does not know. Any of them may restrict a cheap fare or
add a charge, so there is no price until the provider says that it does neither."""

import re
from collections.abc import Collection

from veilway_edge.fares import FareError, quoted

_DESCRIPTIVE = re.compile(
    r"(^|[_ ])(name|desc|description|note|comment|remark|label|text|title|url|uri|colou?r|icon"
    r"|image|logo|phone|email|lang|language|sort_order)s?$",
    re.IGNORECASE,
)


def is_descriptive(field: str) -> bool:
    return bool(_DESCRIPTIVE.search(field))


def refuse_unknown(fields: Collection[str], ignored: Collection[str]) -> None:
    """Each is named as `ignore_fields` lists it: its table, a dot, and its own name."""
    if (field := min({*fields} - {*ignored}, default=None)) is not None:
        raise FareError(
            "ambiguous",
            f"the tariff has an unknown field, which may change this fare. If it does not, "
            f"its provider can add {quoted(field)} to `ignore_fields`",
        )
