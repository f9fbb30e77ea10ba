"""More calls for trino_functions.py: of maps, JSON values, bits, addresses and Java's formats."""

from trino_grammar import forms, quoted

SAMPLES = {
    "valid": quoted([
        "null", "7", "2.5", '"é"', '"12"', "true", "[]", "{}", "[1, 2, null]", '["1", 2]', '{"b": 1, "a": 2}', "[1",
        '{"a": [1, {"c": null}], "id": 3}', '{"ID": 5, "tag": "x"}', '[4, "t"]',
    ]),
    "address": quoted([
        "10.1.2.3", "11.0.0.1", "192.168.0.255", "2001:0db8:0:0:1:0:0:1", "::1", "::ffff:10.0.0.9", "1.2.3", "x",
        "2001:DB8::", "0.0.0.0",
    ]),
    "v4": quoted(["10.1.2.3", "11.0.0.1", "192.168.0.255", "0.0.0.0"]),
    "network": quoted(["10.0.0.0/8", "192.168.0.0/24", "0.0.0.0/0", "10.1.2.3/32", "10.1.2.3/8", "1.0.0.0/33"]),
    "id": quoted(["12151FD2-7586-11e9-8f9e-2a86e4085a59", "00000000-0000-0000-0000-000000000001", "x", ""]),
    "entries": quoted(["", "a=1", "a=1&b=2", "a=1&", "a=1&a=2", "a", "a=1=2", "=&é=", "&a=1"]),
    "joda": quoted([
        "yyyy-MM-dd", "yyyy/MM/dd HH:mm", "dd/MMM/yyyy:HH:mm:ss Z", "EEE, d MMMM yyyy h:mm a", "yyyyMMddHHmmss",
        "yyyy-MM-dd'T'HH:mm:ss.SSSZZ", "xxxx-ww-e", "yyyy DDD", "HH 'o''clock'", "EEEE", "yyyy-MM-dd HH:mm ZZZ", "q",
    ]),
    "for_integer": quoted([
        "%d", "%5d|", "%-5d|", "%05d", "%,d", "%+d", "%(,d", "%x", "%08X", "%o", "%s%%", "%1$s %1$d", "%d %d",
    ]),
    "for_fraction": quoted(["%f", "%.2f", "%,.1f", "%010.3f", "%.0f", "%s", "%d", "%+9.1f"]),
    "for_any": quoted(["%s", "[%6s]", "[%-6s]", "%.2s", "%b", "a%nb %S"]),
    "name_or_number": quoted([
        "", "Robert", "Rupert", "Ashcraft", "Tymczak", "Pfister", "o'hara", "79927398713", "7992739871",
    ]),
    "duration": quoted(["1.5h", "42.8ms", "3 d", "5m", "1500us", "x", "-1s"]),
    "radix": forms("2; 16; 36; 1"),
    "map": [
        "dict", "map(ARRAY['a', 'b'], ARRAY[few, 2])", "map_from_entries(ARRAY[('ab', 7), ('c', few)])",
        "CAST(map() AS map(varchar, integer))",
    ],
}  # fmt: skip

CALLS = {
    "text": forms("""
        translate({text}, {text}, {text}); soundex({name_or_number}); format({for_integer}, {int})
        format({for_fraction}, {double}); format({for_fraction}, {decimal}); format({for_any}, numeral)
        format({for_any}, {bool}); format('%s', {date}); format('%s', ts); to_base({int}, {radix})
        to_base32({binary}); to_base64url(sha1({binary})); to_iso8601({date})
        format_datetime(with_timezone({timestamp}, 'UTC'), {joda})
        format_datetime(TIMESTAMP '2024-07-01 01:02:03.456' AT TIME ZONE {zone}, {joda}); url_extract_protocol({url})
        url_extract_fragment({url}); human_readable_seconds({small} * 100000.6); json_format(json_parse({valid}))
        json_format(CAST({list} AS json)); json_format(CAST({map} AS json)); json_format(CAST(numeral AS json))
        json_format(CAST(rec AS json)); json_format(CAST({double} AS json)); CAST(CAST({text} AS json) AS varchar)
        CAST(CAST({address} AS ipaddress) AS varchar); CAST(CAST({id} AS uuid) AS varchar)
        json_format(CAST(split_to_map({entries}, '&', '=') AS json))
        json_format(CAST(split_to_multimap({entries}, '&', '=') AS json))
        json_format(CAST(zip({list}, {list})[1][2] AS json)); json_format(CAST(ngrams({list}, {position}) AS json))
        json_format(CAST(array_histogram({list}) AS json))
        CAST(json_parse({valid}) AS row(id integer, tag varchar)).tag
        reduce({words}, '', (s, w) -> s || coalesce(w, '?'), s -> upper(s))
        json_format(CAST(multimap_from_entries(ARRAY[({small}, 1), (2, few)]) AS json))
    """),
    "binary": forms("""
        sha512({binary}); xxhash64({binary}); hmac_md5({binary}, X'6b'); hmac_sha1({binary}, X'6b')
        hmac_sha256({binary}, to_utf8('key')); hmac_sha512({binary}, X'00'); from_base64url({encoded})
        from_base32(to_base32({binary})); to_big_endian_64({int}); to_big_endian_32(few); {binary} || {binary}
    """),
    "int": forms("""
        bitwise_and({int}, {int}); bitwise_or({int}, {small}); bitwise_xor({int}, {int}); bitwise_not({int})
        bitwise_left_shift({int}, n); bitwise_right_shift({int}, n); bitwise_right_shift_arithmetic({int}, n)
        bit_count({int}, n + 17); crc32({binary}); from_big_endian_32(to_big_endian_32(i32))
        from_base(numeral, {radix})
        regexp_count({text}, {groups}); regexp_position({text}, {groups}, {position}, {position})
        hamming_distance({text}, {text}); json_size({json}, {path}); millisecond({timestamp}); year_of_week({time})
        url_extract_port({url}); width_bucket(quarters, -1, 2, {small}); width_bucket(quarters, 2, -1, 4)
        width_bucket(quarters, ARRAY[-1, 0.5, 2]); to_milliseconds({interval})
        to_milliseconds(parse_duration({duration})); reduce({list}, BIGINT '0', (s, x) -> s * 2 + x, s -> s + few)
        CAST(json_parse({valid}) AS bigint); CAST(json_parse({valid}) AS row(id integer, tag varchar)).id
    """),
    "double": forms("""
        round(sin(quarters), 9); round(cos(quarters), 9); round(tan(quarters), 9); round(atan2(few, quarters), 9)
        round(log2({number}), 9); round(log(3, {number}), 9); round(cbrt(quarters), 9); degrees(quarters)
        radians(quarters); round(tanh(quarters) + asin(quarters / 3), 9); pi() * e()
        to_unixtime(parse_datetime(format_datetime(ts AT TIME ZONE {zone}, {joda}), {same_joda}))
        to_unixtime(from_unixtime_nanos(BIGINT '1000000' * {small}))
    """),
    "bool": forms("""
        is_nan({double}); is_finite({double}); is_infinite({double}); luhn_check({name_or_number})
        is_json_scalar({valid}); contains({network}, CAST({v4} AS ipaddress)); contains_sequence({list}, {list})
        CAST({address} AS ipaddress) {compare} CAST({address} AS ipaddress); {list} = {list}; {list} <> {list}
        {map} = {map}; CAST({id} AS uuid) = UUID '12151fd2-7586-11e9-8f9e-2a86e4085a59'
    """),
    "list": forms("""
        array_sort(array_union({list}, {list})); array_sort(array_intersect({list}, {list})); {list} || {list}
        array_except({list}, {list}); array_remove({list}, {small}); trim_array({list}, {small}); {small} || {list}
        repeat({small}, {position}); zip_with({list}, {list}, (x, y) -> coalesce(x, 0) + y); {list} || {small}
        CAST(json_parse({valid}) AS array(integer)); CAST(split(numeral, '-') AS array(integer))
        array_sort(transform(map_entries({map}), entry -> entry[2]))
    """),
    "map": forms("""
        map_filter({map}, (k, v) -> v {compare} {small}); transform_values({map}, (k, v) -> v + length(k))
        transform_keys({map}, (k, v) -> substr(k, 1, 1)); map_concat({map}, {map}); map({words}, {list})
        CAST(json_parse({valid}) AS map(varchar, integer))
    """),
}

AGGREGATES = {
    "int": forms("bitwise_and_agg({int}); bitwise_or_agg({int}); cardinality(multimap_agg(txt, few))"),
    "bool": ["every({bool})"],
    "text": ["array_join(element_at(multimap_agg(few % 2, n ORDER BY n), 1), ',')"],
    "double": forms("""
        corr(quarters, few); covar_pop(quarters, few); covar_samp(few, n); regr_slope(quarters, n)
        regr_intercept(quarters, few)
    """),
    "map": forms("""
        histogram({text}); map_agg(CAST(n AS varchar), few); map_union(map(ARRAY[coalesce(txt, '')], ARRAY[1]))
    """),
}
