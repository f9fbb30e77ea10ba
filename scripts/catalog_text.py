"""The checks of text tables: minisql must read what Spark does, through Hive's own SerDes and its data sources."""

import gzip
import zlib
from pathlib import Path

from catalog_client import Minisql, expect
from catalog_spark import SparkTables
from catalog_spark_tables import COLUMNS, expect_rows_of_spark

ODD_NUMBERS = [
    *["1", "+1", " 1", "1 ", "1.9", "1.", ".5", "-.5", ".", "1.x", "1e2", "128", "-128", "007", "0x10", "1,5", "-"],
    *["1.255", "999.995", "1.5f", "TRUE", "t", "", r"\N", r"\\N", r"a\|b", r"a\nb\rc\td", "Zoë Zoë"],
    *["YWJj", "YQ", "a b"],
]
ODD_NESTING = ["", "a", "a:1,a:2,b", r"\N", r"\N:1,b:\N", ",", "a:1:2,:", r"a\,b:1,c\:d:2", "1,2,3"]
ODD_QUOTES = [
    *['a,"b,c",d', '"a""b","c\\"d",e\\f', 'ab"c"d,  "e" ,""', '"","""",""""""', 'a,"open,c', "", ",", 'a\\,b,"c\\\\"'],
    *['é"x",b', 'x,\\"y\\",z', "a,b,c,d", '"a" "b",c'],
]
SPARK_CSV = ['a,"b,c",d', r'"a\"b","c\\d","e\f"', r'a"b, "c" ,e\"f', '"",,NA', '"NA", ,', "a", "a,b,c,d"]
SPARK_JSON = ['"Name":"a","name2":"b"', '"name":"a"', '"Name":{"k":[1,true]},"at":1700000000', '"Name":1.50,"x":"NaN"']


def create_over(tables: SparkTables, name: str, definition: str, files: dict[str, bytes]) -> None:
    folder = Path(tables.outside.removeprefix("file://"), name)
    folder.mkdir(parents=True)
    for file, content in files.items():
        (folder / file).write_bytes(content)
    tables.run(f"CREATE TABLE {name} {definition} LOCATION '{tables.outside}/{name}'")


def lines_of(rows: list[str], separator: str, first: int = 0, end: str = "\n") -> bytes:
    return "".join(f"{n}{separator}{row}{end}" for n, row in enumerate(rows, first)).encode()


def types_in_text_formats(minisql: Minisql, tables: SparkTables) -> None:
    flat = {name: column for name, column in COLUMNS.items() if "<" not in column[0] and column[0] != "binary"}
    for name, stored, columns in [
        ("hive_text", "STORED AS TEXTFILE", COLUMNS),
        ("spark_json", "USING json OPTIONS (compression 'deflate')", COLUMNS),
        ("spark_csv", "USING csv OPTIONS (header 'true', sep '\\t', compression 'bzip2')", flat),
    ]:
        _, first, second = zip(*columns.values(), strict=True)
        values = ", ".join(f"({n}, {', '.join(row)})" for n, row in enumerate([first, second, ["NULL"] * len(first)]))
        declared = ", ".join(f"{column} {of}" for column, (of, *_) in columns.items())
        tables.run(f"CREATE TABLE {name} (id bigint, {declared}) {stored}", f"INSERT INTO {name} VALUES {values}")
        expect_rows_of_spark(minisql, tables, name, 3)


def odd_lines_of_hive(minisql: Minisql, tables: SparkTables) -> None:
    scalars = ["tinyint", "double", "decimal(5,2)", "boolean", "date", "timestamp", "string", "varchar(3)", "binary"]
    nested = ["array<string>", "map<string,int>", "struct<a:string,b:array<int>>"]
    delimited = r"FIELDS TERMINATED BY '|' ESCAPED BY '\\'"
    delimited += " COLLECTION ITEMS TERMINATED BY ',' MAP KEYS TERMINATED BY ':'"
    for name, types, cells in [("odd_scalars", scalars, ODD_NUMBERS), ("odd_nesting", nested, ODD_NESTING)]:
        rows = ["|".join([cell] * len(types)) for cell in cells]
        files = {
            "plain": lines_of(rows, "|"),
            "short.gz": gzip.compress(lines_of(["", "1|2"], "|", 100, "\r")),
            "long.deflate": zlib.compress(lines_of(["|" * 20], "|", 200, "\r\n")),
        }
        declared = ", ".join(f"c{n} {of}" for n, of in enumerate(types))
        create_over(tables, name, f"(id bigint, {declared}) ROW FORMAT DELIMITED {delimited}", files)
        expect_rows_of_spark(minisql, tables, name, len(rows) + 3)
    serde = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'"
    columns = "(id string, a string, b string, c string)"
    create_over(tables, "odd_csv", f"{columns} {serde}", {"0": lines_of(ODD_QUOTES, ",")})
    expect_rows_of_spark(minisql, tables, "odd_csv", len(ODD_QUOTES))


def odd_lines_of_spark(minisql: Minisql, tables: SparkTables) -> None:
    csv = "(id bigint, a string, b string, c string) USING csv OPTIONS (header 'true', comment '#', nullValue 'NA')"
    create_over(tables, "lax_csv", csv, {"0": b"\n#note\nid,x\n \n#more\n" + lines_of(SPARK_CSV, ",")})
    expect_rows_of_spark(minisql, tables, "lax_csv", len(SPARK_CSV))
    objects = "".join(f'{{"id":{n},{members}}}\n \n' for n, members in enumerate(SPARK_JSON))
    create_over(tables, "lax_json", "(id bigint, Name string, at timestamp) USING json", {"0": objects.encode()})
    expect_rows_of_spark(minisql, tables, "lax_json", len(SPARK_JSON))


def partitions_with_other_delimiters(minisql: Minisql, tables: SparkTables) -> None:
    tables.run(
        "CREATE TABLE mixed (id bigint, name string) PARTITIONED BY (k string)"
        " ROW FORMAT DELIMITED FIELDS TERMINATED BY ','",
        "INSERT INTO mixed VALUES (1, 'a', 'comma')",
        "ALTER TABLE mixed SET SERDEPROPERTIES ('field.delim' = ';')",
        "INSERT INTO mixed VALUES (2, 'b,c', 'semicolon')",
    )
    minisql.query(f"CREATE INDEX by_id ON {tables.schema}.mixed (id)")
    expect_rows_of_spark(minisql, tables, "mixed", 2)
    answer = minisql.query(f"SELECT name FROM {tables.schema}.mixed WHERE id = 2")
    expect(answer.tuples(), [("b,c",)])
    answer.expect_counters(files_opened=1)


CHECKS = [types_in_text_formats, odd_lines_of_hive, odd_lines_of_spark, partitions_with_other_delimiters]
