package metastore

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/minisql/minisql/catalog/metastore/metastoretest"
	"github.com/minisql/minisql/internal/base/fault"
)

func TestRecordArrivesWhole(t *testing.T) {
	inEachVersion(t, func(t *testing.T, version metastoretest.Version) {
		server := metastoretest.Start(t, version)
		want := metastoretest.ORC("crm", "users", "s3a://lake/users", []string{"id bigint", "tags array<string>"}, "day date")
		want.Parameters = map[string]string{"transactional": "true", "transactional_properties": "insert_only"}
		want.SerDeParameters = map[string]string{"path": "elsewhere"}
		want.InSubfolders = true
		server.AddTable(want)
		c := clientOf(t, server.URL())
		got, err := c.record(t.Context(), "CRM", "Users")
		if err != nil || !reflect.DeepEqual(*got, want) {
			t.Errorf("got %+v and %v", got, err)
		}
		if refs, err := c.Refs(t.Context(), "crm"); len(refs) != 1 || err != nil {
			t.Errorf("got %v and %v", refs, err)
		}
	})
}

func TestEachHostIsAskedInTheFormThatItKnows(t *testing.T) {
	old, current := metastoretest.Start(t, metastoretest.Hive21), metastoretest.Start(t, metastoretest.Hive4)
	addUsers(old)
	addUsers(current)
	c := clientOf(t, old.URL()+","+current.URL())
	lookUp := func() {
		_, err := c.Table(t.Context(), "crm", "users")
		must(t, err)
	}
	lookUp()
	lookUp()
	wantCalls(t, old, calls{"get_table_req": 1, "get_table": 2})
	old.Stop()
	lookUp()
	wantCalls(t, current, calls{"get_table_req": 1})
}

func TestNameThatTheServerWouldRewriteIsUnknown(t *testing.T) {
	server := metastoretest.Start(t, metastoretest.Hive3)
	addUsers(server)
	c := clientOf(t, server.URL())
	for _, schema := range []string{"@hive#crm", "@crm", " crm", "crm\n", "", "crm\x00", "\xff", strings.Repeat("c", 257)} {
		_, err := c.Table(t.Context(), schema, "users")
		wantError(t, err, fault.ErrNotFound)
		_, err = c.Tables(t.Context(), schema)
		wantError(t, err, fault.ErrNotFound)
	}
	_, err := c.Table(t.Context(), "crm", "users ")
	wantError(t, err, fault.ErrNotFound)
	wantCalls(t, server, nil)
}

func TestRefusalIsNotAnUnknownName(t *testing.T) {
	inEachVersion(t, func(t *testing.T, version metastoretest.Version) {
		server := metastoretest.Start(t, version)
		users := addUsers(server, "k string")
		server.Refuse("Permission denied: user=ann\n\tat org.apache.hadoop")
		c := clientOf(t, server.URL())
		_, ofTable := c.Table(t.Context(), "crm", "users")
		_, ofTables := c.Tables(t.Context(), "crm")
		_, ofPartitions := c.Partitions(t.Context(), users, queryOf(t, users, equals(0, "a")))
		for _, err := range []error{ofTable, ofTables, ofPartitions} {
			wantError(t, err, fault.ErrStorage, "the catalog lake", "Permission denied: user=ann")
			if strings.Contains(err.Error(), "org.apache") {
				t.Errorf("%v has the stack trace", err)
			}
		}
	})
}

func TestRefsComeInBatches(t *testing.T) {
	server := metastoretest.Start(t, metastoretest.Hive4)
	for i := range 2*tablesInBatch + 1 {
		server.AddTable(metastoretest.ORC("crm", fmt.Sprint("t", i), "/lake", []string{"id bigint"}))
	}
	server.BeforeCall(func(method string) {
		if method == "get_table_objects_by_name_req" {
			server.DropTable("crm", "t7")
		}
	})
	refs, err := clientOf(t, server.URL()).Refs(t.Context(), "crm")
	if len(refs) != 2*tablesInBatch || err != nil {
		t.Errorf("got %d tables and %v", len(refs), err)
	}
	wantCalls(t, server, calls{"get_all_tables": 1, "get_table_objects_by_name_req": 3, "get_table_req": 1})
}
