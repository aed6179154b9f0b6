"""A column of numbers, where a row that is dropped would shift every other."""

import pytest
from veilway_files import InputError
from veilway_files.vectors import read_vector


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
