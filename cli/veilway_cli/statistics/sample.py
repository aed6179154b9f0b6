"""Generated trip logs."""

from datetime import datetime, timedelta
from pathlib import Path

import numpy as np


def write(folder: Path) -> list[Path]:
    """A week of three fleets in one town, with a morning and an evening peak."""
    rng = np.random.default_rng(0)
    for fleet in range(3):
        lines = ["started_at,duration,start_lat,start_lng"]
        for _ in range(1_500):
            hours = 24 * rng.integers(7) + rng.normal(rng.choice([8, 13, 17.5]), 1.6)
            start = datetime(2026, 5, 4) + timedelta(seconds=int(3600 * hours))
            north, east = rng.normal([48.2 + 0.005 * fleet, 16.37 - 0.008 * fleet], [0.006, 0.009])
            lines.append(f"{start},{int(rng.gamma(3, 240))},{north:.5f},{east:.5f}")
        (folder / f"fleet-{fleet}.csv").write_text("\n".join(lines))
    return sorted(folder.iterdir())
