"""A device of release 1 still finds the numbers that it found, short codes apart."""

from concurrent.futures import ThreadPoolExecutor

import phonenumbers
import pytest
from phonenumbers import PhoneNumberFormat
from veilway.contacts import normalise

from infra.harness.operator import Operator
from tests.release.releases import OLD

READ = "__import__('veilway.contacts').contacts.normalise(entries, region).numbers"
SHORT_CODES = {"+493311", "+49116117"}
BOOKS = {
    "DE": [
        *("3311", "116117", "491715550101", "49 0171 5550102", "0171 5550103", "436605550101"),
        *("030 23125001 Oma", "030 23125002 / 03", "23125004", "030 23125005, 030 23125006"),
    ],
    "AR": ["+54 9 11 5555 0101", "+54 11 5555 0101", "011 15 5555 0102", "011 5555 0103"],
    "MX": ["55 5555 0101", "+52 1 55 5555 0102"],
    "US": ["555 555 1111", "1-800-FLOWERS", "tel:253-0000;phone-context=+1-650", "2025550101,,1"],
}


@pytest.fixture
def operator(embedded):
    with Operator(embedded) as tenant:
        yield tenant


def run(host, old, ours, theirs, **terms):
    session = host.invite_contacts(**terms)
    with ThreadPoolExecutor(1) as pool:
        hosted = pool.submit(session.common_numbers, ours)
        found = old("client.invitation(link).common_numbers(own)", link=session.link, own=theirs)
        return hosted.result(), found


@pytest.mark.parametrize("by_circuit", [False, True])
def test_an_old_device_finds_what_it_found_in_the_same_entries(operator, by_circuit):
    host, old = operator.client("host"), OLD.app(operator, "guest")
    ours = [one for region, book in BOOKS.items() for one in normalise(book, region).numbers]
    theirs = {one for at, book in BOOKS.items() for one in old(READ, entries=book, region=at)}
    assert {*SHORT_CODES, "+49491715550101", "+541155550101"} <= theirs
    hosted, found = run(host, old, ours, list(theirs), limit=64, by_circuit=by_circuit)
    assert set(found) == theirs - SHORT_CODES
    # Release 1 could not read these.
    assert set(ours) - set(hosted) == {
        *("+491715550102", "+436605550101", "+493023125001", "+493023125006", "+525555550102")
    }


def test_that_holds_for_every_regions_kinds_of_number_in_each_spelling(operator):
    host, old = operator.client("host"), OLD.app(operator, "guest")
    ours, theirs = set(), set()
    for region in phonenumbers.SUPPORTED_REGIONS:
        for kind in phonenumbers.supported_types_for_region(region):
            number = phonenumbers.example_number_for_type(region, kind)
            # With six digits or fewer, a service's number passes for a short code.
            if number and number.national_number >= 10**6:
                national = phonenumbers.format_number(number, PhoneNumberFormat.NATIONAL)
                e164 = phonenumbers.format_number(number, PhoneNumberFormat.E164)
                # The releases' tables differ on how long a number in New Zealand may be.
                entries = [national, e164, e164[1:], *[f"{national} Oma"] * (region != "NZ")]
                ours.update(normalise(entries, region).numbers)
                theirs.update(old(READ, entries=entries, region=region))
    _, found = run(host, old, list(ours), list(theirs))
    assert len(theirs) > 1_000 and set(found) == theirs


def test_a_book_that_fills_the_limit_is_still_taken(operator):
    book = [f"+549115555010{digit}" for digit in range(4)]
    host, old = operator.client("host"), OLD.app(operator, "guest")
    assert run(host, old, book, book, limit=4) == (book, book)
