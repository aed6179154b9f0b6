"""How a calendar was read, for its owner to check."""

from pathlib import Path

from veilway.calendars import Events

from veilway_cli.terminal import say, warn


def tell(path: Path, events: Events, *, quiet: bool) -> None:
    zones = f"All-day events are in {events.zone}"
    if events.floating_zone:
        zones += f", and floating ones in {events.floating_zone}"
    owner = f"The owner is {events.owner}" if events.owner else "With no owner, declined is busy"
    say(f"{path}: events around these days: {len(events):,}. {zones}. {owner}.", aside=quiet)
    if events.skipped:
        counts = ", ".join(f"{reason} ({count:,})" for reason, count in events.skipped.items())
        say(f"{path}: skipped: {counts}.", aside=quiet)
    for doubt, count in events.doubts.items():
        warn(f"{path}: {doubt} ({count:,})")


def as_json(events: Events) -> dict[str, object]:
    return {
        "events": len(events),
        "zone": str(events.zone),
        "floating_zone": events.floating_zone and str(events.floating_zone),
        "owner": events.owner,
        "skipped": events.skipped,
        "doubts": events.doubts,
    }
