"""The files that a new node starts with."""

import json
from pathlib import Path

from veilway_files import InputError

from veilway_edge.config import read_config
from veilway_edge.keys import add_key

_TEMPLATE = """\
# Paths are relative to this file. The node reads it again when it changes.
{settings}

# metrics_port = 9464
# hook = "pricing.py:price"
# vehicle_types = "vehicle_types.json"

# What you are owed for invoices is recorded here. Keep it, and back it up.
# shares = "shares"

# [co2]
# grams_per_km = 20

# [[discounts]]
# percent = 10
# code = "SPRING"

# A discount on the whole price of a trip with these partners. A device that makes a malformed
# key can read the percentage, and the price before it.
# [bundle]
# percent = 5
# partners = ["rail"]

# [statistics]
# logs = ["trips/*.csv"]
# partners = ["each partner's signing key"]
"""


def create_node(config: Path, **settings: str | None) -> Path:
    """Writes the configuration file and, unless there is one, the key file, which it returns."""
    if config.exists():
        raise InputError(f"{config} already exists")
    if not (settings["tariff"] or settings["currency"]):
        raise InputError("give --tariff, or for a node that has none, --currency")
    if (tariff := settings["tariff"]) and "://" not in tariff and config.parent != Path():
        settings["tariff"] = str(Path(tariff).absolute())
    lines = (
        f"{name} = {json.dumps(value.strip(), ensure_ascii=False)}"
        for name, value in settings.items()
        if value
    )
    config.parent.mkdir(parents=True, exist_ok=True)
    config.touch(mode=0o600)
    config.write_text(_TEMPLATE.format(settings="\n".join(lines)), encoding="utf-8")
    try:
        keys = config.parent / read_config(config).key_file
    except InputError:
        config.unlink()
        raise
    if not keys.exists():
        add_key(keys)
    return keys
