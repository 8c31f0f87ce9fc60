import gzip

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tandem.errors import TandemError
from tandem.tables import TableError, hold, read_table, write_table

CLEAN = "t,name,speed\n0,café,1.5\n0.25,007,-2\n0.5,b,1200.5\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "quoted decimal commas": "".join('"' + line.replace(";", '","') + '"\n' for line in GERMAN.splitlines()),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "headers": CLEAN.replace("t,name,speed", " T , Na me,SPEED "),
    "spaces": CLEAN.replace(",", ", "),
    "title": "Run 3, take 2, by Ann, indoors\n\n" + CLEAN,
    "padded title": "Run 3,,\n,,\n" + CLEAN,
    "title and decimal commas": "Run 3, take 2\n\n" + GERMAN,
    "sep line": "sep=;\n" + GERMAN,
    "comments": "# by Ann, at t, twice\n" + CLEAN + "# end\n",
    "commented header": "# " + CLEAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "index column": "".join(f"{k or ''},{line}\n" for k, line in enumerate(CLEAN.splitlines())),
    "no last newline": CLEAN.strip(),
    "typographic minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "thousands": CLEAN.replace("1200.5", '"1,200.5"'),
    "german thousands": GERMAN.replace("1200", "1.200"),
    "french thousands": GERMAN.replace("1200", "1\N{NO-BREAK SPACE}200"),
    "gzip": gzip.compress(CLEAN.encode()),
    "everything": gzip.compress(("Titel;;\n\n" + GERMAN + ";;\n").replace("\n", "\r\n").encode("utf-8-sig")),
}


@pytest.fixture
def read(tmp_path):
    def run(content, having=("t",)):
        path = tmp_path / "run [1]*.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, having)

    return run


@pytest.mark.parametrize("kind", SAVED)
def test_every_way_of_saving_gives_the_clean_result(read, kind):
    table = read(SAVED[kind])
    assert (len(table), len(table.names)) == (3, 3)
    assert table.numbers("t").tolist() == [0, 0.25, 0.5]
    assert table.numbers("speed").tolist() == [1.5, -2, 1200.5]
    assert table.texts("name").tolist() == ["café", "007", "b"]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("title", ["", "Pairs\n\n"])
def test_a_table_of_words_alone(read, separator, title):
    table = read(title + "preferred,other\nrun a,run b\nrun c,run a\n".replace(",", separator), having=())
    assert table.texts("other").tolist() == ["run b", "run a"]


def test_one_column(read):
    assert read("id\n3\n1\n", having=()).texts("id").tolist() == ["3", "1"]


def test_lines_are_the_files_own(read):
    table = read('Title\n\nt,note\n0,"two\nlines"\n\n\n1,a\n')
    assert [table.where(row).rpartition(", ")[2] for row in range(2)] == ["line 4", "line 8"]
    assert table.texts("note")[0] == "two\nlines"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("t,x\n0,1\n1,n/a\n", "line 3, column 'x': 'n/a'"),
        ("t,x\n0,nan\n", "line 2, column 'x': 'nan'"),
        ("t,x\n0,inf\n", "line 2, column 'x': 'inf'"),
        ('t,x\n0,"1,234"\n1,999\n', "line 2, column 'x': '1,234' is ambiguous"),
        ("t;x\n0.5;1,234\n", "ambiguous"),
        ("t;x\n0,5;1.234\n", "ambiguous"),
        ("t;x\n0;1,5\n1;1.234\n", "line 3.*ambiguous"),
        ("t,x\n0,1\n1,2,5\n2,3\n", "line 3: '5' lies beyond"),
        ("t,x\n0,1,5\n1,2,5\n", "line 2: '5' lies beyond"),
        ("t,x\n" + "0,1\n" * 300 + "1,2,3,4,5\n", "line 302"),
        ('t,x\n0,1\n1,"2\n2,3\n', "line 3: a quote is not closed"),
        ('t,x\n0,1\n1,"2', "line 3: a quote is not closed"),
        ('t,x\n0,1\n"1,2\n2,3\n', "line [23]: a quote is not closed"),
        ("t,x,x\n0,1,2\n", "2 columns are called 'x'"),
        ("t,y\n0,1\n", "no column 'x'. Known: t, y"),
        ("0,1\n1,2\n", "no header"),
        (",,\n", "no header"),
        (" \n", "empty"),
        (b"PK\x03\x04\x14\0\0\0\x08\0\x81\x8d", "not a text table"),
        (gzip.compress(CLEAN.encode())[:-12], "cannot read"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_what_cannot_be_read_is_named(read, content, message):
    with pytest.raises(TableError, match=message) as caught:
        read(content).numbers("x")
    assert "run [1]*.csv" in str(caught.value)


def test_a_missing_file_and_a_folder(tmp_path):
    for path, message in ((tmp_path / "none.csv", "cannot read"), (tmp_path, "names a folder")):
        with pytest.raises(TandemError, match=message):
            read_table(path)


def test_three_decimals_are_decimals_when_the_file_shows_it(read):
    assert read("t;x\n0;1,234\n").numbers("x").tolist() == [1.234]
    assert read("t\tx\n0,5\t1,234\n").numbers("x").tolist() == [1.234]
    assert read("t;x\n0.5;1.234\n").numbers("x").tolist() == [1.234]


def test_mangled_files_raise_only_our_own_errors(read):
    rng = np.random.default_rng(0)
    for _ in range(60):
        content = bytearray(CLEAN.encode())
        for at in rng.integers(len(content), size=4):
            content[at] = rng.choice(list(b'",;\n\r\t#\0\xff. '))
        try:
            table = read(bytes(content))
            assert all(len(table.texts(name)) == len(table) for name in table.names)
        except TableError as error:
            assert "run [1]*.csv" in str(error)


@pytest.mark.parametrize("name", ["out.csv", "out.csv.gz"])
def test_what_is_written_reads_back_exactly_and_in_order(tmp_path, name):
    rng = np.random.default_rng(0)
    values = rng.normal(size=30_000) * 10.0 ** rng.integers(-20, 20, 30_000)
    values[5] = np.nan
    ids = np.resize(['a,"b"', "#1", "x;y", "é"], len(values))
    write_table(tmp_path / name, {"id": ids, "v": values})
    table = read_table(tmp_path / name, having=["id"])
    assert_array_equal(table.numbers("v"), values)
    assert_array_equal(table.texts("id"), ids)
    assert (tmp_path / name).read_bytes().startswith(b"\x1f\x8b") == name.endswith(".gz")


def test_a_late_accent_and_a_late_decimal_comma(read):
    text = "t;name\n" + "1;a\n" * 50_000 + "2,5;é\n"
    for encoding in ("utf-8", "cp1252"):
        table = read(text.encode(encoding))
        assert (table.numbers("t")[-1], table.texts("name")[-1]) == (2.5, "é")


def test_holding_stops_at_each_traces_start():
    values = np.array([np.nan, 1, np.nan, np.nan, np.nan, 2, np.nan])
    assert hold(values, [0, 3]) == 2
    assert_array_equal(values, [np.nan, 1, 1, np.nan, np.nan, 2, 2])
