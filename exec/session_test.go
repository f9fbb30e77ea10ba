package exec

import (
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/table/tabletest"
)

func TestUseChangesTheSchemaOnlyIfItExists(t *testing.T) {
	f := newFixture(t, Options{})
	f.run("USE hive.shop")
	f.wantError("USE shops", fault.ErrNotFound, `did you mean "shop"`)
	f.want("SHOW TABLES", "orders")
	f.run("USE information_schema")
	f.want("SHOW TABLES", "columns", "schemata", "tables")
}

func TestResetGoesBackToTheFirstSettings(t *testing.T) {
	f := newFixture(t, Options{})
	f.session = NewSession(Settings{TrustFolders: true})
	f.run("SET SESSION trust_folders = false")
	f.run("SET SESSION heuristicindex_filter_enabled = false")
	f.want("SHOW SESSION", "heuristicindex_filter_enabled|false", "trust_folders|false")
	f.run("RESET SESSION trust_folders")
	f.want("SHOW SESSION", "heuristicindex_filter_enabled|false", "trust_folders|true")
	f.wantError("SET SESSION trust_folders = 'yes'", fault.ErrValue, "true or false")
	f.wantError("SET SESSION trust = true", fault.ErrNotFound, "trust_folders")
}

func TestSettingsReachTheScan(t *testing.T) {
	f := newFixture(t, Options{})
	f.run("CREATE INDEX by_id USING bloom ON shop.orders (id)")
	const lookup = "SELECT day FROM shop.orders WHERE id = 3"
	with := f.want(lookup, "2")
	f.run("SET SESSION heuristicindex_filter_enabled = false")
	if without := f.want(lookup, "2"); with.StripesRead != 1 || without.StripesRead != 3 {
		t.Errorf("%d stripes are read with the index, and %d without", with.StripesRead, without.StripesRead)
	}

	f.Write("lake/shop.db/acid/base_0000001/bucket_00000", tabletest.DataFile(9))
	f.wantError("SELECT id FROM shop.acid", fault.ErrUnsupported, "trust_folders")
	f.run("SET SESSION trust_folders = true")
	f.want("SELECT id FROM shop.acid", "9")
}
