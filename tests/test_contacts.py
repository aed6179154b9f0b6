"""Shared contacts, on seeded books and on phones' exports."""

import random
from concurrent.futures import ThreadPoolExecutor

import phonenumbers
import pytest
import veilway
from veilway.contacts import normalise, read_numbers

from infra.harness.operator import Operator
from infra.harness.pairs import Pair
from infra.tools import ROOT

DATA = ROOT.parent / "shared/data/contacts"
common = veilway.Session.common_numbers


def ontario(*exchanges):
    return [f"+1905{digit * 3}1234" for digit in exchanges]


# What each file's own text holds: its full-length numbers, and how many other entries.
BOOKS = {
    "John_Doe_ANDROID": ([], 9),
    "John_Doe_GMAIL": (ontario(*"56"), 0),
    "John_Doe_IPHONE": (ontario(*"1256789"), 0),
    "John_Doe_MS_OUTLOOK": (ontario(*"56"), 0),
    "fullcontact": ([f"+1555555111{digit}" for digit in range(1, 10)], 0),
    "outlook-2003": ([], 4),
}


@pytest.fixture
def pair(embedded):
    with Operator(embedded) as operator:
        yield Pair(operator)


def books(ours, theirs, shared):
    numbers = [
        f"+{number}" for number in random.Random(ours).sample(range(1, 10**15), ours + theirs)
    ]
    numbers[:2] = "+" + "9" * 15, "+1"
    return numbers[:ours], numbers[:shared] + numbers[ours + shared :][: theirs - shared]


@pytest.mark.parametrize("by_circuit", [False, True])
@pytest.mark.parametrize("sizes", [(0, 0, 0), (0, 5, 0), (64, 64, 64), (1, 200, 1), (60, 50, 23)])
def test_common_numbers_equal_the_plain_ones(pair, by_circuit, sizes):
    ours, theirs = books(*sizes)
    found = pair.run(pair.host.invite_contacts(by_circuit=by_circuit), common, (ours, theirs))
    assert sorted(found) == sorted(set(ours) & set(theirs)) and len(found) == sizes[2]


@pytest.mark.parametrize(("by_circuit", "most"), [(False, 32_768), (True, 1_024)])
@pytest.mark.slow
def test_the_largest_books_work_and_larger_ones_are_refused(operator, by_circuit, most):
    pair, (ours, theirs) = Pair(operator), books(most, most, 500)
    session = pair.host.invite_contacts(by_circuit=by_circuit, limit=most)
    with pytest.raises(veilway.InvalidInputError, match=str(most)):
        session.common_numbers([*ours, "+12"])
    assert set(pair.run(session, common, (ours, theirs))) == set(ours[:500])


def test_the_traffic_shows_only_a_padded_size(pair):
    def sent(count):
        before = pair.host.traffic.bytes_sent
        book = [f"+1202555{at:04}" for at in range(count)]
        pair.run(pair.host.invite_contacts(), common, (book, ["+442079460000"]))
        return pair.host.traffic.bytes_sent - before

    assert sent(2) == sent(1_024) < sent(1_025)


@pytest.mark.parametrize("by_circuit", [False, True])
def test_each_side_finds_its_own_form_of_a_number_and_no_short_code(pair, by_circuit):
    ours = ["+493311", "+541155550102", "+541155550103", "+5215555550101", "+5491155550101"]
    theirs = ["+493311", "+525555550101", "+541155550101", "+5491155550102"]
    session = pair.host.invite_contacts(by_circuit=by_circuit, limit=8)
    with ThreadPoolExecutor(1) as pool:
        hosted = pool.submit(session.common_numbers, ours)
        assert pair.guest.invitation(session.link).common_numbers(theirs) == theirs[1:]
        assert hosted.result() == [ours[1], *ours[3:]]


def test_other_forms_count_in_the_padded_size_and_never_overfill_a_book(pair):
    def sent(count, limit):
        book, before = [f"+49171555{at:04}" for at in range(count)], pair.host.traffic.bytes_sent
        session = pair.host.invite_contacts(limit=limit)
        assert pair.run(session, common, (book, book[-1:])) == book[-1:]
        return pair.host.traffic.bytes_sent - before

    assert sent(512, 4_096) == sent(1_024, 1_024) < sent(513, 4_096)


@pytest.mark.skipif(not DATA.exists(), reason="the address books are not in ../shared")
def test_every_real_export_gives_the_numbers_that_it_states(pair):
    assert set(BOOKS) == {path.stem for path in DATA.glob("*.vcf")}
    theirs = [*ontario(*"159"), "+15555551113"]
    for name, (numbers, skipped) in BOOKS.items():
        book = read_numbers(DATA / f"{name}.vcf", "CA")
        assert (book.numbers, len(book.skipped)) == (numbers, skipped), name
        for by_circuit in (False, True):
            found = pair.run(
                pair.host.invite_contacts(by_circuit=by_circuit), common, (book.numbers, theirs)
            )
            assert set(found) == set(numbers) & set(theirs)


@pytest.mark.parametrize(
    "line",
    [
        "TEL;CELL:020 7946 0000",
        "item1.tel;type=pref:+44 (0)20 7946-0000",
        'TEL;VALUE=uri;TYPE="voice,a:b":tel:+44-20-7946-0000;ext=5',
        "TEL;ENCODING=QUOTED-PRINTABLE:=2B44207=\r\n9460000",
        "TEL:0044 20 79\r\n 46 0000,,123",
        "TEL:\u202a+44\u00a020\u00a07946\u20110000\u202c",
    ],
)
def test_a_number_is_the_same_however_it_is_written(tmp_path, line):
    path = tmp_path / "a.vcf"
    path.write_text(f"\ufeffbegin:vcard\r\nNOTE:a\r\n TEL:1\r\n{line}\r\n\r\nEND:VCARD", newline="")
    assert vars(read_numbers(path, "gb")) == {"numbers": ["+442079460000"], "skipped": []}


@pytest.mark.parametrize("home", ["US", "GB", "BR", None])
def test_each_regions_numbers_come_out_as_libphonenumber_has_them(home):
    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        for kind in (phonenumbers.PhoneNumberType.MOBILE, phonenumbers.PhoneNumberType.FIXED_LINE):
            if number := phonenumbers.example_number_for_type(region, kind):
                dialled = phonenumbers.format_out_of_country_calling_number(number, home or region)
                wanted = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
                assert normalise([dialled], home or region).numbers == [wanted], (region, dialled)


def card(*lines):
    return "\r\n".join(["BEGIN:VCARD", "VERSION:2.1", *lines, "END:VCARD", ""])


@pytest.mark.parametrize(
    "text",
    [
        card("NOTE;ENCODING=QUOTED-PRINTABLE:=41=", "", "TEL;CELL:+12025550101"),
        card("NOTE;QUOTED-PRINTABLE:=41=", "TEL;CELL:+12025550101"),
        card("TEL:+12025550101", "NOTE;QUOTED-PRINTABLE:=41="),
        card("TEL;QUOTED-PRINTABLE:=2B12025550101=", "", "FN:Ann"),
        card("NOTE;QUOTED-PRINTABLE:" + "=41" * 2_000 + "=", "=42", "TEL:+12025550101"),
        card("TEL;CHARSET=ISO-8859-1;QUOTED-PRINTABLE:202=A0555=A00101"),
        card("TEL;ENCODING=BASE64:KzEyMDI1NTUwMTAx"),
        card("FN:Ann").strip() + "\ufeff" + card("TEL:+12025550101"),
    ],
)
def test_no_encoded_property_hides_a_number(tmp_path, text):
    (path := tmp_path / "a.vcf").write_bytes(text.encode())
    assert vars(read_numbers(path, "US")) == {"numbers": ["+12025550101"], "skipped": []}


def test_an_encoding_is_named_and_what_cannot_be_read_is_reported(tmp_path):
    text, path = card("FN:Jürgen", "TEL:202\xa0555\xa00101", 'TEL;A="b:1'), tmp_path / "a.vcf"
    for encoding in ("cp1252", "utf-16"):
        path.write_bytes(text.encode(encoding))
        book = read_numbers(path, "US", encoding=encoding)
        assert vars(book) == {"numbers": ["+12025550101"], "skipped": ['TEL;A="b:1']}
    with pytest.raises(veilway.InvalidInputError, match="encoding"):
        read_numbers(path, "US")
    with pytest.raises(veilway.InvalidInputError, match="no encoding"):
        read_numbers(path, "US", encoding="ansi-ish")
    path.write_bytes(text.encode("cp1252"))
    assert read_numbers(path, "US").skipped == ["202\ufffd555\ufffd0101", 'TEL;A="b:1']


def test_what_is_no_address_book_is_refused(tmp_path):
    for text, cause in [
        ("Name,Phone\n", "BEGIN:VCARD"),
        ("", "BEGIN:VCARD"),
        (card("TEL:+4930231250010")[:-15], "cut short"),
    ]:
        (tmp_path / "a.vcf").write_text(text)
        with pytest.raises(veilway.InvalidInputError, match=cause):
            read_numbers(tmp_path / "a.vcf", "US")
    with pytest.raises(veilway.InvalidInputError, match="no region"):
        normalise([], "UK")
