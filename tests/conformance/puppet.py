"""The Python SDK's puppet. Its argument is `python` for `Client`, or `asyncio`."""

import asyncio
import inspect
import json
import sys
from dataclasses import fields, is_dataclass
from datetime import UTC, date, datetime, time
from decimal import Decimal

import veilway
from veilway.contacts import normalise


class AppError(Exception):
    """What an app's callback throws."""


def ask(what, about=None):
    print(json.dumps({"ask": what, "about": about}), flush=True)
    answer = json.loads(input())["answer"]
    if answer is None and what != "progress":
        raise AppError
    return answer


def events(given):
    def moment(seconds):
        return datetime.fromtimestamp(seconds, UTC)

    return [
        veilway.Event(moment(one["start"]), moment(one["end"]), one.get("place")) for one in given
    ]


def meeting_options(options):
    hours, area = tuple(map(time.fromisoformat, options["hours"])), options["area"]
    return options | {"hours": hours, "area": area and veilway.Area(**area)}


def text(value):
    """A label or a zone's property, as Kotlin and Swift have it."""
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def plain(value):
    """What JSON has no form for."""
    if isinstance(value, Exception):
        kind = type(value).__name__.removesuffix("Error")
        return {"kind": kind, "message": str(value), **vars(value)}
    if isinstance(value, veilway.Zone):
        properties = {name: text(one) for name, one in value.properties.items()}
        return {"name": value.name, "properties": properties}
    if isinstance(value, veilway.Fix | veilway.Floor | veilway.Plan):
        labels = {"floor": value.floor, "building": value.building}
        return vars(value) | {name: text(one) for name, one in labels.items() if one is not None}
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, datetime):
        return int(value.timestamp())
    return str(value) if isinstance(value, Decimal) else value.hex()


class Puppet:
    def __init__(self, kind):
        self.kind, self.device, self.session = kind, None, None
        self.tracker, self.recorder = None, None

    async def call(self, call, given):
        if call == "open":
            options = given.get("options", {})
            if "state_key" in options:
                options["state_key"] = options["state_key"] and bytes.fromhex(options["state_key"])
            self.device = self.kind(
                given["url"], token=lambda: ask("token"), state_dir=given["state_dir"], **options
            )
            return None
        client = self.device.within(given["within"]) if "within" in given else self.device
        if "without_post_quantum" in given:
            client = client.without_post_quantum()
        if "require_post_quantum" in given:
            client = client.require_post_quantum()
        result = self.start(client, call, given, given.get("options", {}))
        if inspect.isawaitable(result):
            result = await asyncio.wait_for(result, given.get("cancel_after"))
        if isinstance(result, veilway.Session | veilway.AsyncSession):
            self.session = result
            return {"link": result.link, **plain(result.terms)}
        return result

    def start(self, client, call, given, options):
        session = self.session
        match call:
            case "venues" | "providers":
                return getattr(client, call)()
            case "catalogue":
                return client.catalogue(given["provider"])
            case "traffic":
                return client.traffic._asdict()
            case "provoke_bug":
                device = getattr(client, "_inner", client)
                return device._driver.run(device._native.provoke_bug)
            case "locate":
                return client.venue(given["venue"], **options).locate(given["scan"])
            case "site" | "plans":
                return getattr(client.venue(given["venue"]), call)()
            case "track":
                self.tracker = client.venue(given["venue"], **options).track()
                return None
            case "update":
                return self.tracker.update(given["scan"], at=given.get("at"))
            case "recorder":
                self.recorder = veilway.Recorder()
                return None
            case "add" | "mark" | "end_walk" | "survey":
                arguments = {name: one for name, one in given.items() if name != "call"}
                return getattr(self.recorder, call)(**arguments)
            case "stock":
                return client.venue(given["venue"]).stock
            case "prepare":
                venue = client.venue(given["venue"])
                return venue.prepare(
                    given["fixes"], progress=lambda *at: ask("progress", at), **options
                )
            case (
                "enrol" | "verify" | "unlock" | "delete" | "attestation_request" | "enrol_attested"
            ):
                return self.on_face(client, call, given)
            case "pin_provider":
                return client.pin_provider(given["provider"], given["signing_key"])
            case "quote":
                return client.quote(given["legs"], **options)
            case "compare":
                return client.compare(given["itineraries"], **options)
            case "compare_each":
                return client.compare_each(given["itineraries"], **options)
            case "compare_otp":
                read = veilway.read_otp(given["response"], **given["tables"])
                return client.compare_each(read)
            case "invoice":
                bill = {name: given[name] for name in ("billing", "account", "reference")}
                return client.invoice(given["legs"], **bill, **options)
            case "report":
                return client.report(given["measure"], given["usage"], **options)
            case "match":
                return client.match(given["provider"], given["name"], given["vector"], **options)
            case "normalise":
                return normalise(given["entries"], given["region"])
            case "invite_meet":
                days = map(date.fromisoformat, (given["first_day"], given["last_day"]))
                chosen = options and meeting_options(options)
                return client.invite_meet(*days, zone=given["zone"], **chosen)
            case "invite_contacts":
                return client.invite_contacts(**options)
            case "invite_match":
                return client.invite_match(given["length"], **options)
            case "invite_circuit":
                return client.invite_circuit(given["circuit"], **options)
            case "invitation":
                return client.invitation(given["link"])
            case "choose":
                return self.choose(given)
            case "free_slots":
                return session.free_slots(events(given["events"]))
            case "nearest_meeting":
                return session.nearest_meeting(events(given["events"]), home=given["home"])
            case "common_numbers":
                return session.common_numbers(given["numbers"])
            case "product":
                return session.product(given["vector"])
            case "outputs":
                return session.outputs(given["circuit"], given["values"])
        raise LookupError(call)

    def on_face(self, client, call, given):
        grant = (lambda action: ask("grant", action)) if given.get("has_grant", True) else None
        model = {"model": given["model"]} if "model" in given else {}
        method = getattr(client.face(given["user"], grant=grant, **model), call)
        if "attestation" in given:
            return method(bytes.fromhex(given["attestation"]))
        nonce = {"nonce": given["nonce"]} if "nonce" in given else {}
        return method(given["embedding"], **nonce) if "embedding" in given else method()

    def choose(self, given):
        session = self.session
        session.wait = given.get("wait", session.wait)
        session.allow_semi_honest = given.get("allow_semi_honest", session.allow_semi_honest)
        session.trusted_cards = list(map(bytes.fromhex, given.get("trusted_cards", [])))
        if given.get("has_card"):
            session.card = lambda command: bytes.fromhex(ask("card", command.hex()))
        return {"wait": session.wait, "allow_semi_honest": session.allow_semi_honest}


async def main():
    puppet = Puppet(veilway.AsyncClient if sys.argv[1] == "asyncio" else veilway.Client)
    for line in sys.stdin:
        given = json.loads(line)
        try:
            outcome = {"result": await puppet.call(given["call"], given)}
        except (veilway.VeilwayError, AppError) as error:
            outcome = {"error": error}
        except TimeoutError:
            outcome = {"error": {"kind": "Cancelled"}}
        print(json.dumps(outcome, default=plain), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
