"""The table reader says how it read a file, and drops or merges no row in silence."""

import pytest
from veilway_files import InputError
from veilway_files.table import open_table


@pytest.fixture
def read(tmp_path):
    def rows_and_table(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with open_table(path, **options) as table:
            assert table.find_header(lambda names: "dbm" in names)
            return [row.cells for row in table.rows()], table

    return rows_and_table


def dropped(table):
    return {reason: (rows.count, rows.rows) for reason, rows in table.dropped.items()}


def test_every_row_that_is_not_data_is_counted(read):
    lines = ["May", "", "x;dbm", "1;-40,5", "# moved", ";", "\ufeffx;dbm", "2;-50", "Total;-90,5"]
    rows, table = read("\n".join(lines))
    assert rows == [["1", "-40,5"], ["2", "-50"]]
    assert table.number(table.head[0], 1) == -40.5
    assert table.notes() == [
        f"Read {table.path} as UTF-8, separated by semicolons, with its header in row 3.",
        "Took the comma as the decimal mark.",
        "Dropped 1 row (title): row 1.",
        "Dropped 2 rows (empty): rows 2, 6.",
        "Dropped 1 row (comment): row 5.",
        "Dropped 1 row (repeated header): row 7.",
        "Dropped 1 row (total): row 9.",
    ]


def test_a_reader_drops_rows_of_its_own(read):
    _, table = read("name,dbm\n" + "a,-40\n" * 7)
    for row in table.head:
        table.drop(row, "too loud")
    assert table.notes()[1:] == ["Dropped 7 rows (too loud): rows 2, 3, 4, 5, 6 and 2 more."]


@pytest.mark.parametrize(
    ("last", "reason"),
    [
        ("# Guest,c,-45,9", None),
        ("Total,c,-45,9", None),
        ("Average,c,-45,9", None),
        ("Total,,-90,12", "total"),
        ("Total:,2 rows", "total"),
        ("# taken, as ever, at noon, by Ann", "comment"),
        ("# a note,,,", "comment"),
    ],
)
def test_a_row_that_is_shaped_like_data_is_data(read, last, reason):
    rows, table = read(f"ssid,id,dbm,x\nHome,a,-40,4\nCafe,b,-50,8\n{last}\n")
    assert (len(rows), dropped(table)) == ((2, {reason: (1, [4])}) if reason else (3, {}))


@pytest.mark.parametrize(
    ("last", "count"), [("Total,-90,12", 2), ("Average,-45,6", 2), ("Total,-60,1", 3)]
)
def test_a_label_over_bare_numbers_is_a_total_if_it_adds_up(read, last, count):
    assert len(read(f"room,dbm,x\nHall,-40,4\nCafe,-50,8\n{last}\n")[0]) == count


def test_a_row_of_numbers_can_be_commented_out(read):
    assert read("x,dbm\n1,-40\n# 2,-50\n")[0] == [["1", "-40"]]


@pytest.mark.parametrize(
    "rows",
    [
        '1,"Home,-40\n1,Cafe,-50\n2,"Home,-70\n',
        '1,"Home,-40\n1,Screen 5",-50\n',
        '1,Home,"-40\n1,Cafe,-50\n',
    ],
)
def test_a_stray_quote_merges_no_rows(read, rows):
    with pytest.raises(InputError, match="row 2: a quote is left open"):
        read("scan,ssid,dbm\n" + rows)


def test_a_quoted_cell_may_hold_line_breaks_and_quotes(read):
    rows, table = read('scan,note,dbm\n1,"by the door,\nor ""gate""",-40\n\n2,5" off,-50\n')
    assert rows == [["1", 'by the door,\nor "gate"', "-40"], ["2", '5" off', "-50"]]
    assert dropped(table) == {"empty": (1, [4])}


@pytest.mark.parametrize(
    ("written", "named"),
    [("cp1252", "cp1252"), ("utf-16", "UTF-16"), ("utf-16", "utf-16-le"), ("utf-8-sig", "utf8")],
)
def test_an_encoding_can_be_named(read, written, named):
    rows, table = read("name,dbm\nCafé,-40\n".encode(written), encoding=named)
    assert (table.names, rows) == (["name", "dbm"], [["Café", "-40"]])
    assert f" as {named}," in table.notes()[0]


@pytest.mark.parametrize(
    ("written", "options", "cause"),
    [
        ("cp1252", {}, "not UTF-8 text: name its `encoding`"),
        ("utf-16-le", {"encoding": "latin-1"}, "not latin-1 text: name its `encoding`"),
        ("utf-8-sig", {"encoding": "cp1252"}, "is marked as UTF-8"),
        ("utf-8", {"encoding": "klingon"}, "'klingon' is unknown"),
        ("utf-8", {"encoding": "hex"}, "'hex' is unknown"),
        ("utf-8", {"separator": "::"}, "is not one mark"),
    ],
)
def test_a_wrong_setting_is_named(read, written, options, cause):
    with pytest.raises(InputError, match=cause):
        read("name,dbm\nCafé,-40\n".encode(written), **options)


@pytest.mark.parametrize(("mark", "named"), [(",", ","), (":", ":"), (" ", "space")])
def test_a_separator_can_be_named(read, mark, named):
    assert read(f"a|b{mark}dbm\nc|d{mark}-40\n", separator=named)[0] == [["c|d", "-40"]]
