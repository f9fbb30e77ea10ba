"""Seeded random calls of functions, lambdas and aggregates for trino_differential.py."""

import re

import trino_rarer_functions as rarer
from trino_grammar import forms, quoted
from trino_queries import Generator, Query
from trino_table import ROWS

# Arguments of a special form, which a call names like a sort.
SAMPLES = {
    "json": quoted([
        "", "null", "7", '"é"', "[]", "{}", "not json", '[1, 2.50, "a", true, null, [3], {"a": 1}]', '["a", 1.5, 2',
        '{"a": {"b": [7, "x"]}, "a b": false, "語": "\\u65e5\\n"}', '{"a": 1, "a": 2} rest', '{"b": [}, "a": 1}',
        '{"0": "zero", "a": null}', '{"a" : "", "b":-12}', '{"\\u0061": [[], "é"]}',
    ]),
    "path": quoted([
        "$", "$.a", "$.b", "$.a.b", "$.a.b[1]", "$[0]", "$[1]", "$[6].a", "$[9]", '$["a b"]', "$.語", "$[a]", "$.0",
        "$.a[1]", "a", "$.", "$[*]",
    ]),
    "url": quoted([
        "", "https://a.example:8/p/x?q=1&r&m=a%40b+c#f", "http://user@B.example", "/just/a/path?q=", "a b", "?q=é",
        "https://a.example/caf%C3%A9?q=1&q=2", "mailto:x@a.example", "http://[::1]:80/", "http://a.example/?q=%zz",
        "ftp://a.example/日本語", "a%40b+c", "%E6%97", "100%", "~*-_.!",
    ]),
    "name": quoted(["q", "r", "m", "", "Q"]),
    "groups": quoted([
        "(a)(b)?", "([0-9]+)", "(?i)(A|É)", "(,)", "(\\s+)", "(.)$", "(語)|😀", "(", "(?<n>b)", "(a*)", "\\b(\\w?)",
        "([a-z&&[^b]]+)", "([[:alpha:]]+)",
    ]),
    "replacement": quoted(["", "x", "[$1]", "$0$0", "\\$", "é$1", "$9", "$", "${n}", "$11"]),
    "encoded": quoted(["", "00", "C3a9", "fff", "zz", "AP8=", "AP8", "YQ==", "Y", "é"]),
    "form": forms("NFC; NFD; NFKC; NFKD"),
    "accented": quoted(["", "e\u0301", "é", "ﬁ", "Å", "한"]),
    "format": quoted([
        "%Y-%m-%d", "%d/%m/%Y %H:%i", "%Y%m%d%H%i%s", "%e %M %Y, %r", "%a %b %c %y", "%W %j %Y", "%T.%f", "%l %p",
        "%h:%S %p", "年%Y 100%%", "%Y-%m-%dT%H", "%U", "%x-%v %a", "%b %e", "%k %p", "%h",
    ]),
    "written": quoted([
        "", "2024-02-29", "2023-02-29", "2024-2-9", "09/02/2024 13:05", "20240229235960", "20240229235959", "7 pm",
        "3 march 2021, 12:30:00 AM", "13:05:07.25", "年2020 100%", "2024-02-29T25", "2024-02-29T05", "2024-02-29 x",
    ]),
    "iso": quoted([
        "", "2024-02-29", "2024-02", "2024", "2020-W10", "2020-W53-7", "2021-W53", "2020-123", "2023-02-29", "x",
        "2024-02-29T12:30", "2024-02-29T23:30:45.1239-02:00", "2024-02-29T12:30:45Z", "2024-02-29T01+0530",
    ]),
    "zone": quoted(["UTC", "Europe/Paris", "America/New_York", "+05:30", "Asia/Tokyo", "Nowhere"]),
    "zoned": forms("""
        ({timestamp} AT TIME ZONE {zone}); with_timezone({timestamp}, {zone}); from_unixtime(quarters * 3600, {zone})
        from_iso8601_timestamp({iso}); TIMESTAMP '2024-10-27 02:30:00 Europe/Paris'
        coalesce(at_timezone(ts, {zone}), {timestamp}); date_trunc({date_unit}, ts AT TIME ZONE {zone})
        date_add({date_unit}, {small}, ts AT TIME ZONE {zone})
    """),
    "words": [
        "split(txt, ',')", "ARRAY[txt, code, NULL]", "split(numeral, '-')", "ARRAY['É', 'a', 'É']", "map_keys(dict)",
    ],
} | rarer.SAMPLES  # fmt: skip

# Trino sends a time with a zone, and JSON, in forms of their own, so those are cast.
CALLS = {
    "text": forms("""
        lpad({text}, {small}, {text}); rpad({text}, {small}, {delimiter}); reverse({text}); chr({small} * 1000 + 9000)
        concat_ws({delimiter}, {text}, {text}, {text}); concat_ws({text}, {words}); normalize({accented}, {form})
        normalize({text}); regexp_extract({text}, {regexp}); regexp_extract({text}, {groups}, {small})
        regexp_replace({text}, {groups}); regexp_replace({text}, {groups}, {replacement}); to_hex({binary})
        to_base64(to_utf8({text})); from_utf8({binary}); json_extract_scalar({json}, {path})
        json_extract_scalar({json}, {path}); json_extract_scalar({text}, '$')
        json_format(json_extract({json}, '$.a')); url_extract_host({url}); url_extract_path({url})
        url_extract_query({url}); url_extract_parameter({url}, {name}); url_decode({url}); url_encode({text})
        url_encode({url}); date_format({timestamp}, {format}); date_format(ts, '%x-%v %I'); array_max({words})
        date_format({zoned}, '%Y-%m-%d %T'); array_join({words}, {delimiter})
        array_join({list}, {text}, {text}); greatest({text}, {text}); least({text}, {text}, {text}); typeof({exact})
        array_join(array_sort(array_distinct({words})), '|', '?'); array_join(split({text}, {delimiter}), '|')
        array_join(split({text}, {delimiter}, {small}), '|'); array_join(regexp_split({text}, {groups}), '|')
        array_join(regexp_extract_all({text}, {groups}, {small}), '|', '?')
        array_join(transform({words}, w -> upper(w) || {text}), '|', '?')
        array_join(sequence({date}, {date}, {months} * 200), '|'); try(CAST({number} AS varchar(3)))
    """),
    "binary": forms("""
        from_hex({encoded}); from_base64({encoded}); to_utf8({text}); md5({binary}); sha1(to_utf8({text}))
        sha256({binary})
    """),
    "int": forms("""
        position({text} IN {text}); codepoint(CAST({text} AS varchar(1))); levenshtein_distance({text}, {text})
        json_array_length({json}); week({time}); day_of_year({time}); date_diff({date_unit}, {date}, {date})
        date_diff({date_unit}, {timestamp}, {timestamp}); date_diff({clock_unit}, {timestamp}, {timestamp})
        array_position({list}, {small}); array_position({words}, {text}); array_min({list}); array_max({list})
        mod({int}, {small}); sign({int}); greatest({int}, {small}); try({int} {arithmetic} {int})
        date_diff({date_unit}, {zoned}, {zoned}); hour({zoned}); timezone_hour({zoned})
        try(list[{small}]); try(CAST(numeral AS {int_type}))
    """),
    "decimal": forms("""
        truncate({exact}); truncate({decimal}, {places}); sign({decimal}); least({money}, {small})
    """),
    "double": forms("""
        sqrt({number}); round(ln({number}), 9); round(log10({number}), 9); round(exp(few), 6); sign({double})
        power({small}, {position}); power(2, quarters * 4); truncate({double}); mod({double}, {small})
        to_unixtime({timestamp}); to_unixtime({zoned}); greatest({double} + 0, {double} + 0); least(f64 + 0, {small})
    """),
    "bool": forms("""
        json_array_contains({json}, {small}); json_array_contains({json}, {text}); json_array_contains({json}, {bool})
        json_array_contains({json}, 2.5e0); arrays_overlap({list}, {list}); arrays_overlap({words}, {words})
        any_match({list}, x -> x {compare} {small}); all_match({list}, x -> x {compare} {small})
        none_match({words}, w -> w LIKE {pattern}); any_match(list, x -> all_match({list}, y -> y > x - few))
        any_match(ARRAY[1, 0], x -> 1 / x = {position}); contains(ARRAY[1, 2, 7], {int})
        {zoned} {compare} {zoned}; {zoned} {compare} {time}; {zoned} IN ({zoned}, {timestamp})
    """),
    "date": forms("""
        date({timestamp}); date(numeral); last_day_of_month({time}); from_iso8601_date({iso})
        date_add({date_unit}, {small}, {date}); date_add({clock_unit}, 24, {date}); CAST({zoned} AS date)
    """),
    "timestamp": forms("""
        date_add({date_unit}, {small}, {timestamp})
        date_add({clock_unit}, {small}, coalesce(ts, {timestamp}))
        date_parse({written}, {format}); date_parse(date_format(ts, '%Y%m%d%H%i%s'), '%Y%m%d%H%i%s')
        date_parse(date_format({timestamp}, {format}), {same_format}); CAST(from_unixtime({money} * 1000) AS timestamp)
        CAST({zoned} AS timestamp)
        CAST(from_iso8601_timestamp({iso}) AT TIME ZONE 'UTC' AS timestamp)
    """),
    "list": forms("""
        array_distinct({list}); array_sort({list}); reverse({list}); slice({list}, {small}, {small}); map_values(dict)
        flatten(ARRAY[{list}, {list}]); sequence({small}, {small}); sequence({small}, {small}, {small})
        filter({list}, x -> x {compare} {small}); transform({list}, x -> x {sign} {small})
        transform(list, few -> cardinality(filter(list, x -> x <= few))); transform({words}, w -> length(w))
    """),
}

AGGREGATES = {
    "int": forms("""
        count_if({bool} {order}); count(*); sum({small}); count(DISTINCT few); approx_distinct({text})
        max_by({int}, n); min_by(n, {text} || CAST(n AS varchar)); arbitrary(if(n = 7, {small}))
        any_value(if(n = 9, p))
        approx_percentile({small}, 0.5); approx_percentile(n, 0.9)
    """),
    "bool": forms("bool_and({bool}); bool_or({bool})"),
    "text": forms("max_by({text}, quarters + n / 1e3); min_by(txt, date_add('day', n, ts))"),
    "double": forms("stddev({small}); variance(quarters); stddev_pop(few); var_pop({money})"),
    "list": forms("array_agg({small} {order}); array_agg(DISTINCT few ORDER BY few DESC NULLS FIRST)"),
}


class Functions(Generator):
    """Makes queries of one call, on so few rows that many calls that can fail do not."""

    def query(self) -> Query:
        return self.called() if self.random.random() < 0.85 else self.aggregated()

    def sampled(self, form: str) -> str:
        choice = self.random.choice
        chosen: dict[str, str] = {}

        def sample(match: re.Match[str]) -> str:
            name = match[1]
            if name.startswith("same_"):
                return chosen[name.removeprefix("same_")]
            if name not in SAMPLES:
                return self.fill(match[0], 0)
            first, second = choice(SAMPLES[name]), choice(SAMPLES[name])
            varies = name not in ("form", "zone", "network") and self.random.random() < 0.4
            chosen[name] = f"CASE n % 3 WHEN 0 THEN {first} WHEN 1 THEN {second} END" if varies else first
            return chosen[name]

        return re.sub(r"\{(\w+)\}", sample, form)

    def choose(self, by_sort: dict[str, list[str]]) -> tuple[str, str]:
        return self.random.choice([(sort, form) for sort, its_forms in by_sort.items() for form in its_forms])

    def called(self) -> Query:
        sort, form = self.choose(self.random.choice([CALLS, rarer.CALLS]))
        rows = ", ".join(str(n) for n in self.random.sample(range(ROWS), self.random.choice([3, 3, ROWS])))
        return Query(f"SELECT n, {self.sampled(form)} FROM {self.table} WHERE n IN ({rows})", ["int", sort])

    def aggregated(self) -> Query:
        choice = self.random.choice
        sort, form = self.choose(choice([AGGREGATES, rarer.AGGREGATES]))
        call = self.sampled(form.replace(" {order}", self.order([choice(["few", "txt"]), "n"], limited=False)))
        call += choice(["", f" FILTER (WHERE {self.expression('bool', 1)})"])
        call = f"round({call}, 4) + 0" if sort == "double" else call
        if self.random.random() < 0.05:
            sort, call = "text", self.sampled("listagg({text}, {delimiter}) WITHIN GROUP (ORDER BY few DESC, n)")
        key = choice(["p", "flag", "few", "n > 99"])
        return Query(f"SELECT {call}, CAST({key} AS varchar) FROM {self.table} GROUP BY {key}", [sort, "text"])
