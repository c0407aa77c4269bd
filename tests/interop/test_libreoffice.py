"""What LibreOffice Calc holds after opening a file, read from its own flat format."""
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support.capture import Capture
from support.commands import pdconv, tool
from support.exports import AWKWARD, AWKWARD_NAMES, AWKWARD_PERIOD, bundled
from support.reported import reported

TABLE, OFFICE, TEXT, DRAW = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
                             for name in ("table", "office", "text", "drawing"))
UTF8, ENGLISH, GERMAN = 76, 1033, 1031


def csv_filter(separator=",", language=ENGLISH):
    """The last option has formulas evaluated."""
    return f"--infilter=CSV:{ord(separator)},34,{UTF8},1,,{language},false,false,false,false,false,0,true"


def value(cell):
    if cell.get(TABLE + "formula"):
        return "FORMULA"
    if cell.get(OFFICE + "value"):
        return float(cell.get(OFFICE + "value"))
    return "\n".join("".join(line.itertext()) for line in cell.findall(TEXT + "p"))


def opened(name, *options):
    tool("soffice", "--headless", *options, "--convert-to", "fods", name)
    return ElementTree.parse(Path(name).with_suffix(".fods")).find(f"{OFFICE}body/{OFFICE}spreadsheet")


def records(book, sheet):
    rows = [[value(cell) for cell in row for _ in range(int(cell.get(TABLE + "number-columns-repeated", 1)))]
            for row in book.find(f"{TABLE}table[@{TABLE}name='{sheet}']").findall(TABLE + "table-row")]
    return [dict(zip(rows[0], row)) for row in rows[1:] if any(row)]


def totals(rows, *keys):
    sums = Counter()
    for row in rows:
        sums[tuple(row[key] for key in keys)] += row["period"]
    return sums


def test_awkward_names_in_xlsx():
    pdconv(AWKWARD, "-o", "out.xlsx")
    rows = records(opened("out.xlsx"), "Samples")
    assert [(row["comm"], row["period"], row["pid"]) for row in rows] == [
        (name, str(AWKWARD_PERIOD), pid) for pid, name in enumerate(AWKWARD_NAMES, 100)]


def test_text_that_looks_like_an_escape():
    capture = Capture()
    capture.comm("_x0041_ _x9_ __x64_sys_read _x0009_ _x5f_")
    capture.sample(1)
    pdconv(capture.save(), "-o", "out.xlsx")
    assert records(opened("out.xlsx"), "Samples")[0]["comm"] == "_x0041_ _x9_ __x64_sys_read _x0009_ _x5f_"


@pytest.mark.parametrize("name, options, reading", [
    ("out.csv", [], csv_filter()), ("out.tsv", [], csv_filter("\t")),
    ("out.csv", ["--bom", "--separator", ";"], csv_filter(";", GERMAN))], ids=["csv", "tsv", "german"])
def test_awkward_names_in_csv(name, options, reading):
    pdconv(AWKWARD, "-o", name, *options)
    rows = records(opened(name, reading), "out")
    assert [row["comm"] for row in rows] == ["'=1+1", "'@SUM(A1)", *AWKWARD_NAMES[2:]]
    assert [row["elapsed"] for row in rows] == [number / 1e9 for number in range(8)]


def test_without_the_guard_a_formula_would_run():
    pdconv(AWKWARD, "-o", "out.csv", "--csv-verbatim")
    assert records(opened("out.csv", csv_filter()), "out")[0]["comm"] == "FORMULA"


def test_totals_and_charts_in_xlsx():
    capture = bundled("s390x/group")
    pdconv(*capture, "-o", "out.xlsx")
    book = opened("out.xlsx")
    assert totals(records(book, "Samples"), "event", "comm") == reported(capture, "comm")
    assert totals(records(book, "Top symbols"), "event", "symbol") == reported(capture, "symbol")
    assert len(list(book.iter(DRAW + "object"))) == 2


def test_totals_in_csv():
    capture = bundled("s390x/group")
    pdconv(*capture, "-o", "out.csv")
    assert totals(records(opened("out.csv", csv_filter()), "out"), "event", "comm") == reported(capture, "comm")
