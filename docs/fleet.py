"""Usage: spark-submit fleet.py CAPTURES TABLE QUERIES.sql

Converts each CAPTURES/RELEASE/HOST.data to TABLE/RELEASE/HOST.parquet on Spark's executors, and
prints the answers to the queries. Every executor needs pdconv and both folders.
"""
import os
import subprocess
import sys
from pathlib import Path

from pyspark.sql import SparkSession

FIELDS = "timestamp,event,period,comm,dso,symbol,callchain"
CAPTURES_PER_TASK = 25
DAMAGED = 3


def convert(capture: Path, table: Path) -> list[str]:
    """Returns what went wrong, if anything did."""
    release, host = capture.parent.name, capture.stem
    output = table / release / f"{host}.parquet"
    # A file appears whole or not at all, so a task that is retried can trust what it finds.
    if output.exists() and output.stat().st_mtime > capture.stat().st_mtime:
        return []
    output.parent.mkdir(parents=True, exist_ok=True)
    output.unlink(missing_ok=True)
    result = subprocess.run(["pdconv", capture, "-o", output, "--quiet", "--jobs", "1", "--fields", FIELDS,
                             "--label", f"release={release}", "--label", f"host={host}"],
                            capture_output=True, text=True, errors="replace")
    if result.returncode == DAMAGED:
        os.utime(output, (0, 0))  # so that the next run speaks of it too
    verdict = "kept in part" if result.returncode == DAMAGED else "left out"
    return [f"{verdict}: {capture}\n{result.stderr}"] if result.returncode else []


def main(captures: Path, table: Path, queries: Path) -> int:
    paths = sorted(captures.glob("*/*.data"))
    if not paths:
        sys.exit(f"{captures} has no RELEASE/HOST.data")
    spark = SparkSession.builder.appName("pdconv fleet").getOrCreate()
    tasks = max(spark.sparkContext.defaultParallelism, len(paths) // CAPTURES_PER_TASK)
    faults = spark.sparkContext.parallelize(paths, tasks).flatMap(lambda path: convert(path, table)).collect()
    sys.stderr.writelines(faults)

    samples = spark.read.parquet(f"file://{table}", recursiveFileLookup=True, pathGlobFilter="*.parquet")
    samples.createTempView("samples")
    for statement in filter(str.strip, queries.read_text().split(";\n")):
        answer = spark.sql(statement)
        if answer.columns:
            answer.show(1000, truncate=False)
    spark.stop()
    return DAMAGED if faults else 0


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    sys.exit(main(*(Path(argument).resolve() for argument in sys.argv[1:])))
