"""A column of numbers, where a row that is dropped would shift every other."""

import pytest
from veilway_files import InputError
from veilway_files.vectors import read_noted_vector, read_vector


@pytest.mark.parametrize(
    "text",
    ["1\n20\n", "Cells\r\n\r\n1\r\n20\r\n", "# mine\n\uff11\n\uff12\uff10\n", "1,0;\n20,0;\n"],
)
def test_saved_forms_give_the_same_vector(tmp_path, text):
    (path := tmp_path / "vector.csv").write_text(text, newline="")
    assert read_vector(path) == bytes([1, 20])


@pytest.mark.parametrize("cell", ["#DIV/0!", "#N/A", "#NAME?", "NaN", "n/a", "-inf"])
@pytest.mark.parametrize("row", [1, 2])
def test_a_failed_cell_is_neither_a_title_nor_a_comment(tmp_path, cell, row):
    (path := tmp_path / "vector.csv").write_text("1\n" * (row - 1) + f"{cell}\n1\n")
    with pytest.raises(InputError, match=f"row {row}, .* is not a whole number"):
        read_vector(path)


@pytest.mark.parametrize(
    ("text", "column"),
    [("cell,n\n7,1\n8,20", "n"), ("7,1\n8,20", "2"), ("0\n1\n20", "0"), (",0\n0,1\n1,20", "0")],
)
def test_the_column_and_the_encoding_can_be_named(tmp_path, text, column):
    (path := tmp_path / "vector.csv").write_text(text, encoding="utf-16")
    assert read_noted_vector(path, column=column, encoding="utf-16").entries == bytes([1, 20])


def test_every_dropped_row_is_reported(tmp_path):
    (path := tmp_path / "vector.csv").write_text("l\n1\n\n20\n")
    assert read_noted_vector(path).notes[1:] == [
        "Dropped 1 row (title): row 1.",
        "Dropped 1 row (empty): row 3.",
        "Took 2 numbers from column 1, rows 2 to 4.",
    ]


def test_two_numbers_on_a_line_are_not_one(tmp_path):
    (path := tmp_path / "vector.csv").write_text("1\n1 2\n3\n")
    with pytest.raises(InputError, match="row 2"):
        read_vector(path)
