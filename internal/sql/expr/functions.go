package expr

import (
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/minisql/minisql/internal/data/types"
)

// Function describes a function for SHOW FUNCTIONS.
type Function struct {
	Kind, Arguments, Returns, Description string

	bind func(*call) (*Expr, error)
}

const (
	scalar    = "scalar"
	aggregate = "aggregate"
	window    = "window"
)

var functionTable struct {
	sync.Once
	byName map[string]Function
}

// functions builds the table on first use, since most lookups call no function.
func functions() map[string]Function {
	functionTable.Do(func() { functionTable.byName = listFunctions() })
	return functionTable.byName
}

// FunctionNames returns the names of all functions, in order.
func FunctionNames() []string { return slices.Sorted(maps.Keys(functions())) }

// Describe returns the function with one of those names.
func Describe(name string) Function { return functions()[name] }

// IsAggregate reports whether name is that of an aggregate function.
func IsAggregate(name string) bool {
	return operator(name) == nil && functions()[name].Kind == aggregate
}

// listFunctions is the one place where a function is added.
func listFunctions() map[string]Function {
	ceil := Function{scalar, "number", "the same", "rounds up", bindStep(1, math.Ceil)}
	substring := Function{scalar, "text, start [, length]", "varchar", "characters from start, counted from 1 or from the end", simple(varchar, substr, 1, aText, aWhole, aWhole)}
	arbitrary := Function{aggregate, "value", "the same", "the first value that is not NULL", bindArbitrary}
	stddev := Function{aggregate, "number", "double", "the standard deviation of a sample", spreadOf(1, true)}
	variance := Function{aggregate, "number", "double", "the variance of a sample", spreadOf(1, false)}
	power := Function{scalar, "base, exponent", "double", "the power", bindPower}
	now := Function{scalar, "", "timestamp with time zone", "when the statement began", bindClock}
	day := Function{scalar, "date | timestamp | interval", "bigint", "the day of the month", timeOrIntervalField(time.Time.Day, types.IntervalDay, millisPerDay, math.MaxInt64)}
	weekday := Function{scalar, "date | timestamp", "bigint", "1 for Monday to 7 for Sunday", timeField(dayOfWeek)}
	yearDay := Function{scalar, "date | timestamp", "bigint", "1 to 366", timeField(time.Time.YearDay)}
	isoWeek := Function{scalar, "date | timestamp", "bigint", "the ISO week, 1 to 53", timeField(week)}
	return map[string]Function{
		"count": {aggregate, "* | [DISTINCT] value", "bigint", "rows, or values that are not NULL", bindCount},
		"sum":   {aggregate, "number", "bigint, decimal(38,s), real or double", "the sum", bindSum},
		"avg":   {aggregate, "number", "double, decimal or real", "the mean", bindSum},
		"min":   {aggregate, "value", "the same", "the least value", firstValueIn(leastFirst, anOrdered)},
		"max":   {aggregate, "value", "the same", "the greatest value", firstValueIn(greatestFirst, anOrdered)},

		"count_if":        {aggregate, "condition", "bigint", "rows in which it is true", bindCountIf},
		"min_by":          {aggregate, "value, key", "the value's type", "the value beside the least key", firstByKeyIn(leastFirst)},
		"max_by":          {aggregate, "value, key", "the value's type", "the value beside the greatest key", firstByKeyIn(greatestFirst)},
		"array_agg":       {aggregate, "value", "array", "all values, NULLs too", bindArrayAgg},
		"arbitrary":       arbitrary,
		"any_value":       arbitrary,
		"bool_and":        {aggregate, "condition", "boolean", "whether it is true in all rows", firstValueIn(leastFirst, aBoolean)},
		"bool_or":         {aggregate, "condition", "boolean", "whether it is true in any row", firstValueIn(greatestFirst, aBoolean)},
		"approx_distinct": {aggregate, "value [, standard error]", "bigint", "about how many values differ", bindApproxDistinct},
		approxPercentile:  {aggregate, "number, share | array of shares", "bigint, real or double, or an array of those", "about the value that so many lie below", bindApproxPercentile},
		"stddev":          stddev,
		"stddev_samp":     stddev,
		"stddev_pop":      {aggregate, "number", "double", "the standard deviation of a population", spreadOf(0, true)},
		"variance":        variance,
		"var_samp":        variance,
		"var_pop":         {aggregate, "number", "double", "the variance of a population", spreadOf(0, false)},

		"row_number":  {window, "", "bigint", "the row's place in its partition, from 1", numbering(RowNumber)},
		"rank":        {window, "", "bigint", "the place of the first row that sorts level with this one", numbering(Rank)},
		"dense_rank":  {window, "", "bigint", "the rank without gaps", numbering(DenseRank)},
		"ntile":       {window, "buckets", "bigint", "the row's bucket, from 1, among that many of nearly equal size", numbering(Ntile, aWhole)},
		"lag":         {window, "value [, offset [, default]]", "the same", "the value offset rows earlier, or else default or NULL", neighbour(Lag)},
		"lead":        {window, "value [, offset [, default]]", "the same", "the value offset rows later, or else default or NULL", neighbour(Lead)},
		"first_value": {window, "value", "the same", "the value in the frame's first row", edgeOfFrame(FirstValue)},
		"last_value":  {window, "value", "the same", "the value in the frame's last row", edgeOfFrame(LastValue)},

		"coalesce": {scalar, "value, value, ...", "their common type", "the first that is not NULL", bindCoalesce},
		"nullif":   {scalar, "a, b", "the type of a", "NULL if a = b, else a", bindNullIf},
		"if":       {scalar, "condition, a [, b]", "their common type", "a if the condition is true, else b or NULL", bindIf},
		"try":      {scalar, "value", "the same", "the value, or NULL where a bad value makes it fail", bindTry},
		"typeof":   {scalar, "value", "varchar", "the name of its type", bindTypeOf},
		"greatest": {scalar, "value, ...", "their common type", "the greatest, or NULL if any is", firstArgumentIn(greatestFirst)},
		"least":    {scalar, "value, ...", "their common type", "the least, or NULL if any is", firstArgumentIn(leastFirst)},

		"abs":      {scalar, "number", "the same", "the magnitude", bindSign},
		"round":    {scalar, "number [, places]", "the same", "rounds half away from zero", bindRound},
		"floor":    {scalar, "number", "the same", "rounds down", bindStep(-1, math.Floor)},
		"ceil":     ceil,
		"ceiling":  ceil,
		"truncate": {scalar, "number [, places]", "the same", "rounds towards zero", bindTruncate},
		"sign":     {scalar, "number", "the same", "-1, 0 or 1", bindSignum},
		"mod":      {scalar, "number, number", "their common type", "the remainder, like %", bindMod},
		"power":    power,
		"pow":      power,
		"sqrt":     {scalar, "number", "double", "the square root", ofDouble(math.Sqrt)},
		"ln":       {scalar, "number", "double", "the natural logarithm", ofDouble(ln)},
		"log10":    {scalar, "number", "double", "the logarithm to base 10", ofDouble(log10)},
		"exp":      {scalar, "number", "double", "e to that power", ofDouble(exp)},

		"length":      {scalar, "text | varbinary", "bigint", "characters, or bytes", simple(bigint, length, 0, aTextOrBinary)},
		"lower":       {scalar, "text", "varchar", "in lower case", lowerCase.bind},
		"upper":       {scalar, "text", "varchar", "in upper case", upperCase.bind},
		"trim":        {scalar, "text [, characters]", "varchar", "without white space, or those characters, at both ends", simple(varchar, trimmer(bytes.TrimFunc), 1, aText, aText)},
		"ltrim":       {scalar, "text [, characters]", "varchar", "trim at the start only", simple(varchar, trimmer(bytes.TrimLeftFunc), 1, aText, aText)},
		"rtrim":       {scalar, "text [, characters]", "varchar", "trim at the end only", simple(varchar, trimmer(bytes.TrimRightFunc), 1, aText, aText)},
		"substr":      substring,
		"substring":   substring,
		"replace":     {scalar, "text, old [, new]", "varchar", "with each old replaced or removed", simple(varchar, replace, 1, aText, aText, aText)},
		"concat":      {scalar, "text, text, ...", "varchar", "joined, like ||", bindConcat},
		"strpos":      {scalar, "text, part", "bigint", "where part first starts, from 1, or 0", simple(bigint, strpos, 0, aText, aText)},
		"starts_with": {scalar, "text, prefix", "boolean", "whether text starts with prefix", simple(boolean, startsWith, 0, aText, aText)},
		"split_part":  {scalar, "text, delimiter, index", "varchar", "the part at index, from 1, or NULL", simple(varchar, splitPart, 0, aText, aText, aWhole)},
		"split":       {scalar, "text, delimiter [, limit]", "array(varchar)", "the parts, of which the last holds the rest", simple(texts, split, 1, aText, aText, aWhole)},
		"position":    {scalar, "part IN text", "bigint", "like strpos", bindPosition},
		"concat_ws":   {scalar, "separator, text, ... | separator, array", "varchar", "joined by the separator, without NULLs", bindConcatWithSeparator},
		"lpad":        {scalar, "text, length, padding", "varchar", "padded at the start, or cut, to that length", simple(varchar, padder(true), 0, aText, aWhole, aText)},
		"rpad":        {scalar, "text, length, padding", "varchar", "padded at the end, or cut, to that length", simple(varchar, padder(false), 0, aText, aWhole, aText)},
		"reverse":     {scalar, "text | array", "the same", "from the last to the first", bindReverse},
		"chr":         {scalar, "code point", "varchar", "that character", simple(varchar, chr, 0, aWhole)},
		"codepoint":   {scalar, "character", "integer", "its Unicode code point", simple(integer, codepoint, 0, aText)},
		"normalize":   {scalar, "text [, NFC | NFD | NFKC | NFKD]", "varchar", "in that normal form, by default NFC", simple(varchar, normalize, 1, aText, aText)},

		"levenshtein_distance": {scalar, "text, text", "bigint", "the fewest edits of one character that lead from one to the other", simple(bigint, levenshteinDistance, 0, aText, aText)},

		"regexp_like":        {scalar, "text, pattern", "boolean", "whether the regular expression matches anywhere", bindRegexpLike},
		"regexp_extract":     {scalar, "text, pattern [, group]", "varchar", "the first match, or NULL", withPattern(varchar, compileRegexp, regexpExtract, 1, aText, aText, aWhole)},
		"regexp_extract_all": {scalar, "text, pattern [, group]", "array(varchar)", "all matches", withPattern(texts, compileRegexp, regexpExtractAll, 1, aText, aText, aWhole)},
		"regexp_replace":     {scalar, "text, pattern [, new]", "varchar", "with each match replaced or removed; $1 is a group", withPattern(varchar, compileRegexp, regexpReplace, 1, aText, aText, aText)},
		"regexp_split":       {scalar, "text, pattern", "array(varchar)", "the parts between matches", withPattern(texts, compileRegexp, regexpSplit, 0, aText, aText)},

		"to_hex":      {scalar, "varbinary", "varchar", "in upper-case hexadecimal", simple(varchar, encoder(appendUpperHex), 0, aBinary)},
		"from_hex":    {scalar, "text", "varbinary", "the bytes of hexadecimal", simple(varbinary, decoder("hexadecimal", hex.AppendDecode), 0, aTextOrBinary)},
		"to_base64":   {scalar, "varbinary", "varchar", "in Base64", simple(varchar, encoder(base64.StdEncoding.AppendEncode), 0, aBinary)},
		"from_base64": {scalar, "text", "varbinary", "the bytes of Base64", simple(varbinary, decoder("Base64", appendFromBase64), 0, aTextOrBinary)},
		"to_utf8":     {scalar, "text", "varbinary", "its bytes", simple(varbinary, encoder(appendSame), 0, aText)},
		"from_utf8":   {scalar, "varbinary", "varchar", "as text, with U+FFFD for what is invalid", simple(varchar, encoder(appendValidUTF8), 0, aBinary)},
		"md5":         {scalar, "varbinary", "varbinary", "the MD5 hash", hasher(md5.New)},
		"sha1":        {scalar, "varbinary", "varbinary", "the SHA-1 hash", hasher(sha1.New)},
		"sha256":      {scalar, "varbinary", "varbinary", "the SHA-256 hash", hasher(sha256.New)},

		"json_extract_scalar": {scalar, "JSON, path", "varchar", "the string, number or boolean there, or NULL", withPattern(varchar, compileJSONPath, jsonExtractScalar, 0, aText, aText)},
		"json_extract":        {scalar, "JSON, path", "varchar", "the JSON there, or NULL", withPattern(varchar, compileJSONPath, jsonExtract, 0, aText, aText)},
		"json_format":         {scalar, "JSON", "varchar", "the same, since JSON is text", simple(varchar, encoder(appendSame), 0, aText)},
		"json_array_length":   {scalar, "JSON", "bigint", "the number of an array's elements, or NULL", simple(bigint, onJSON(jsonArrayLength), 0, aText)},
		"json_array_contains": {scalar, "JSON, value", "boolean", "whether an array has the value", bindJSONArrayContains},

		"url_extract_host":      {scalar, "URL", "varchar", "its host", urlPart(urlHost)},
		"url_extract_path":      {scalar, "URL", "varchar", "its path, decoded", urlPart(urlPath)},
		"url_extract_query":     {scalar, "URL", "varchar", "what follows the ?, decoded", urlPart(urlQuery)},
		"url_extract_parameter": {scalar, "URL, name", "varchar", "the first value of that parameter, or NULL", simple(varchar, urlParameter, 0, aText, aText)},
		"url_decode":            {scalar, "text", "varchar", "without its escapes", simple(varchar, decoder("escaped for a URL", appendURLDecoded), 0, aText)},
		"url_encode":            {scalar, "text", "varchar", "escaped as a parameter's value", simple(varchar, encoder(appendURLEncoded), 0, aText)},

		"year":         {scalar, "date | timestamp | interval", "bigint", "the year", timeOrIntervalField(time.Time.Year, types.IntervalMonth, 12, math.MaxInt64)},
		"quarter":      {scalar, "date | timestamp", "bigint", "the quarter, 1 to 4", timeField(quarter)},
		"month":        {scalar, "date | timestamp | interval", "bigint", "the month, 1 to 12", timeOrIntervalField(month, types.IntervalMonth, 1, 12)},
		"day":          day,
		"day_of_week":  weekday,
		"hour":         {scalar, "date | timestamp | interval", "bigint", "the hour, 0 to 23", timeOrIntervalField(time.Time.Hour, types.IntervalDay, 3_600_000, 24)},
		"minute":       {scalar, "date | timestamp | interval", "bigint", "the minute", timeOrIntervalField(time.Time.Minute, types.IntervalDay, 60_000, 60)},
		"second":       {scalar, "date | timestamp | interval", "bigint", "the second", timeOrIntervalField(time.Time.Second, types.IntervalDay, 1000, 60)},
		"date_trunc":   {scalar, "unit, date | timestamp", "the same", "the start of the year, quarter, month, week, day, hour, minute, second or millisecond", bindDateTrunc},
		"current_date": {scalar, "", "date", "the day of now(), in UTC", bindClock},

		"now":                    now,
		"current_timestamp":      now,
		"day_of_month":           day,
		"dow":                    weekday,
		"doy":                    yearDay,
		"week_of_year":           isoWeek,
		"week":                   isoWeek,
		"day_of_year":            yearDay,
		"last_day_of_month":      {scalar, "date | timestamp", "date", "the last day of its month", simple(date, lastDayOfMonth, 0, aTime)},
		"date":                   {scalar, "text | timestamp", "date", "like CAST to date", bindDate},
		"date_add":               {scalar, "unit, count, date | timestamp", "the same", "so many units later", bindDateAdd},
		"date_diff":              {scalar, "unit, from, to", "bigint", "the whole units between them", bindDateDiff},
		"date_format":            {scalar, "date | timestamp, format", "varchar", "in a format of MySQL's, such as %Y-%m-%d", withPattern(varchar, compileTimeFormat, dateFormat, 0, aTime, aText)},
		"date_parse":             {scalar, "text, format", "timestamp", "read in such a format", withPattern(timestamp, compileReadingFormat, dateParse, 0, aText, aText)},
		"from_unixtime":          {scalar, "seconds [, zone | , hours, minutes]", "timestamp with time zone", "that long after 1970", bindFromUnixtime},
		"at_timezone":            {scalar, "timestamp, zone", "timestamp with time zone", "the same instant in that zone", bindAtTimeZone},
		withTimeZone:             {scalar, "timestamp without a zone, zone", "timestamp with time zone", "the instant at which that zone has this wall clock", bindWithTimeZone},
		"timezone_hour":          {scalar, "timestamp", "bigint", "the hours of its offset from UTC", offsetField(3600)},
		"timezone_minute":        {scalar, "timestamp", "bigint", "the minutes of its offset from UTC", offsetField(60)},
		"to_unixtime":            {scalar, "timestamp", "double", "the seconds since 1970", simple(double, toUnixtime, 0, aTime)},
		"from_iso8601_date":      {scalar, "text", "date", "read as ISO 8601", simple(date, fromISO8601(parseISODate), 0, aText)},
		"from_iso8601_timestamp": {scalar, "text", "timestamp with time zone", "read as ISO 8601; in UTC if it has no offset", simple(instant, fromISO8601(parseISOTimestamp), 0, aText)},

		"cardinality": {scalar, "array | map", "bigint", "the number of elements", simple(bigint, cardinality, 0, aCollection)},
		"contains":    {scalar, "array, value", "boolean", "whether the array has the value", bindContains},
		"element_at":  {scalar, "array, index | map, key", "the element's type", "like a subscript, but NULL where there is no such element", bindSubscript},

		"array_join":     {scalar, "array, separator [, text for NULL]", "varchar", "the elements joined", simple(varchar, arrayJoin, 1, aFlatList, aText, aText)},
		"array_distinct": {scalar, "array", "the same", "without repeats", rearranges(distinctElements)},
		"array_sort":     {scalar, "array", "the same", "ascending, with NULLs last", rearranges(sortedElements)},
		"array_position": {scalar, "array, value", "bigint", "where the value first is, from 1, or 0", bindArrayPosition},
		"array_min":      {scalar, "array", "the element's type", "the least element, or NULL if any is", firstElementIn(leastFirst)},
		"array_max":      {scalar, "array", "the element's type", "the greatest element, or NULL if any is", firstElementIn(greatestFirst)},
		ArraysOverlap:    {scalar, "array, array", "boolean", "whether they share an element", bindArraysOverlap},
		"slice":          {scalar, "array, start, length", "the same", "elements from start, counted from 1 or from the end", bindSlice},
		"flatten":        {scalar, "array of arrays", "array", "their elements in one array", bindFlatten},
		"sequence":       {scalar, "start, stop [, step]", "array", "the integers, dates or timestamps from start to stop", bindSequence},
		"map_keys":       {scalar, "map", "array", "its keys", mapPart(0)},
		"map_values":     {scalar, "map", "array", "its values", mapPart(1)},

		AnyMatch:  {scalar, "array, x -> condition", "boolean", "whether it is true of an element", bindLambdaCall},
		allMatch:  {scalar, "array, x -> condition", "boolean", "whether it is true of all elements", bindLambdaCall},
		noneMatch: {scalar, "array, x -> condition", "boolean", "whether it is true of no element", bindLambdaCall},
		filter:    {scalar, "array, x -> condition", "the same", "the elements of which it is true", bindLambdaCall},
		Transform: {scalar, "array, x -> value", "array", "that value for each element", bindLambdaCall},
	}
}
