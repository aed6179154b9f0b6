"""Telephone numbers as people write them."""

import phonenumbers
import pytest
from phonenumbers import PhoneMetadata, PhoneNumberFormat, PhoneNumberType
from veilway.contacts import normalise

ANN, BOB = "+12025550101", "+12025550102"


@pytest.mark.parametrize(
    ("region", "entry", "numbers"),
    [
        ("DE", "491715550101", ["+491715550101"]),
        ("DE", "49 171 5550101 (Handy)", ["+491715550101"]),
        ("DE", "0491 5550101", ["+494915550101"]),
        ("US", "442079460000", ["+442079460000"]),
        ("US", "555 555 1111", ["+15555551111"]),
        ("AT", "01 4000", ["+4314000"]),
        ("FO", "201234", ["+298201234"]),
        ("AR", "011 15 5555 0101", ["+5491155550101"]),
        ("US", "+54 9 11 15 5555 0101", ["+5491155550101"]),
        ("AR", "011 4555 0101", ["+541145550101"]),
        ("US", "+52 1 55 5555 0101", ["+525555550101"]),
        ("MX", "045 55 5555 0101", ["+525555550101"]),
        ("MX", "01 55 5555 0101", ["+525555550101"]),
        ("US", "+1 202 555 0101, +1 202 555 0102", [ANN, BOB]),
        ("US", r"2025550101\;2025550102", [ANN, BOB]),
        ("US", "202 555 0101 / 202 555 0102", [ANN, BOB]),
        ("US", "202 555 0101 202 555 0102", [ANN, BOB]),
        ("US", "Home: 202 555 0101 or 202 555 0102", [ANN, BOB]),
        ("DE", "089/5550101 / 0171/5550101", ["+491715550101", "+49895550101"]),
        ("US", "202 555 0101,,2025550102", [ANN]),
        ("US", "202 555 0101,2025550102#", [ANN]),
        ("US", "202 555 0101 ext. 12", [ANN]),
        ("DE", "030 23125001 privat", ["+493023125001"]),
        ("DE", "+43 660 5550101 (Mama)", ["+436605550101"]),
        ("US", "1-800-FLOWERS", ["+18003569377"]),
        ("US", "1 800 FLOWERS", ["+18003569377"]),
        ("US", "202 555 TAXI", ["+12025558294"]),
        ("GB", "tel:555-0101;phone-context=+1-202", [ANN]),
        ("GB", "TEL:555-0101;ext=1;Phone-Context=%2B1-202", [ANN]),
        ("GB", "tel:+1-202-555-0101;phone-context=+44", [ANN]),
        ("US", "tel:202-555-0101;phone-context=example.com", [ANN]),
        # Either reading is a full number, and release 1 has the second.
        ("DE", "436605550101", ["+436605550101", "+49436605550101"]),
        ("DE", "0800 5550 TAXI", ["+498005550", "+4980055508294"]),
    ],
)
def test_an_entry_gives_its_numbers(region, entry, numbers):
    assert vars(normalise([entry], region)) == {"numbers": numbers, "skipped": []}


def test_a_book_has_an_argentine_number_once():
    spellings = ["+54 11 5555 0101", "+54 9 11 5555 0101", "011 15 5555 0101"]
    assert normalise(spellings, "AR").numbers == ["+5491155550101"]


def test_a_second_number_that_is_not_full_is_reported():
    book = normalise(["202 555 0101, 555 0102", "202 555 0101 or 555 0103"], "US")
    assert vars(book) == {"numbers": [ANN], "skipped": ["555 0102", "555 0103"]}


@pytest.mark.parametrize(
    ("region", "codes"),
    [
        ("DE", ["3311", "5500", "22222", "11833", "116117", "+49 3311", "+49 116117", "030 115"]),
        ("DE", ["*100#", "*100*1234567#", "3311 Mailbox", "3311, 5500", "sip:1234567@example.de"]),
        ("AT", ["1450", "118811", "+43 116123"]),
        ("LU", ["12345", "64242", "116111"]),
        ("IT", ["404040", "4880880", "1149123"]),
        ("GB", ["121 Mailbox", "Mailbox 121"]),
        ("US", ["611 Verizon", "*86"]),
        ("AU", ["19123456"]),
        ("IN", ["56161234"]),
    ],
)
def test_a_short_code_is_no_number(region, codes):
    assert vars(normalise(codes, region)) == {"numbers": [], "skipped": codes}


def test_no_regions_example_of_a_short_code_is_a_number():
    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        plan = vars(
            PhoneMetadata.short_metadata_for_region(region) or PhoneMetadata(region, register=False)
        )
        codes = [code for kind in plan.values() if (code := getattr(kind, "example_number", None))]
        # Korea's 1810-0000 is listed as both a short code and a firm's full number.
        assert normalise(codes, region).numbers == (["+8218100000"] if region == "KR" else [])


def test_every_regions_numbers_are_read_at_home_with_and_without_their_code():
    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        for kind in (PhoneNumberType.MOBILE, PhoneNumberType.FIXED_LINE):
            if number := phonenumbers.example_number_for_type(region, kind):
                wanted = phonenumbers.format_number(number, PhoneNumberFormat.E164)
                national = phonenumbers.format_number(number, PhoneNumberFormat.NATIONAL)
                assert normalise([national], region).numbers == [wanted]
                assert wanted in normalise([wanted[1:]], region).numbers
