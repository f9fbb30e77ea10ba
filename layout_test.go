package minisql_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/minisql/minisql/"

// layers is the table in docs/architecture.md, from the top. A package imports only from layers below its own.
var layers = [][]string{
	{"cmd/minisql", "bench/lookups", "bench/embedded"},
	{"repl"},
	{"engine/driver", "internal/output"},
	{"engine", "internal/output/parquetout"},
	{"exec"},
	{"internal/builtin"},
	{"internal/index/build"},
	{"internal/scan"},
	{"internal/index/keys", "internal/table", "internal/guard"},
	{"internal/sql/plan", "internal/sql/op"},
	{"catalog", "hindex", "internal/sql/parse", "internal/sql/expr"},
	{"internal/table/iceberg"},
	{"internal/format/datafile"},
	{"internal/format/orc", "internal/format/parquet", "internal/format/orc/orctest", "internal/format/keylist", "internal/data/columnar"},
	{"internal/format", "internal/storage/local", "internal/storage/s3"},
	{"internal/data/vector", "internal/storage"},
	{"internal/data/prune", "internal/base/memory", "internal/base/work"},
	{"internal/data/types"},
	{"internal/data/zone"},
	{"internal/base/fault", "internal/base/stats", "internal/base/tuning", "internal/base/hashset", "internal/base/jsontext", "internal/format/codecs", "internal/base/sysmem", "internal/base/lazy", "internal/sql/regex"},
}

func layerOf(name string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, name) })
}

func TestImportOrder(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{if .GoFiles}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	seen := 0
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		if len(paths) == 0 {
			continue
		}
		name := strings.TrimPrefix(paths[0], module)
		if seen++; layerOf(name) < 0 {
			t.Errorf("%s is in no layer", name)
		}
		for _, path := range paths[1:] {
			imported, isOurs := strings.CutPrefix(path, module)
			switch {
			case isOurs && layerOf(imported) <= layerOf(name):
				t.Errorf("%s imports %s, which is not below it", name, imported)
			case isOurs && layerOf(name) < layerOf("engine") && slices.Contains([]string{"exec", "catalog", "hindex"}, imported):
				t.Errorf("%s goes around the engine to %s", name, imported)
			case strings.HasPrefix(path, "github.com/pingcap/") && name != "internal/sql/parse":
				t.Errorf("%s imports TiDB's parser", name)
			case path == "C":
				t.Errorf("%s uses cgo", name)
			}
		}
	}
	if listed := len(slices.Concat(layers...)); seen != listed {
		t.Errorf("there are %d packages, but the layers name %d", seen, listed)
	}
}
