package driver_test

import (
	"database/sql"
	"reflect"
	"testing"
	"time"
)

func TestTimeKeepsItsInstantAndZone(t *testing.T) {
	sent := time.Date(2024, 7, 1, 23, 30, 0, 1, time.FixedZone("", -8*3600))
	rows, err := open(t).Query("SELECT ?, ? AT TIME ZONE 'Asia/Tokyo'", sent, sent)
	must(t, err)
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	must(t, err)
	if got := columns[1].ScanType(); got != reflect.TypeFor[sql.NullTime]() {
		t.Errorf("the type to scan into is %v", got)
	}
	var same, moved time.Time
	rows.Next()
	must(t, rows.Scan(&same, &moved))
	must(t, rows.Err())
	if got := same.Format(time.RFC3339Nano); got != "2024-07-01T23:30:00.000000001-08:00" {
		t.Errorf("the parameter came back as %s", got)
	}
	if !moved.Equal(sent) || moved.Location().String() != "Asia/Tokyo" {
		t.Errorf("in Tokyo it is %v", moved)
	}
}
