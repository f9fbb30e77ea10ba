package metastore

import (
	"reflect"
	"testing"

	"github.com/minisql/minisql/catalog/metastore/metastoretest"
	"github.com/minisql/minisql/catalog/metastore/wire"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/table"
)

func TestValidWritesNeedHive3(t *testing.T) {
	want := table.ValidWrites{
		Writes:       table.ValidIDs{HighWatermark: 30, Open: []int64{1, 3, 4, 5, 6, 7, 8, 12, 13, 14, 15, 16, 17, 18, 19}, Aborted: []int64{2, 9, 10}},
		Transactions: table.ValidIDs{HighWatermark: 1 << 40, Open: []int64{70, 90}, Aborted: []int64{50}},
	}
	inEachVersion(t, func(t *testing.T, version metastoretest.Version) {
		server := metastoretest.Start(t, version)
		users := addUsers(server)
		server.SetValidWrites("crm", "users", want)
		got, err := clientOf(t, server.URL()).ValidWrites(t.Context(), users)
		if version < metastoretest.Hive3 {
			wantError(t, err, fault.ErrUnsupported, "crm.users", "Hive 3 or later")
		} else if err != nil || !reflect.DeepEqual(*got, want) {
			t.Errorf("got %+v and %v", got, err)
		}
		wantCalls(t, server, calls{"get_open_txns": 1, "get_valid_write_ids": 1})
	})
}

func TestTransactionListIsInHivesForm(t *testing.T) {
	for want, record := range map[string]wire.Struct{
		"0:9223372036854775807::":   {1: int64(0), 2: []int64{}, 4: ""},
		"9:9223372036854775807::4":  {1: int64(9), 2: []int64{4}, 4: "\x01"},
		"20:2:2,3,4,5,6,7,8,9:1,10": {1: int64(20), 2: []int64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, 4: "\x01\x02"},
	} {
		if ids, isWhole := validIDs(record, ofOpenTransactions); !isWhole || transactionList(ids) != want {
			t.Errorf("got %s, want %s", transactionList(ids), want)
		}
	}
	if _, isWhole := validIDs(wire.Struct{1: int64(9)}, ofOpenTransactions); isWhole {
		t.Error("a record without its list says that all is committed")
	}
}

func TestDroppedTableIsNotOneWithoutWrites(t *testing.T) {
	l := newLake(t)
	if got, err := l.client.ValidWrites(t.Context(), l.users); err != nil || got.Writes.HighWatermark != 0 {
		t.Errorf("got %+v and %v", got, err)
	}
	l.server.DropTable("crm", "users")
	_, err := l.client.ValidWrites(t.Context(), l.users)
	wantError(t, err, fault.ErrChanged, "dropped or renamed")
}

func TestNameNeverReachesTheServersSQL(t *testing.T) {
	l := newLake(t)
	for _, name := range []string{"a.b", "o'clock", `a\`} {
		l.users.Name = name
		_, err := l.client.ValidWrites(t.Context(), l.users)
		wantError(t, err, fault.ErrUnsupported)
	}
	wantCalls(t, l.server, nil)
}
