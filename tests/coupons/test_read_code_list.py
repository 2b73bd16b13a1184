import io
import random
import zipfile
from datetime import date

import openpyxl
import pytest

from coupons.codes import ALPHABET, new_code
from coupons.partner import code_list, files
from coupons.partner.files import BadList
from coupons.partner.layout import WhichColumn, WhichRow

CODES = ["004711", "TEA-5R8N", "7Q2WMM46", "000123456789012345"]


def lines(pattern, head="", end="\n", codes=CODES):
    return head + "".join(pattern.format(code, n=n) + end for n, code in enumerate(codes, 1))


def workbook(*sheets, number_format=None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
            if number_format:
                sheet.cell(sheet.max_row, 1).number_format = number_format
    book.save(file)
    return file.getvalue()


def opened(content, **options):
    return code_list.read_codes(
        io.BytesIO(content.encode() if isinstance(content, str) else content), **options
    )


def read(content, **options):
    with opened(content, **options) as codes:
        return [code for chunk in codes.chunks() for code in chunk]


SAME = {
    "plain": lines("{}", "code\n"),
    "no header": "\r\n".join(CODES),
    "old Mac lines": lines("{}", "Coupon code\r", "\r"),
    "BOM": lines("{},春茶", '"券码",备注\r\n', "\r\n").encode("utf-8-sig"),
    "GBK": lines("{n},{},春茶读者专享", "序号,兑换码,备注\r\n", "\r\n").encode("gbk"),
    "Windows-1252": lines("Café crème;{}", "Libellé;Code\n").encode("cp1252"),
    "UTF-16 and tabs": lines("{}\tspring", "Code\tNote\r\n", "\r\n").encode("utf-16"),
    "title and blanks": lines("tea; {} \n;", "Our codes, first batch;\n;\nNote;CODE\n").lower(),
    "title that names codes": lines("{n},{}", "兑换码\n序号,券码（必填）\n"),
    "dated title": lines("x,{}", "Exported,2031-03-01\nNote,Code\n"),
    "unknown headings": lines("{n},{},spring", "No,Serial,Note\n"),
    "numbered without a header": lines("{n},{},优惠码"),
    "kept as text": lines('="{}"', "code\n"),
    "quoted notes": lines('"a;b\nc",{}', "note,code\n"),
    "full width": lines("{}", "code\n").replace("TEA-5", "ＴＥＡ－５"),
    "xlsx": workbook([["春茶"], [], ["序号", "券码"], *([n, code] for n, code in enumerate(CODES))]),
    "xlsx behind a cover": workbook([["Read me"]], [], [["Code"], *([code] for code in CODES)]),
}


@pytest.mark.parametrize("form", SAME)
def test_a_list_is_read_however_it_was_saved(form):
    assert read(SAME[form]) == CODES


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-16"])
@pytest.mark.parametrize("count", [1, 3000])
def test_a_chinese_heading_is_understood_above_few_or_many_random_codes(encoding, count):
    numbers = random.Random(count)
    codes = [f"{numbers.getrandbits(64):X}" for _ in range(count)]
    assert read(lines("P{n},{}", "批次,券码\n", codes=codes).encode(encoding)) == codes


def test_a_gbk_heading_is_not_outweighed_by_the_latin_letters_below_it():
    letters = random.Random(1)
    codes = ["".join(letters.choices(ALPHABET, k=16)) for _ in range(3000)]
    with opened(lines("{}", "券码\n", codes=codes).encode("gbk")) as listed:
        assert (listed.layout.heading, listed.count) == ("券码", 3000)


def test_a_first_code_without_a_digit_is_not_taken_for_a_heading():
    codes = ["ACDEFGHJKMNPQRTW", new_code(), "12E45"]
    assert read("\n".join(codes)) == codes


def test_a_word_above_the_codes_is_asked_about():
    with pytest.raises(WhichRow, match="Row 1: “SPRING”"):
        read("SPRING\nTEA-10\n")
    assert read("SPRING\nTEA-10\n", first_row=1) == ["SPRING", "TEA-10"]
    assert read("SPRING\nTEA-10\n", first_row=2) == ["TEA-10"]


@pytest.mark.parametrize("head", ["", "Serial,PIN\n", "卡号,卡密\n"])
def test_two_likely_columns_are_asked_about(head):
    content = lines("S{n}0,{}", head)
    with pytest.raises(WhichColumn) as question:
        read(content)
    assert list(question.value.columns) == ["A", "B"]
    for column in ["b", "2", *head.strip().split(",")[1:]]:
        assert read(content, column=column) == CODES


def test_numeric_cells_are_read_as_the_spreadsheet_shows_them():
    assert read(workbook([["code"], [4711]], number_format="000000")) == ["004711"]
    assert read(workbook([["code"], [4711]], number_format=r"000\-000")) == ["004-711"]
    with opened(workbook([["Spring"], ["code"], [999_999_999_999_999]])) as codes:
        assert codes.first_codes == ["999999999999999"]
        assert "“Spring”" in codes.notes[0]
        assert "leading zero" in codes.notes[1]


def test_rows_without_a_code_are_skipped_and_reported():
    with opened("n,code\n1,A1\n2,\n3,B2\n4,\n") as codes:
        assert codes.first_codes == ["A1", "B2"]
        assert codes.notes == ["Rows skipped for having no code: 2. The first is row 3."]


def other_zip():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("codes.txt", "A1")
    return file.getvalue()


REFUSED = [
    ("code\n004711\n3.07E+21\n", "Row 3: a spreadsheet .*3.07E.21"),
    ("3E+21\n004711\n", "Row 1: a spreadsheet"),
    ("code;note\n3,07E+21;x\n", "Row 2: a spreadsheet"),
    ("code\n4711.0\n", "Row 2: a spreadsheet"),
    ("code\nA1\n3,07E+21\n", "Row 3: it has more columns"),
    (workbook([["code"], ["A1"], [1234567890123450]]), "Row 3: a spreadsheet"),
    (workbook([["code"], [], [date(2031, 3, 1)]]), "Row 3: a spreadsheet"),
    (workbook([["code"], [1.5]]), "Row 2: a spreadsheet"),
    ("code\nTEA10\n\n004711\nｔｅａ10\n", "Row 5: .* duplicate of row 2"),
    ("code\nA1\n" + "B" * 65, "Row 3: .* longer than 64"),
    ("code\nCAFE1\nCAFÉ1\n", "Row 3: “CAFÉ1” is not a code"),
    ("code\nA1\nTotal: 1\n", "Row 3: .* is not a code"),
    ("code\nA1\n#N/A\n", "Row 3: .* placeholder"),
    ("n,code\n1,\n2,\n", "Column B has no codes"),
    ("code\nA1\ncode\nB2\n", "Row 3: it repeats the heading"),
    ("A1\nB2\ncode\nC3\n", "Row 1: “A1” could be a code"),
    ('code,note\nA1,"open\nB2,x\n', "Row 2 cannot be read"),
    ("code\n", "no codes"),
    ("", "no codes"),
    (workbook([["code"], ["A1"]], [["code"], ["B2"]]), "More than one sheet"),
    (workbook([["code"], ["A1"]])[:900], "damaged"),
    (other_zip(), "not an xlsx"),
    (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old .xls"),
]


@pytest.mark.parametrize(("content", "words"), REFUSED, ids=[words for _, words in REFUSED])
def test_a_fault_is_refused_with_its_row_and_cause(content, words):
    with pytest.raises(BadList, match=words):
        read(content)


def test_reading_stops_at_the_first_code_past_the_limit(monkeypatch):
    monkeypatch.setattr(code_list, "MOST_CODES", 4)
    assert read(SAME["plain"]) == CODES
    with pytest.raises(BadList, match=r"Row 6: .*1,000,000"):
        read(SAME["plain"] + "X1\n")


def test_a_workbook_that_unpacks_too_large_is_not_opened(monkeypatch):
    monkeypatch.setattr(files, "MOST_UNPACKED_MIB", 0)
    with pytest.raises(BadList, match="too large once unpacked"):
        read(SAME["xlsx"])
