"""Time scans of an Iceberg table of 10M rows with no deletes, and with a million equality deletes.

Needs pyarrow and numpy.
"""

import argparse
import io
import json
import pathlib
import resource
import statistics
import subprocess
import tempfile
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

import process
import report
from query import BenchError

ROWS, DATA_FILES, DELETES, MANY_FILES = 10_000_000, 20, 1_000_000, 500
TURNS, FACTOR = 3, 2
COLUMNS = {"id": "long", "email": "string", "amount": "double", "city": "string", "visits": "long"}
FIELD_IDS = {name: number for number, name in enumerate(COLUMNS, 1)}
SCANS = {
    "all columns": "count(*), sum(visits), sum(id), max(email), max(amount), max(city)",
    "one column": "count(*), sum(visits)",
}
DATA, EQUALITY_DELETES = 0, 2
LAYOUTS = {"no deletes": None} | {
    f"by {key}, in {files} file{'s' * (files > 1)}": (key, files)
    for key in ("id", "email")
    for files in (1, MANY_FILES)
}


def avro_value(value: object) -> bytes:
    """Encode a number, a text, an array (a list) or a record (a dict)."""
    if isinstance(value, dict):
        return b"".join(map(avro_value, value.values()))
    if isinstance(value, list):
        return (avro_value(len(value)) if value else b"") + b"".join(map(avro_value, value)) + b"\0"
    if isinstance(value, str):
        return avro_value(len(value.encode())) + value.encode()
    assert isinstance(value, int) and value >= 0
    zigzag, out = 2 * value, io.BytesIO()
    while zigzag > 0x7F:
        out.write(bytes([zigzag & 0x7F | 0x80]))
        zigzag >>= 7
    return out.getvalue() + bytes([zigzag])


def avro_type(name: str, value: object) -> object:
    if isinstance(value, dict):
        fields = [{"name": key, "type": avro_type(key, part)} for key, part in value.items()]
        return {"type": "record", "name": name, "fields": fields}
    if isinstance(value, list):
        return {"type": "array", "items": "int"}
    return "string" if isinstance(value, str) else "long"


def write_avro(path: pathlib.Path, records: Sequence[dict[str, Any]]) -> None:
    marker = bytes(range(16))
    header = [{"key": "avro.schema", "value": json.dumps(avro_type("entry", records[0]))}]
    block = b"".join(map(avro_value, records))
    counts = avro_value(len(records)) + avro_value(len(block))
    path.write_bytes(b"Obj\1" + avro_value(header) + marker + counts + block + marker)


def users(numbers: Any) -> Any:
    """Ids are scattered, so that no table of them is small and no bound would rule a delete file out."""
    ids = numbers * 2_654_435_761 % (1 << 40)
    return pa.table(
        {
            "id": ids,
            "email": pc.binary_join_element_wise("user", pc.cast(pa.array(numbers), pa.string()), "@example.com", ""),
            "amount": ids % 1_000_003 / 100,
            "city": pc.binary_join_element_wise("city", pc.cast(pa.array(ids % 997), pa.string()), " "),
            "visits": ids % 1009,
        }
    )


def write_file(path: pathlib.Path, rows: Any, content: int, sequence: int) -> dict[str, Any]:
    """Write a Parquet file, and return its entry in a manifest."""
    schema = pa.schema(field.with_metadata({"PARQUET:field_id": str(FIELD_IDS[field.name])}) for field in rows.schema)
    pyarrow.parquet.write_table(rows.cast(schema), path, compression="zstd")
    file = {
        "content": content,
        "file_path": str(path),
        "file_format": "PARQUET",
        "partition": {},
        "record_count": len(rows),
        "file_size_in_bytes": path.stat().st_size,
        "equality_ids": [FIELD_IDS[name] for name in rows.column_names if content == EQUALITY_DELETES],
    }
    return {"status": 1, "sequence_number": sequence, "data_file": file}


def write_snapshot(home: pathlib.Path, number: int, commits: list[list[dict[str, Any]]]) -> pathlib.Path:
    """Write a manifest for each commit, and return the metadata file."""
    manifests = []
    for sequence, entries in enumerate(commits, 1):
        path = home / f"metadata/{number}-m{sequence}.avro"
        write_avro(path, entries)
        listed = {"manifest_path": str(path), "manifest_length": path.stat().st_size, "partition_spec_id": 0}
        manifests.append(listed | {"added_files_count": len(entries), "existing_files_count": 0})
    manifest_list = home / f"metadata/snap-{number}.avro"
    write_avro(manifest_list, manifests)
    fields = [{"id": FIELD_IDS[name], "name": name, "type": kind} for name, kind in COLUMNS.items()]
    metadata = {
        "format-version": 2,
        "location": str(home),
        "schemas": [{"type": "struct", "fields": fields}],
        "current-snapshot-id": 1,
        "snapshots": [{"snapshot-id": 1, "manifest-list": str(manifest_list)}],
    }
    path = home / f"metadata/v{number}.metadata.json"
    path.write_text(json.dumps(metadata))
    return path


def write_tables(home: pathlib.Path) -> dict[str, tuple[pathlib.Path, list[int]]]:
    """Return, for each layout, its metadata file and the first two values of a right answer."""
    for folder in ("data", "metadata"):
        (home / folder).mkdir(parents=True)
    data, visits = [], 0
    for n, numbers in enumerate(np.array_split(np.arange(ROWS), DATA_FILES)):
        rows = users(numbers)
        visits += pc.sum(rows["visits"]).as_py()
        data.append(write_file(home / f"data/{n}.parquet", rows, DATA, 1))
    deleted = users(np.random.default_rng(1).choice(ROWS, DELETES, replace=False))
    tables = {}
    for number, (name, layout) in enumerate(LAYOUTS.items()):
        commits, answer = [data], [ROWS, visits]
        if layout:
            key, files = layout
            for n in range(files):
                rows = deleted.select([key]).slice(n * DELETES // files, DELETES // files)
                commits.append([write_file(home / f"data/deletes-{number}-{n}.parquet", rows, EQUALITY_DELETES, n + 2)])
            answer = [ROWS - DELETES, visits - pc.sum(deleted["visits"]).as_py()]
        tables[name] = (write_snapshot(home, number, commits), answer)
    return tables


def wall_and_cpu_ms(command: list[str]) -> tuple[float, float]:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    wall = process.wall_ms(command)
    return wall, 1000 * (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def measure(binary: str, tables: dict[str, tuple[pathlib.Path, list[int]]], scan: str) -> None:
    commands = {}
    for name, (metadata, answer) in tables.items():
        commands[name] = [binary, "--format=jsonl", "-e", f"SELECT {SCANS[scan]} FROM '{metadata}'"]
        if list(json.loads(subprocess.check_output(commands[name])).values())[:2] != answer:
            raise BenchError(f"the answer is wrong: {name}")
    turns = [{name: wall_and_cpu_ms(command) for name, command in commands.items()} for _ in range(TURNS)]
    wall, cpu = ({name: statistics.median(turn[name][part] for turn in turns) for name in commands} for part in (0, 1))
    rows = []
    for name, command in commands.items():
        ratio, cpu_ratio = wall[name] / wall["no deletes"], cpu[name] / cpu["no deletes"]
        times = [report.ms(wall[name]), report.times(ratio), report.ms(cpu[name]), report.times(cpu_ratio)]
        verdict = report.verdict(ratio <= FACTOR) if LAYOUTS[name] else ""
        rows.append([name, *times, report.mb(process.usage(command).peak_mb), verdict])
    header = ["Deletes", "Time", "Ratio", "CPU time", "Ratio", "Peak memory", f"At most {FACTOR}×"]
    report.table(f"A scan of {scan} of {ROWS:,} rows, with {DELETES:,} equality deletes", header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the minisql program")
    parser.add_argument("--keep", type=pathlib.Path, help="a new folder in which the tables stay")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        tables = write_tables((arguments.keep or pathlib.Path(temporary)).resolve())
        for scan in SCANS:
            measure(arguments.binary, tables, scan)


if __name__ == "__main__":
    main()
