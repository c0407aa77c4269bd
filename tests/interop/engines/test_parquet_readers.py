"""Parquet in pyarrow, DuckDB and pandas, with their default options."""
import json
import os
import subprocess
from pathlib import Path

import pytest
from support.capture import IP, TIME, Capture, Event
from support.commands import PDCONV, TESTDATA, as_json, pdconv
from support.exports import AWKWARD, AWKWARD_NAMES, bundled
from support.parquet import row_of, without_nulls
from support.reported import reported

duckdb, pandas, arrow = map(pytest.importorskip, ("duckdb", "pandas", "pyarrow.parquet"))

CORPUS = Path(os.environ.get("PDCONV_CORPUS", TESTDATA))
CAPTURES = sorted(path for path in CORPUS.rglob("*.data*") if "symfs" not in path.parts and path.suffix != ".tsv")


def query(sql):
    result = duckdb.connect().execute(sql)
    return [dict(zip([column[0] for column in result.description], row)) for row in result.fetchall()]


def symbols_beside(path):
    flags = {"symfs": "--symfs", "kallsyms": "--kallsyms", "kallsyms.gz": "--kallsyms"}
    return [word for name, flag in flags.items()
            if (path.parent / name).exists() for word in (flag, path.parent / name)]


def comparable(rows):
    return [without_nulls({**row, "elapsed": None}) for row in rows]


@pytest.mark.parametrize("path", CAPTURES, ids=lambda path: str(path.relative_to(CORPUS)))
def test_the_samples_are_those_of_jsonl(path):
    options = symbols_beside(path)
    lines = subprocess.run([PDCONV, path, *options, "-f", "jsonl"], capture_output=True)
    pdconv(path, *options, "-o", "out.parquet", status=lines.returncode)
    if lines.returncode not in (0, 3):
        pytest.skip(lines.stderr.decode())
    table, expected = arrow.read_table("out.parquet"), [json.loads(line) for line in lines.stdout.splitlines()]
    table.validate(full=True)
    rows = table.to_pylist(maps_as_pydicts="strict")
    assert query("FROM 'out.parquet'") == rows
    assert pandas.read_parquet("out.parquet").shape == (len(expected), table.num_columns)
    if "callchain" in table.column_names:
        assert comparable(rows) == [row_of(sample) for sample in expected]
    else:
        assert [without_nulls(row) for row in rows] == [pytest.approx(counts, rel=1e-14) for counts in expected]


def test_hosts_that_recorded_different_things_are_one_table():
    captures = {"a": bundled("s390x/group"), "b": bundled("ppc32/faults"), "c": bundled("ppc32/tracepoints")}
    os.mkdir("fleet")
    for host, capture in captures.items():
        pdconv(*capture, "-o", f"fleet/{host}.parquet", "--label", f"host={host}")
    expected = {(host, event): period for host, capture in captures.items()
                for (event, ), period in reported(capture).items()}
    rows = query("SELECT host, event, sum(period) AS cost FROM 'fleet/*.parquet' GROUP BY ALL")
    assert {(row["host"], row["event"]): row["cost"] for row in rows} == expected
    assert pandas.read_parquet("fleet").groupby(["host", "event"])["period"].sum().to_dict() == expected
    switches = [sample["fields"]["next_pid"] for sample in as_json(*captures["c"])["samples"]
                if "next_pid" in sample["fields"]]
    assert switches and query("SELECT sum(CAST(fields['next_pid'] AS INT)) AS sum FROM 'fleet/*.parquet'") == [
        {"sum": sum(switches)}]


def test_row_groups_and_their_statistics():
    """Addresses outgrow their dictionary, and lie on both sides of 2^63."""
    capture = Capture("<", Event(sample_type=IP | TIME))
    ips = [i % 300 if i < 20000 else i * 0x9e3779b97f4a7c15 % 2**64 for i in range(600000)]
    capture.records = [capture.pack("IHHQQ", 9, 2, 24, ip, 7 * i + 1) for i, ip in enumerate(ips)]
    pdconv(capture.save(), "-o", "out.parquet")
    file = arrow.ParquetFile("out.parquet")
    assert file.num_row_groups > 2 and file.read(["ip"])["ip"].to_pylist() == ips
    first = file.metadata.row_group(0)
    statistics = first.column(file.schema_arrow.names.index("ip")).statistics
    assert (statistics.min, statistics.max, statistics.null_count) == (0, max(ips[:first.num_rows]), 0)
    assert query(f"SELECT count(*) AS n FROM 'out.parquet' WHERE ip >= {2**63} AND timestamp > {7 * 400000}") == [
        {"n": sum(ip >= 2**63 for ip in ips[400000:])}]


def test_names_as_categories_and_the_footer():
    pdconv(AWKWARD, "-o", "out.parquet")
    table = arrow.read_table("out.parquet", read_dictionary=["comm"])
    assert table["comm"].to_pylist() == AWKWARD_NAMES
    assert json.loads(table.schema.metadata[b"pdconv"])["headers"] == as_json(AWKWARD)["headers"]


def test_a_report():
    command = ["report", *bundled("ppc64/callgraph"), "--children"]
    pdconv(*command, "-o", "report.parquet")
    assert query("FROM 'report.parquet'") == arrow.read_table("report.parquet").to_pylist() == as_json(*command)["rows"]


def test_spark_reads_every_capture_as_one_table(spark_settings):
    spark_settings("local[1]")
    os.mkdir("all")
    for number, path in enumerate(CAPTURES):
        output = Path(f"all/{number}.parquet")
        subprocess.run([PDCONV, path, *symbols_beside(path), "-q", "--label", f"file_number={number}", "-o", output],
                       capture_output=True)
        if output.exists() and "callchain" not in arrow.read_schema(output).names:
            output.unlink()
    sums = """SELECT file_number, count(*) AS n, sum(period) AS period, max(ip) AS ip, sum(timestamp) AS times,
                     max(elapsed) AS elapsed, min(symbol) AS symbol, sum(array_size(callchain)) AS frames,
                     max({get}(callchain, {first}).ip) AS leaf, max({get}(branches, {first}).to) AS target,
                     max(fields['common_pid']) AS field, max(regs_user['sp']) AS sp, count(raw) AS raw
              FROM {table} GROUP BY file_number"""
    spark = pytest.importorskip("pyspark.sql").SparkSession.builder.getOrCreate()
    try:
        spark.read.parquet("all").createTempView("samples")
        spark.table("samples").write.format("noop").mode("overwrite").save()  # decodes every column
        rows = [row.asDict() for row in spark.sql(sums.format(get="get", first=0, table="samples")).collect()]
    finally:
        spark.stop()
    expected = query(sums.replace("array_size", "len").format(get="list_extract", first=1, table="'all/*.parquet'"))
    assert rows and {row["file_number"]: row for row in rows} == {row["file_number"]: row for row in expected}
