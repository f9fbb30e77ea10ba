"""Sends seeded random queries in DuckDB's spellings to minisql, with and without indexes, and to DuckDB.

Needs pyorc and duckdb. It uses the table of trino_differential.py, and reports in the same way.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

import duckdb
import trino_table
from trino_differential import check
from trino_grammar import forms, quoted
from trino_queries import Query

COLUMNS = "n, p, flag, few, quarters, txt, numeral, dt, ts"
# In a form, {name} is any of these.
WORDS = {
    "key": forms("few; flag; p; n % 3; few > 0; length(txt)"),
    "text": forms("txt; numeral; 'abcdé'"),
    "small": forms("0; 1; 2; -1; -2; 9; few"),
    "test": forms("TRUE; TRUE; few = 2; n IN (1, 5, 17, 30); txt = 'ab'; flag; p = 1; few IS NULL"),
    "pattern": quoted(["a%", "%B%", "A_", "é", "%SSE", "STRAßE", "_", "%語"]),
    "not": ["", "NOT"],
    "order": forms("n; n DESC; few NULLS LAST, n; txt DESC NULLS LAST, n"),
    "json": quoted(['{"a": {"b": [7, "x"]}, "c": null, "a b": 2.5}', '[1, "é", null, [3], {"a": 1}]', '"t"', "{}"]),
    "step": forms("'a'; 'c'; 'a b'; '$.a.b[1]'; '$[4].a'; '/a/b/0'; 'none'; 0; 1; 2; 3; 7; (-1); '$'"),
    "interval": quoted(["1 hour 30 minutes", "2 days", "1 week", "90 seconds", "-3 hours", "1 year 2 months"]),
    "format": quoted([
        "%Y-%m-%d %H:%M:%S", "%d.%m.%y", "%-d %B %Y", "%a %b %-m %j", "%I:%M %p", "%S.%f %g", "%G-%V-%u %A", "%c 100%%",
    ]),
    "whole_format": quoted(["%Y-%m-%d %H:%M:%S.%f", "%d/%b/%Y %I:%M %p", "%Y%m%d"]),
    "count": forms("2; 5; 11"),
}  # fmt: skip
QUERIES = [
    ("SELECT n FROM t WHERE txt {not} ILIKE {pattern} AND {test}", "int"),
    ("SELECT n, -few::bigint + 1, few::varchar || 'x', (n % 2)::boolean FROM t WHERE {test}", "int int text bool"),
    ("SELECT ({json}->>{step}), ({json}->{step})::varchar, ({json}->{step}->>{step})", "text text text"),
    ("SELECT ({key})::varchar, count(*), 1 + max(n) FROM t WHERE {test} GROUP BY ALL", "text int int"),
    ("SELECT ({key})::varchar AS k, count(*) AS c FROM t GROUP BY k HAVING c > {count}", "text int"),
    ("SELECT n FROM t WHERE {test} QUALIFY row_number() OVER (PARTITION BY {key} ORDER BY {order}) <= 2", "int"),
    ("SELECT n FROM (SELECT *, rank() OVER (PARTITION BY p ORDER BY n) r FROM t QUALIFY r = 1) WHERE {test}", "int"),
    ("SELECT n FROM (SELECT DISTINCT ON ({key}) * FROM t ORDER BY {order}) WHERE {test}", "int"),
    ("SELECT DISTINCT ON ({key}, p) n FROM t WHERE {test} ORDER BY {order} LIMIT 5", "int"),
    ("SELECT * EXCLUDE (txt, p) FROM (SELECT n, txt, few, p FROM t) WHERE few < {count}", "int int"),
    ("SELECT n, strftime(ts + INTERVAL {interval}, {format}) FROM t", "int text"),
    ("SELECT n, strftime(strptime(strftime(ts, {whole_format}), {whole_format}), '%c') FROM t", "int text"),
    ("SELECT left({text}, {small}), right({text}, {small}), ends_with({text}, 'b') FROM t", "text text bool"),
    ("SELECT string_agg({text}, '-' ORDER BY {order}), string_agg(n ORDER BY n) FROM t GROUP BY {key}", "text text"),
    ("SELECT median(few), median(quarters) FROM t WHERE {test} GROUP BY {key}", "double double"),
]


def random_query(random: Random) -> Query:
    form, sorts = random.choice(QUERIES)
    return Query(form.format_map({name: random.choice(words) for name, words in WORDS.items()}), sorts.split())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the minisql program")
    parser.add_argument("--queries", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    random = Random(arguments.seed)
    with tempfile.TemporaryDirectory() as scratch, duckdb.connect() as peer:
        warehouse, copy = Path(scratch, "lake"), Path(scratch, "t.parquet")
        trino_table.write(warehouse / "t", random)
        command = [arguments.binary, "--warehouse", str(warehouse)]
        indexes = [f"CREATE INDEX i{i} USING bloom ON t ({column})" for i, column in enumerate(trino_table.INDEXED)]
        subprocess.run([*command, "-e", ";".join([*indexes, "CREATE INDEX g USING ngram ON t (txt)"])], check=True)
        subprocess.run([*command, "-o", str(copy), "-e", f"SELECT {COLUMNS} FROM t"], check=True)
        peer.read_parquet(str(copy)).create("t")

        def run(text: str) -> list[list[Any]]:
            try:
                return [list(row) for row in peer.execute(text).fetchall()]
            except duckdb.Error as error:
                raise RuntimeError(error) from error

        command += ["--format", "jsonl"]
        outcomes = Counter(check(command, run, random_query(random)) for _ in range(arguments.queries))
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()))
    return 1 if outcomes["differed"] else 0


if __name__ == "__main__":
    sys.exit(main())
