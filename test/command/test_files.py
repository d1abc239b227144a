"""T and spl convert on files that other programs write and read."""

import bz2
import datetime
import decimal
import gzip
import json
import lzma
import random
import struct
import tarfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

CLEAN = [
    {"name": "a", "price": 1234.5, "day": "2031-12-25"},
    {"name": "b", "price": 2.0, "day": "2031-01-02"},
]


def value(spl, expression):
    return json.loads(spl("--format=json", "-e", expression))


def warned(spl, expression):
    done = spl.run("--format=json", "-e", expression)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), done.stderr


def refusal(spl, *words):
    done = spl.run(*words)
    assert done.returncode == 1
    return done.stderr


@pytest.mark.parametrize(
    "extension",
    [
        "csv",
        "tsv",
        "json",
        "jsonl",
        "xlsx",
        "parquet",
        "btx",
        "ctx",
        "csv.gz",
        "tsv.zst",
        "jsonl.gz",
        "json.zst",
    ],
)
def test_every_format_reads_back(spl, extension):
    rows = '20000.new(~:id,~/4:x,if(~%7>0,"a,\\"\\t"/~):s,date("2031-01-01")+~:day,~%2==0:even)'
    spl("-e", f'T("a.{extension}":{rows})')
    assert value(spl, f'T("a.{extension}")') == value(spl, rows)
    assert value(spl, f'T@c("a.{extension}").total(sum(id),max(year(day)))') == [200_010_000, 2085]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("\ufeffname,price,day\r\n\r\na,1234.5,2031-12-25\r\nb,2,2031-01-02\r\n", ""),
        ("name;price;day\na;1.234,5;25.12.2031\nb;2;02.01.2031\n", ""),
        ("sep=|\nname|price|day|\na|1234.5|2031/12/25|\nb|2|2031/1/2|\n", ""),
        ('name,price,day\na,"1,234.50",12/25/2031\nb,2,1/2/2031\n', ""),
        ("Sales,,\n\nname,price,day\na,1234.5,2031-12-25\nb,2,2031-01-02\n", "line 3 is read as the header"),
        (
            "name,price,day\na,1234.5,2031-12-25\n,,\nb,2,2031-01-02\n",
            "line 3: rows that hold only separators",
        ),
    ],
)
def test_text_as_people_save_it(spl, text, warning):
    (spl.folder / "a.csv").write_text(text, newline="")
    rows, said = warned(spl, 'T("a.csv")')
    assert rows == CLEAN
    assert warning in said if warning else not said


def test_ambiguous_values_stay_text_with_a_warning(spl):
    (spl.folder / "a.csv").write_text('day,n\n01/02/2031,"1,234"\n')
    rows, said = warned(spl, 'T("a.csv")')
    assert rows == [{"day": "01/02/2031", "n": "1,234"}]
    assert "M/d/yyyy" in said and "column n" in said


@pytest.mark.parametrize(("name", "text"), [("a.csv", "t\n{}\n"), ("a.jsonl", '{{"t":"{}"}}\n')])
def test_timestamps_say_how_they_changed(spl, name, text):
    (spl.folder / name).write_text(text.format("2031-01-01T01:00:00.123456+02:00"))
    rows, said = warned(spl, f'T("{name}")')
    assert rows == [{"t": "2030-12-31 23:00:00.123"}]
    assert "UTC" in said and "milliseconds" in said


def test_json_faults_have_a_place(spl):
    (spl.folder / "a.jsonl").write_text('{"a":1}\n{"a":1,}\n')
    assert "a.jsonl, line 2, column 8: expected a name" in refusal(spl, "-e", 'T("a.jsonl")')
    (spl.folder / "a.jsonl").write_text('{"a":1}\n' * 300_000 + '{"b":2}\n')
    assert "line 300001" in refusal(spl, "-e", 'T@c("a.jsonl").skip()')
    assert value(spl, 'T@ce("a.jsonl").total(sum(a),sum(b))') == [300_000, 2]


def test_gzip_is_checked(spl):
    whole = gzip.compress(b"a\n1\n") + gzip.compress(b"2\n")
    (spl.folder / "a.csv.gz").write_bytes(whole)
    assert value(spl, 'T("a.csv.gz").(a)') == [1, 2]
    (spl.folder / "a.csv.gz").write_bytes(whole[:-3])
    assert "cut short" in refusal(spl, "-e", 'T("a.csv.gz")')


def test_parquet_keeps_nested_values_and_decimals(spl):
    rows = [
        {
            "n": decimal.Decimal("-1.25"),
            "l": [1, None],
            "r": {"x": "é"},
            "t": datetime.datetime(2031, 1, 2, 3, 4),
        },
        {"n": None, "l": None, "r": None, "t": None},
        {"n": decimal.Decimal("3.00"), "l": [], "r": {"x": None}, "t": datetime.datetime(1901, 1, 2)},
    ]
    pq.write_table(pa.Table.from_pylist(rows), spl.folder / "a.parquet")
    spl("convert", "a.parquet", "b.parquet")
    assert pq.read_table(spl.folder / "b.parquet").to_pylist() == rows


def test_parquet_widens_a_column_after_the_first_row_group(spl):
    spl("-e", 'T("a.parquet":200000.new(if(~<200000,~,0.5):x,if(~==200000,"z"):s))')
    table = pq.read_table(spl.folder / "a.parquet").to_pydict()
    assert table == {"x": [*range(1, 200_000), 0.5], "s": [None] * 199_999 + ["z"]}
    assert "field x holds both" in refusal(spl, "-e", 'T("b.parquet":[{x:1},{x:"a"}])')
    assert not (spl.folder / "b.parquet").exists()


def test_a_filter_skips_folders_and_row_groups(spl):
    table = pa.table({"id": range(2000), "year": [2030] * 1000 + [2031] * 1000})
    pq.write_to_dataset(table, spl.folder / "d", partition_cols=["year"], row_group_size=100)
    done = spl.run(
        "--format=json", "--profile", "-e", 'T@c("d").select(year==2031 && id>=1900).total(sum(id))'
    )
    assert json.loads(done.stdout) == sum(range(1900, 2000))
    assert json.loads(done.stderr)[0]["rows"] == 100


def test_a_glob_is_one_table(spl):
    (spl.folder / "a1.csv").write_text("x,y\n1,2\n")
    (spl.folder / "a2.csv").write_text("y,x\n4,3\n")
    assert value(spl, 'T("a*.csv")') == [{"x": 1, "y": 2}, {"x": 3, "y": 4}]
    (spl.folder / "a3.csv").write_text("x,y\n007,1\n")
    assert "column x holds" in refusal(spl, "-e", 'T("a*.csv")')
    assert "no file to read" in refusal(spl, "-e", 'T("b*.csv")')


def test_convert_sorts_by_keys(spl):
    (spl.folder / "a.csv").write_text("it's,my id\nb,2\na,1\n")
    spl("convert", "a.csv", "a.ctx", "--keys", "my id")
    assert value(spl, 'file("a.ctx").open().find(2)') == {"my id": 2, "it's": "b"}


def test_a_template_keeps_styles_formulas_and_sheets(spl):
    book = openpyxl.Workbook()
    book.active["A1"].font = openpyxl.styles.Font(bold=True)
    book.active["A3"] = "=SUM(A1:A2)"
    book.create_sheet("notes")["A1"] = "=Sheet!A3"
    book.save(spl.folder / "a.xlsx")
    fill = 'b.xlscell("A1";["=1+1",date("2031-12-25")]),b.xlscell@i("A1";[[5],[6]]),b.xlsmove(1,"my data")'
    spl("-e", f'b=file("a.xlsx").xlsopen(),{fill},file("b.xlsx").xlswrite(b)')
    book = openpyxl.load_workbook(spl.folder / "b.xlsx")
    sheet = book["my data"]
    assert [cell.value for cell in sheet["A"]] == ["=1+1", 5, 6, None, "=SUM(A1:A4)"]
    assert (sheet["A1"].data_type, sheet["A1"].font.bold, sheet["A3"].font.bold) == ("s", True, True)
    assert sheet["B1"].value == datetime.datetime(2031, 12, 25)
    assert book["notes"]["A1"].value == "='my data'!A5"


def test_the_epoch_of_1904(spl):
    book = openpyxl.Workbook()
    book.epoch = openpyxl.utils.datetime.CALENDAR_MAC_1904
    book.active.append([datetime.date(2031, 12, 25), "007"])
    book.save(spl.folder / "a.xlsx")
    spl("-e", 'file("a.xlsx").xlsexport@aw([[date("1999-01-02")]])')
    assert value(spl, 'file("a.xlsx").xlsimport@w()') == [["2031-12-25", "007"], ["1999-01-02", None]]


def record(data):
    return struct.pack(">i", len(data)) + data


def splx(cell, tip, encrypted=0):
    cells = record(struct.pack(">ii", 1, 1) + record(cell) + record(tip))
    number = record(b"\0" + record(b"n") + b"\x04" + struct.pack(">i", 7) + b"\xff")
    text = record(b"\0" + record(b"s") + b"\x01\0\x03007\xff")
    body = struct.pack(">ii", 1, 1) + record(b"") * 2 + cells + record(b"\0\2" + number + text)
    return b"RQQR\1\4" + record(b"") * 2 + bytes([encrypted]) + record(body) + b"RQQR"


def test_binary_scripts_run_and_convert(spl):
    (spl.folder / "a.splx").write_bytes(splx(b'=[n\\2,s,"\xed\xa0\xbd\xed\xb8\x80"]', b"halves it"))
    spl("convert", "a.splx", "b.spl")
    assert "/A1: halves it" in (spl.folder / "b.spl").read_text()
    for name in ("a.splx", "b.spl"):
        assert json.loads(spl("--format=json", name)) == [3, "007", "😀"]
    (spl.folder / "c.dfx").write_bytes(splx(b"=1", b"", encrypted=1))
    report = spl.run("check", ".").stdout
    assert "c.dfx" in report and "has a password" in report and "problems in 1 of 3 scripts" in report


def test_esproc_btx_is_read_and_never_changed(spl):
    rows = b"\x91\x00\xb2\x00\x7f" + b"\x15\x40\x7d\x30\0\1" + b"\x20\x02\x01\x83\x22\x82\x00\xc2hi"
    original = b"rqtbx\x50" + struct.pack(">iq", 0, 3) + b"\x82\xc1a\xc1b" + rows
    (spl.folder / "a.btx").write_bytes(original)
    expected = [{"a": 256, "b": "007"}, {"a": 1.25, "b": "2000-01-02"}, {"a": -1.25, "b": [None, "hi"]}]
    assert value(spl, 'T("a.btx")') == value(spl, 'file("a.btx").import@b()') == expected
    assert "written by esProc" in refusal(spl, "-e", 'file("a.btx").export@ab([{a:1,b:2}])')
    assert (spl.folder / "a.btx").read_bytes() == original
    (spl.folder / "a.ctx").write_bytes(b"rqdwgtc" + bytes(9000))
    assert "from-esproc.md" in refusal(spl, "convert", "a.ctx", "b.ctx")


def test_one_column_with_semicolons_stays_one(spl):
    (spl.folder / "a.csv").write_text("name\nSmith; Jo\nDoe; Al\n")
    assert value(spl, 'T("a.csv").(name)') == ["Smith; Jo", "Doe; Al"]


@pytest.mark.parametrize("words", [["a.etl"], ["convert", "a.etl", "a.spl"], ["etl", "run", "a.etl"]])
def test_an_etl_job_of_esproc_is_refused(spl, words):
    (spl.folder / "a.etl").write_text("{}")
    assert "esProc's ETL tool" in refusal(spl, *words)


@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_snappy_pages_of_every_shape(spl, version):
    chance = random.Random(1)
    texts = [chance.choice(["", "ab" * n, chance.randbytes(n % 200).hex(), None]) for n in range(3000)]
    table = pa.table({"s": texts, "x": [chance.randrange(999) / 8 for _ in texts], "none": [None] * 3000})
    pq.write_table(table, spl.folder / "a.parquet", data_page_version=version, use_dictionary=["x"])
    assert value(spl, 'T("a.parquet")') == table.to_pylist()
    start = pq.read_metadata(spl.folder / "a.parquet").row_group(0).column(0).data_page_offset
    with (spl.folder / "a.parquet").open("r+b") as file:
        file.seek(start + 20_000)
        file.write(b"\xff" * 1000)
    assert "a page is damaged" in refusal(spl, "-e", 'T("a.parquet")')


@pytest.mark.parametrize("extension", ["parquet", "ctx", "csv", "jsonl"])
def test_coded_text_and_decimals_in_many_row_groups(spl, extension):
    rows = '300000.new(~:id,if(~%9>0,"city of the number "/(~%7)):city,decimal(~)*decimal("0.01"):fee)'
    spl("-e", f'T("a.parquet":{rows}),T("b.{extension}":T("a.parquet"))')
    totals = ".groups(city;sum(id):ids,round(sum(fee)*100):cents)"
    assert value(spl, f'T("b.{extension}"){totals}') == value(spl, rows + totals)
    assert pq.read_table(spl.folder / "a.parquet")["fee"][-1].as_py() == decimal.Decimal("3000.00")


@pytest.mark.parametrize("reading", ['T("a.csv",a,b)', 'file("a.csv").import@tc()'])
@pytest.mark.parametrize(
    ("usual", "late", "expected"),
    [
        ("1", "2", [1, 2]),
        ("1", "2.5", [1.0, 2.5]),
        ("1", "007", ["1", "007"]),
        ("1", '" "', [1, None]),
        ("", "2", [None, 2]),
        ("2031-01-02", "2031-01-02 03:04:05", ["2031-01-02 00:00:00", "2031-01-02 03:04:05"]),
    ],
)
def test_a_late_row_sets_the_type_of_all(spl, reading, usual, late, expected):
    (spl.folder / "a.csv").write_text(
        "a,b\n" + f"some text to fill the sample,{usual}\n" * 50_000 + f"x\ny,{late}\n"
    )
    ends, said = warned(spl, f"{reading}.m([1,-1]).(b)")
    assert list(map(repr, ends)) == list(map(repr, expected))
    assert said.count("missing items") == 1


@pytest.mark.parametrize(
    ("text", "expected", "warning"),
    [
        ("a\tb\n1,5\t1.200\n2,25\t7\n", [[1.5, 1200], [2.25, 7]], ""),
        ('a,b\n"1,5",1.200\n"2,25",7\n', [[1.5, 1.2], [2.25, 7]], "may part thousands"),
        ("a,b\n1.5,1.200\n2.25,7\n", [[1.5, 1.2], [2.25, 7]], ""),
        ("Price, EUR;Weight, kg\n1,5;2,5\n3,5;4,5\n", [[1.5, 2.5], [3.5, 4.5]], ""),
        ("phone,change\n+441234567,+5\n15551234,-2\n", [["+441234567", 5], ["15551234", -2]], ""),
        ("1,2\n3,4\n", [[3, 4]], "the first row holds no names"),
    ],
)
def test_numbers_are_not_silently_misread(spl, text, expected, warning):
    (spl.folder / "a.csv").write_text(text)
    rows, said = warned(spl, 'T("a.csv").(~.array())')
    assert rows == expected
    assert warning in said if warning else not said


def test_more_digits_than_a_float_holds_are_kept(spl):
    (spl.folder / "a.csv").write_text(
        "a,b\n12345678901234567.89,0.30000000000000004\n1.5,1.5000000000000000000\n"
    )
    assert (
        spl("--format=csv", "-e", 'T("a.csv")') == "a,b\n12345678901234567.89,0.30000000000000004\n1.5,1.5\n"
    )


def test_other_packings_are_read_or_named(spl):
    text = b"a\n1\n"
    (spl.folder / "a.csv.zst").write_bytes(b"P*M\x18\2\0\0\0ab" + pa.compress(text, "zstd", asbytes=True))
    assert value(spl, 'T("a.csv.zst")') == [{"a": 1}]
    with tarfile.open(spl.folder / "a.csv.gz", "w:gz") as archive:
        archive.add(spl.folder / "a.csv.zst", "inner.csv")
    assert "packed with tar" in refusal(spl, "-e", 'T("a.csv.gz")')
    for name, packed in (("bzip2", bz2.compress(text)), ("xz", lzma.compress(text))):
        (spl.folder / "a.csv").write_bytes(packed)
        assert f"packed with {name}" in refusal(spl, "-e", 'T("a.csv")')


def test_json_says_when_a_field_has_no_one_type(spl):
    (spl.folder / "a.jsonl").write_text('{"a":1,"b":2}\n{"a":"n/a","b":3}\n')
    assert "field a holds both numbers and text" in warned(spl, 'T("a.jsonl")')[1]
    assert value(spl, 'T("a.jsonl",b).(b)') == [2, 3]
    (spl.folder / "a.jsonl").write_text('{"a":null}\n' * 300_000 + '{"a":"2031-01-02"}\n')
    assert "Add @e" in refusal(spl, "-e", 'T@c("a.jsonl").total(max(a))')
    assert value(spl, 'T@ce("a.jsonl").total(max(year(a)))') == 2031


def test_a_workbook_says_what_may_be_missed(spl):
    spl("-e", 'T("a.xlsx":[{n:"12",zip:"007"}]),file("a.xlsx").xlsexport@ta([{x:1}];"more")')
    rows, said = warned(spl, 'T("a.xlsx")')
    assert rows == [{"n": "12", "zip": "007"}]
    assert "sheet more has values too" in said and "column n holds" in said and "column zip" not in said
    assert value(spl, 'T("a.xlsx";"more")') == [{"x": 1}]


def test_a_sheet_moves_to_a_workbook_of_another_epoch(spl):
    book = openpyxl.Workbook()
    book.epoch = openpyxl.utils.datetime.CALENDAR_MAC_1904
    book.active["B2"] = datetime.date(2031, 1, 2)
    book.create_sheet("stays")
    book.save(spl.folder / "a.xlsx")
    move = 'a=file("a.xlsx").xlsopen(),b=file("b.xlsx").xlsopen(),a.xlsmove(1,"moved";b)'
    names, said = warned(spl, f'T("b.xlsx":[{{x:1}}]),{move},file("b.xlsx").xlswrite(b),a.(stname)')
    assert names == ["stays"] and "only its values" in said
    assert openpyxl.load_workbook(spl.folder / "b.xlsx")["moved"]["B2"].value == datetime.datetime(2031, 1, 2)
