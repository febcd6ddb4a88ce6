import gzip
import zipfile

import numpy as np
import pandas as pd
import pytest

from linksel import InputError
from linksel.tables import find_column, iter_table, limits, numeric_columns, read_table, sheet

CLEAN = "distance_m,snr_db,site\n1200,-3.5,Zürich\n800,12.25,NA\n"
EXPECTED = {"distance_m": [1200, 800], "snr_db": [-3.5, 12.25], "site": ["Zürich", "NA"]}
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.strip(),
        EUROPEAN,
        EUROPEAN.replace("1200", "1.200"),
        "sep=;\n" + EUROPEAN,
        CLEAN.replace("1200", '"1,200"'),
        CLEAN.replace("-3.5", "−3.5"),
        CLEAN.replace("ü", "u\u0308"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode("cp1252"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",\n"),
        "Field trial,,\n,,\n" + CLEAN,
        "Field trial\nExported,2024-01-01\n\n" + CLEAN,
        "# a comment, with, commas, in it\n" + CLEAN + "# the end\n",
        CLEAN.replace("800", "distance_m,snr_db,site\n800"),
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
)
def test_saved_forms_read_as_the_clean_file(saved, content):
    assert read_table(saved(content)).to_dict("list") == EXPECTED


@pytest.mark.parametrize("seed", range(40))
def test_one_call_gives_what_the_careful_path_gives(saved, monkeypatch, seed):
    rng = np.random.default_rng(seed)
    kinds = [["0.5", "-12.25", "3"], ["0", "1"], ["rain", "fog", "NA"], ["1.234", "5.678"], list(map(str, range(999)))]
    odd = ["", "NA", "-", " 7 ", "007", "0x1F", "1e3", "inf", '"2,x"', '"a\nb"', "x", "é", "'=1", "9" * 20, "1 200"]
    rows = np.array([rng.choice(kind, 150) for kind in rng.permutation(np.array(kinds, object))], object).T
    for _ in range(rng.integers(3)):
        rows[rng.integers(149), rng.integers(5)] = rng.choice(odd)
    rows[135] = [rows[135], rows[135], rows[135], "", "NA", list("abcde")][rng.integers(6)]
    path = saved("a,b,c,d,e\n" + "".join(",".join(row) + "\n" for row in rows))
    quick = read_table(path)
    monkeypatch.setattr(sheet, "read_clean", lambda *given, **named: None)
    pd.testing.assert_frame_equal(quick, read_table(path), check_exact=True)


def test_a_clean_file_is_not_read_in_blocks(saved, monkeypatch):
    monkeypatch.delattr(sheet.Sheet, "blocks")
    table = read_table(saved(CLEAN))
    assert table.to_dict("list") == EXPECTED
    table.iloc[0, :2] = 0
    assert table["snr_db"].tolist() == [0, 12.25]


def test_workbook_parquet_and_zip(saved, tmp_path):
    frame = pd.DataFrame(EXPECTED)
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"About": ["A cover sheet"]}).to_excel(book, sheet_name="cover", index=False)
        frame.to_excel(book, sheet_name="data", index=False, startrow=2, startcol=1)
    frame.to_parquet(tmp_path / "t.parquet")
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("t.csv", CLEAN)
    for name in ("t.xlsx", "t.parquet", "t.zip"):
        assert read_table(tmp_path / name).to_dict("list") == EXPECTED
        with pytest.raises(InputError, match="cut off"):
            read_table(saved((tmp_path / name).read_bytes()[:-30], "cut"))


def test_utf8_is_never_taken_for_a_windows_encoding(saved):
    assert read_table(saved("a,b\n" + "1,x\n" * 50 + "−0.6,y\n"))["a"].iloc[-1] == -0.6


def test_an_empty_row_below_the_header_does_not_make_it_a_title(saved):
    assert read_table(saved("a,b\n\nx,NA\ny,1\nz,2\n"))["a"].tolist() == ["x", "y", "z"]


def test_labels_survive_and_missing_numbers_stay_missing(saved):
    frame = read_table(saved("a,b,c,d\nNA,007,1,12345678901234567890\nNone,8,NA,1\n"))
    assert frame[["a", "b", "d"]].iloc[0].tolist() == ["NA", "007", "12345678901234567890"]
    assert frame["a"].iloc[1] == "None"
    np.testing.assert_equal(numeric_columns(frame, ["b", "c"]), [[7, 1], [8, np.nan]])


@pytest.mark.parametrize("header", [False, None])
def test_a_table_without_a_header(saved, header):
    assert read_table(saved("0;1,5\n1e-9;0,25\n"), header=header).to_numpy().tolist() == [[0, 1.5], [1e-9, 0.25]]
    assert read_table(saved("0,5\n0,25\n", "one.csv"), header=header).shape[0] == 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("a,b,a\n1,2,3\n", "more than one column named 'a'"),
        ("a,b,c\n1,2,3\n\n4,5", "line 4 has 2 cells, not 3; is the file cut off"),
        ("a,b\n1,2\n3,4\n5,6,7\n", "line 4 has 3 cells"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", "line 2 has 4 cells"),
        ('a,b\n1,"x\n2,y\n3,z\n', "quote"),
        ("a;b\n1.234;2\n5.678;3\n", "ambiguous"),
        ('a,b\n"1,234",2\n', "ambiguous"),
        (b"\x00\x01\x02\x03" * 9, "binary|encoding"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "cut off"),
    ],
)
def test_refusals_name_the_cause(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_table(saved(content))


def test_errors_give_the_line_of_the_file(saved):
    frame = read_table(saved('Title\n\na,note\n1,"two\nlines"\n\nabout 3,x\n'))
    with pytest.raises(InputError, match="line 7: 'about 3' in column 'a' is not a number"):
        numeric_columns(frame, ["a"], "t.csv")
    with pytest.raises(InputError, match="no column 'b'"):
        numeric_columns(frame, ["b"], "t.csv")


def test_columns_match_without_case_or_spacing():
    frame = pd.DataFrame(columns=["Rain mm h", "x", "X"])
    assert [find_column(frame, name) for name in ("rain_mm_h", "X", "y")] == ["Rain mm h", "X", None]
    with pytest.raises(InputError, match="could each be"):
        find_column(frame, "x_")


def test_chunks_have_the_types_of_the_whole(saved, monkeypatch):
    monkeypatch.setattr(sheet, "BLOCK_BYTES", 64)
    path = saved("a;b;c;d\n" + '1;2;1.500;"x\ny"\n' * 200 + "0,5;two;2,5;\n")
    chunks = list(iter_table(path))
    assert len(chunks) > 10
    assert all(chunk.dtypes.equals(chunks[-1].dtypes) for chunk in chunks)
    pd.testing.assert_frame_equal(pd.concat(chunks), read_table(path))
    assert chunks[-1].index[-1] == 402
    first = next(iter_table(path, as_written=True))
    assert (first["c"].iloc[0], numeric_columns(first, ["c"])[0, 0]) == ("1.500", 1500)


@pytest.mark.parametrize("limit", ["ROWS", "CELLS", "COLUMNS", "FILE_BYTES", "UNPACKED_BYTES", "LINE_CHARACTERS"])
def test_limits(saved, monkeypatch, limit):
    monkeypatch.setattr(limits, f"MAX_{limit}", 1)
    with pytest.raises(InputError, match="over the limit of 1 "):
        read_table(saved(gzip.compress(CLEAN.encode(), mtime=0)))


@pytest.mark.parametrize("closing", ["end data", "end data,,", "*** END ***\n\n", "Total,,5.5", "2 rows exported\nEND"])
def test_closing_lines_are_not_rows(saved, closing):
    text = "time,a,b\n2024-01-01 00:00,1,2.5\n2024-01-01 01:00,2,3\n"
    assert read_table(saved(text + closing))["b"].tolist() == [2.5, 3]


@pytest.mark.parametrize("last", [",inf", '",",-inf'])
def test_a_last_row_with_an_infinite_value_is_not_a_closing_line(saved, last):
    assert len(read_table(saved(f"a,b\nword,0.5\n{last}\n"))) == 2


def test_a_last_row_of_a_label_alone_is_not_a_closing_line(saved):
    assert read_table(saved("label,a\nrain,1\nthick fog,\n"))["label"].tolist() == ["rain", "thick fog"]
    with pytest.raises(InputError, match="cut off"):
        read_table(saved("label,a\nrain,1\nfog"))


def test_named_columns_stay_as_written(saved):
    table = read_table(saved("Label,x\n1.1,1.1\n1.10,1.10\n"), text=["label"])
    assert table.to_dict("list") == {"Label": ["1.1", "1.10"], "x": [1.1, 1.1]}


@pytest.mark.parametrize(
    ("early", "late", "first", "last"),
    [("1.50", "x", "1.50", "x"), ("7", "007", "7", "007"), ("1", "2.5", 1, 2.5), ("1.500", "2,5", 1500, 2.5)],
)
def test_a_late_cell_decides_its_whole_column(saved, monkeypatch, early, late, first, last):
    monkeypatch.setattr(sheet, "BLOCK_BYTES", 64)
    column = read_table(saved("a;b\n" + f"{early};1\n" * 200 + f"{late};1\n"))["a"]
    assert (column.iloc[0], column.iloc[150], column.iloc[-1]) == (first, first, last)
