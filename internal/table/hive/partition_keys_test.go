package hive

import (
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/table"
)

func TestPartitionValuesAreUnescapedOnce(t *testing.T) {
	for text, want := range map[string]string{"a%2F": "a/", "%3Ab": ":b", "%252F": "%2F", "a+b": "a+b", "100%": "100%", "%4": "%4", "%zz": "%zz"} {
		if got := unescape(text); got != want {
			t.Errorf("%s is %q, want %q", text, got, want)
		}
	}
}

func TestKeyIsANumberOnlyIfThatKeepsItsText(t *testing.T) {
	for values, want := range map[string]types.Kind{
		"1 -2 30": types.BigInt, "1 " + table.NullPartition: types.BigInt, "2024-02-29": types.Date,
		"1 01": types.Varchar, "+1": types.Varchar, "-0": types.Varchar, "2023-02-29": types.Varchar,
	} {
		var keys keySet
		for value := range strings.FieldsSeq(values) {
			keys.add("k=" + value)
		}
		if got := keys.keys[0].Type; got.Kind != want {
			t.Errorf("a key with %s has the type %s", values, got)
		}
	}
}
