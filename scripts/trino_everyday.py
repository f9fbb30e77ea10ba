"""Seeded random grouping sets, rows, lateral joins, recursion and rarer windows for trino_differential.py."""

import trino_grammar as grammar
from trino_queries import Query
from trino_relations import KEY_TESTS, KEYS, SINGLE_TESTS, Relations

GROUPINGS = grammar.forms("""
    ROLLUP (k, v); CUBE (k, v); GROUPING SETS ((k), (v), ()); GROUPING SETS ((k, v), (k, v), k); k, ROLLUP (v)
    ROLLUP (k), CUBE (v); ROLLUP (k, v), ROLLUP (k); GROUPING SETS ((), (), (v, k)); (k, v)
""")
TOTALS = grammar.forms("count(*); sum(n); count(DISTINCT n % 4); max(v); count(k); sum(v) FILTER (WHERE n > 9)")
OF_GROUPS = grammar.forms("TRUE; TRUE; v IS NULL; k IS NOT NULL; v = 1; grouping(v) = 0; count(*) > 2")
SKIPPING = grammar.forms("""
    lag(v); lead(v); lag(v, 2); lead(v, 0); lead(v, 3, -9); first_value(v); last_value(v); nth_value(v, 2)
""")
BOUNDS = ["UNBOUNDED PRECEDING", "2 PRECEDING", "1 PRECEDING", "CURRENT ROW", "0 FOLLOWING", "3 FOLLOWING"]
BOUNDS += ["UNBOUNDED FOLLOWING"]


class Everyday(Relations):
    """Makes queries over the same relations."""

    def query(self) -> Query:
        shapes = [self.grouping_sets, self.row_test, self.lateral, self.recursive, self.rare_window]
        return self.random.choices(shapes, [25, 28, 14, 8, 25])[0](self.random.choice(KEYS))

    def grouping_sets(self, sort: str) -> Query:
        choice = self.random.choice
        items = f"k, v, grouping({choice(['k', 'v, k', 'k, v'])}) AS g, {choice(TOTALS)} AS total"
        # Trino confuses two keys that are one column.
        source = f"(SELECT n, k, nullif(v, 99) AS v FROM {self.relation(sort)})"
        rows = f"SELECT {items} FROM {source} GROUP BY {choice(GROUPINGS)} HAVING {choice(OF_GROUPS)}"
        where = choice(["TRUE", "TRUE", "g > 0", "v = 2", "k IS NULL", f"k = {choice(grammar.LITERALS[sort])}"])
        return Query(f"SELECT * FROM ({rows}) WHERE {where}", [sort, "int", "int", "int"])

    def row_test(self, sort: str) -> Query:
        choice = self.random.choice
        pairs = [f"({choice(grammar.LITERALS[sort])}, {choice(['1', '2', '-1'])})" for _ in range(3)]
        negation = choice(["", "NOT "])
        inner = f"FROM {self.relation(sort)} b WHERE {self.test(SINGLE_TESTS, 'b')}"
        # Trino fails where a row with a NULL field is ordered, and its IN gives NULL for any such row.
        whole = "b.k IS NOT NULL AND b.v IS NOT NULL"
        test, where = choice([
            (f"(k, v) {choice(['=', '<>', 'IS DISTINCT FROM', 'IS NOT DISTINCT FROM'])} {pairs[0]}", "TRUE"),
            (f"(k, v) {negation}IN ({', '.join(pairs)})", whole.replace("b.", "")),
            (f"(k, v) {choice(['<', '<=', '>', '>='])} {pairs[0]}", whole.replace("b.", "")),
            (f"(k, v) {negation}IN (SELECT b.k, b.v {inner} AND {whole})", whole.replace("b.", "")),
            (f"ROW(n % 3, v) = ROW(1, {choice(['2', 'NULL', 'n'])})", "TRUE"),
        ])  # fmt: skip
        outer = f"FROM {self.relation(sort)} a WHERE {where}"
        return choice([
            Query(f"SELECT n, {test} {outer}", ["int", "bool"]),
            Query(f"SELECT n FROM (SELECT * {outer} ORDER BY n LIMIT 99) WHERE {test}", ["int"]),
        ])  # fmt: skip

    def lateral(self, sort: str) -> Query:
        choice = self.random.choice
        matches = f"FROM {self.relation(sort)} b WHERE {self.test(KEY_TESTS[:4], 'a', 'b')}"
        inner = choice([
            f"SELECT b.n AS x {matches}",
            f"SELECT b.n AS x {matches} ORDER BY b.n DESC LIMIT {choice([1, 2])}",
            f"SELECT {choice(['count(*)', 'max(b.v)', 'sum(b.n)'])} AS x {matches}",
            "SELECT a.v * 2 AS x",
        ])  # fmt: skip
        join = choice([", LATERAL ({}) l", " CROSS JOIN LATERAL ({}) l", " LEFT JOIN LATERAL ({}) l ON TRUE"])
        where = choice(["TRUE", "TRUE", "x IS NULL", "x > 1", "a.v = 1"])
        return Query(f"SELECT a.n, x FROM {self.relation(sort)} a{join.format(inner)} WHERE {where}", ["int", "int"])

    def recursive(self, sort: str) -> Query:
        choice = self.random.choice
        step = choice([
            "SELECT at + 2, depth + 1 FROM walk WHERE depth < 4",
            f"SELECT e.n, depth + 1 FROM walk JOIN {self.table} e ON e.few = at % 7 AND e.n < 12 WHERE depth < 3",
            "SELECT (at + 1) % 3, depth + 1 FROM walk WHERE depth < 5 AND at > 0",
        ])  # fmt: skip
        start = f"SELECT CAST(v AS integer), 0 FROM {self.relation(sort, 0)} WHERE n < 9"
        walk = f"WITH RECURSIVE walk (at, depth) AS ({start} {choice(['UNION ALL', 'UNION'])} {step})"
        return Query(f"{walk} SELECT * FROM walk WHERE {choice(['TRUE', 'depth = 2', 'at = 1'])}", ["int", "int"])

    def rare_window(self, sort: str) -> Query:
        choice = self.random.choice
        partition = choice(["", "PARTITION BY k", "PARTITION BY n % 2"])
        order = "ORDER BY v" + choice(["", " DESC"]) + choice(["", " NULLS FIRST"])
        first = self.random.randrange(len(BOUNDS) - 1)
        bounds = f"BETWEEN {BOUNDS[first]} AND {choice(BOUNDS[max(first, 1) :])}"
        skipping = choice(SKIPPING)
        frame = "" if skipping.startswith(("lag", "lead")) else choice(["", f"ROWS {bounds}"])
        call, sort_of_call = choice([
            (f"{skipping} {choice(['IGNORE', 'RESPECT'])} NULLS OVER ({partition} ORDER BY n {frame})", "int"),
            (f"{choice(['count(*)', 'sum(n)', 'min(n)'])} OVER ({partition} {order} RANGE {bounds})", "int"),
            (f"{choice(['percent_rank()', 'cume_dist()'])} OVER ({partition} {order})", "double"),
        ])  # fmt: skip
        return Query(f"SELECT n, {call} FROM {self.relation(sort)}", ["int", sort_of_call])
