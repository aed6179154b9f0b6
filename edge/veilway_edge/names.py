"""What a plan's or a product's own words say about whether it is a pass."""

import re
from typing import NamedTuple

_SUBSCRIPTION = (
    r"pass|passes|passe|subscri\w+|member(s|ships?)?|membres?|miembros?|mitglied\w*|medlem\w*|socios?"
    r"|adh[ée](sion|rent)s?|(jahres|monats)?abo|\w*abb?onn?(ement|ament)\w*|abonn\w*|abonos?"
    r"|suscrip\w+"
)
_NO_SUBSCRIPTION = re.compile(
    rf"\b(no|non|not|without|sans|hors|ohne|kein|nicht|sin|senza|sem|zonder|uten|utan|uden)"
    rf"[- ]?(a |an )?({_SUBSCRIPTION})\b"
)
_PASS = re.compile(
    rf"\b({_SUBSCRIPTION}|unlimited|illimit\w+|flatrate|season(al)?|annual|yearly|monthly|weekly"
    r"|daily|mensu[ae]l\w*|ann?u[ae]l\w*|mensile|hebdo\w*"
    r"|(day|week|month|year)[- ]?(ticket|card|pass)"
    r"|\d+[- ]?(day|jour|tage|dag|week|month|mois)\w*|(24|48|72)[- ]?(h|hours?))\b"
    r"|(sesong|dagers|dags|måneds|års|tages|wochen|monats|jahres)(kort|karte|ticket|pass|tarif)"
)
_ONE_RIDE = re.compile(
    r"single|one.?way|per (ride|trip)|pay.as.you|\bflat\b|einzel|unitaire|enkel|sencillo"
)
_RECURRING_PRICE = re.compile(
    r"(/ ?|\b(per|a|par|pro|por|al|im) )(month|year|mois|an|monat|jahr|mes|año|mese|anno)\b"
)


class Hints(NamedTuple):
    of_pass: bool
    of_one_ride: bool


def hints(name: str) -> Hints:
    """A name may give both, as "Member single ride" does, or neither."""
    words, denials = _NO_SUBSCRIPTION.subn(" ", re.sub(r"[_\s]+", " ", name.lower()))
    return Hints(bool(_PASS.search(words)), bool(denials or _ONE_RIDE.search(words)))


def tells_of_recurring_price(description: str) -> bool:
    return bool(_RECURRING_PRICE.search(description.lower()))
