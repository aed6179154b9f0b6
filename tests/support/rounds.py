"""A small trip log, and a round of statistics over it."""

from infra.stack.process import wait_until

SETTINGS = 'currency = "USD"\n[statistics]\nlogs = ["trips.csv"]\npartners = ["*"]\n'
LOG = """started_at,ended_at,start_lat,start_lng
2026-05-04 08:10:00,2026-05-04 08:20:00,48.201,16.301
2026-05-04 21:30:00Z,2026-05-04 21:35:00Z,48.201,16.301
2026-05-05 08:00:00,2026-05-05 08:01:00,48.209,16.301
2026-05-05 09:00:00,2026-05-05 09:00:01,,
2026-05-06 00:00:00,2026-05-06 00:30:00,48.201,16.301
"""
GRID = {"south": 48.2, "west": 16.3, "north": 48.21, "east": 16.305, "cell_metres": 600}
TERMS = {"first_day": "2026-05-04", "last_day": "2026-05-05", "zone": "Europe/Vienna", "grid": GRID}


def run_round(operator, providers, **changes):
    path = (
        "/statistics/"
        + operator.call("POST", "/statistics", {**TERMS, "providers": providers, **changes})["id"]
    )
    wait_until(lambda: operator.call("GET", path)["state"] != "running", "the round to end")
    return operator.call("GET", path)
