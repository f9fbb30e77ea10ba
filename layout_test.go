package minisql_test

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
)

const module = "github.com/minisql/minisql/"

// layers has the packages from the top. One imports only from layers below its own, or from under the same *.
// A * stands for the packages in a folder that are not named, so a new store or table kind needs no entry.
var layers = [][]string{
	{"cmd/minisql", "bench/*", "scripts/upload"},
	{"repl"},
	{"engine/driver", "internal/output"},
	{"engine", "internal/output/parquetout"},
	{"exec", "internal/builtin"},
	{"internal/index/build", "internal/find"},
	{"internal/scan"},
	{"internal/index/lookup", "internal/output/guard"},
	{"internal/index/keys", "catalog/*"},
	{"internal/index/*", "internal/sql/plan", "internal/sql/op", "catalog/hivetable", "catalog/metastore/wire"},
	{"internal/index", "internal/sql/function", "catalog"},
	{"internal/table/*", "hindex", "internal/sql/parse", "internal/sql/expr"},
	{"internal/table/projection", "internal/table/deletionvector"},
	{"internal/table", "internal/sql/*"},
	{"internal/format/*"},
	{"internal/format", "internal/format/codecs"},
	{"internal/storage/*", "internal/format/codecs/*"},
	{"internal/storage/objects", awsClient},
	{"internal/storage"},
	{"internal/data/*", "internal/storage/posix"},
	{"internal/base/*"},
}

// contracts has, for the implementations of each seam, the package of the test that they all run.
var contracts = map[string]string{
	"catalog/*":          "catalog/catalogtest",
	"internal/table/*":   "internal/table/tabletest",
	"internal/format/*":  "internal/format/formattest",
	"internal/storage/*": "internal/storage/storagetest",
	"internal/index/*":   "internal/index/indextest",
}

const (
	builtin = "internal/builtin"
	// awsClient is shared by the stores and the catalogs that call AWS.
	awsClient = "internal/storage/awsclient"
	// declarations lie over whichever catalog is registered, so they are used by name.
	declarations = "catalog/declared"
	// refusedKinds read no table, so they have no contract to keep.
	refusedKinds = "internal/table/unsupported"
)

var cloudSDKs = []string{"github.com/aws/", "github.com/Azure/", "github.com/colinmarc/", "cloud.google.com/", "google.golang.org/api"}

// goPackage is a part of what go list says. The project's own paths lack the module.
type goPackage struct {
	ImportPath                                        string
	GoFiles, Imports, Deps, TestImports, XTestImports []string
}

var listPackages = sync.OnceValues(exec.Command("go", "list", "-json=ImportPath,GoFiles,Imports,Deps,TestImports,XTestImports", "./...").Output)

// sourcePackages leaves out those that only tests use.
func sourcePackages(t *testing.T) (packages []goPackage) {
	out, err := listPackages()
	if err != nil {
		t.Fatal(err)
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.ReplaceAll(out, []byte(module), nil)))
	for decoder.More() {
		var p goPackage
		if err := decoder.Decode(&p); err != nil {
			t.Fatal(err)
		}
		if p.GoFiles != nil && !strings.HasSuffix(p.ImportPath, "test") {
			packages = append(packages, p)
		}
	}
	return packages
}

// entryOf returns a package's entry among the layers, and that layer. It is -1 for another module's package.
func entryOf(name string) (entry string, layer int) {
	for _, entry := range []string{name, path.Dir(name) + "/*"} {
		if layer := slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, entry) }); layer >= 0 {
			return entry, layer
		}
	}
	return "", -1
}

func TestInternalHasAtMostADozenFolders(t *testing.T) {
	var folders []string
	for _, p := range sourcePackages(t) {
		if names := strings.Split(p.ImportPath, "/"); names[0] == "internal" && !slices.Contains(folders, names[1]) {
			folders = append(folders, names[1])
		}
	}
	if len(folders) == 0 || len(folders) > 12 {
		t.Errorf("internal has %q", folders)
	}
}

func TestImportsGoDown(t *testing.T) {
	_, engineLayer := entryOf("engine")
	for _, p := range sourcePackages(t) {
		entry, layer := entryOf(p.ImportPath)
		if layer < 0 {
			t.Errorf("%s is in no layer", p.ImportPath)
		}
		for _, imported := range p.Imports {
			switch otherEntry, otherLayer := entryOf(imported); {
			case strings.HasSuffix(imported, "test"):
				t.Errorf("%s imports %s, which is for tests", p.ImportPath, imported)
			case otherLayer >= 0 && otherLayer <= layer && otherEntry != entry:
				t.Errorf("%s imports %s, which is not below it", p.ImportPath, imported)
			case layer < engineLayer && slices.Contains([]string{"exec", "catalog", "hindex"}, imported):
				t.Errorf("%s goes around the engine to %s", p.ImportPath, imported)
			case strings.HasPrefix(imported, "github.com/pingcap/") && p.ImportPath != "internal/sql/parse":
				t.Errorf("%s imports TiDB's parser", p.ImportPath)
			case imported == "C":
				t.Errorf("%s uses cgo", p.ImportPath)
			}
		}
	}
}

func TestNoCallerNamesAnImplementation(t *testing.T) {
	for _, p := range sourcePackages(t) {
		entry, _ := entryOf(p.ImportPath)
		for _, imported := range p.Imports {
			seam, _ := entryOf(imported)
			// Exports write CSV and Parquet, and must know their own files again.
			isExport := strings.HasPrefix(p.ImportPath, "internal/output") && seam == "internal/format/*"
			if contracts[seam] != "" && seam != entry && p.ImportPath != builtin && imported != declarations && !isExport {
				t.Errorf("%s goes around the seam to %s", p.ImportPath, imported)
			}
		}
	}
}

func TestEachImplementationIsRegisteredAndKeepsItsContract(t *testing.T) {
	packages := sourcePackages(t)
	registered := packages[slices.IndexFunc(packages, func(p goPackage) bool { return p.ImportPath == builtin })].Imports
	for _, p := range packages {
		seam, _ := entryOf(p.ImportPath)
		contract := contracts[seam]
		if contract == "" {
			continue
		}
		if !slices.Contains(registered, p.ImportPath) && p.ImportPath != declarations {
			t.Errorf("%s is not in %s", p.ImportPath, builtin)
		}
		if !slices.Contains(slices.Concat(p.TestImports, p.XTestImports), contract) && p.ImportPath != refusedKinds {
			t.Errorf("no test of %s uses %s", p.ImportPath, contract)
		}
	}
}

// A cloud SDK may be reached only through a store or a catalog, and so by what links all of minisql.
func TestOnlyStoresAndCatalogsNeedACloudSDK(t *testing.T) {
	isCloudSDK := func(name string) bool {
		return slices.ContainsFunc(cloudSDKs, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	}
	for _, p := range sourcePackages(t) {
		entry, _ := entryOf(p.ImportPath)
		if entry == "internal/storage/*" || entry == awsClient || entry == "catalog/*" && p.ImportPath != declarations {
			continue
		}
		needs := p.Deps
		if p.ImportPath == builtin || slices.Contains(p.Deps, builtin) {
			needs = p.Imports
		}
		if at := slices.IndexFunc(needs, isCloudSDK); at >= 0 {
			t.Errorf("%s needs %s", p.ImportPath, needs[at])
		}
	}
}
