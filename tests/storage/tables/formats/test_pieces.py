import csv
import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storage.errors import InputError
from storage.tables.formats import blocks, delimited
from storage.tables.formats.pieces import read_pieces
from storage.tables.layout import Layout

LAYOUT = Layout({"a": "alpha", "b": "beta"}, needs=(("a",), ("b",)))
CELL = st.text('xy\u00e9\u2028,;\t"\n\\', max_size=5)


def cells(path):
    pieces = read_pieces(path, LAYOUT)
    return [(a or "", b or "") for piece in pieces for a, b in piece.rows.select("a", "b").rows()]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(CELL, CELL, CELL), min_size=1, max_size=8),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.integers(1, 60),
)
def test_what_csv_and_json_wrote_comes_back_wherever_blocks_end(
    tmp_path_factory, rows, separator, quoting, block
):
    table, lines = (tmp_path_factory.getbasetemp() / name for name in ("any.csv", "any.jsonl"))
    header = ("beta", "other", "alpha")
    with table.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator, quoting=quoting).writerows([header, *rows])
    records = (dict(zip(header, row, strict=True)) for row in rows)
    lines.write_text("\n".join(json.dumps(each, ensure_ascii=False) for each in records), "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK", block)
        patch.setattr(delimited, "HEADER_DEPTH", 2)
        assert cells(table) == cells(lines) == [(row[2], row[0]) for row in rows]


def test_line_numbers_hold_across_blocks_and_cells_of_several_lines(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 4)
    monkeypatch.setattr(delimited, "HEADER_DEPTH", 2)
    path = tmp_path / "t.csv"
    path.write_text('Title\nalpha,beta\n3,x\n4,x\n5,"x\ny\nz"\n8,x\n9,x\n10,x')
    pieces = list(read_pieces(path, LAYOUT))
    assert len(pieces) > 2
    found = [row for piece in pieces for row in piece.rows.select("place", "a").rows()]
    assert found == [(line, str(line)) for line in (3, 4, 5, 8, 9, 10)]


def test_an_endless_line_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "LONGEST_RECORD", 100)
    (tmp_path / "t.csv").write_text("alpha,beta\n" + "x" * 1000)
    with pytest.raises(InputError, match="has a line of over"):
        cells(tmp_path / "t.csv")


def test_a_workbook_with_a_title_row(tmp_path):
    main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    links = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    package = "http://schemas.openxmlformats.org/package/2006/relationships"

    def row(*values):
        text, number = '<c t="inlineStr"><is><t>{}</t></is></c>', "<c><v>{}</v></c>"
        return "<row>" + "".join((text if isinstance(v, str) else number).format(v) for v in values)

    def link(kind, target):
        one = f'<Relationship Id="r1" Type="{links}/{kind}" Target="{target}"/>'
        return f'<Relationships xmlns="{package}">{one}</Relationships>'

    data = "</row>".join([row("Report"), row("Alpha", "Beta"), row("x", 34500000001), ""])
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w") as book:
        book.writestr("_rels/.rels", link("officeDocument", "xl/workbook.xml"))
        book.writestr("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/one.xml"))
        book.writestr(
            "xl/workbook.xml",
            f'<workbook xmlns="{main}" xmlns:r="{links}"><sheets>'
            '<sheet name="One" sheetId="1" r:id="r1"/></sheets></workbook>',
        )
        book.writestr(
            "xl/worksheets/one.xml",
            f'<worksheet xmlns="{main}"><sheetData>{data}</sheetData></worksheet>',
        )
    assert cells(tmp_path / "t.xlsx") == [("x", "34500000001")]
