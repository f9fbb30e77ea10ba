package parquetout

import "testing"

func TestZonedValueIsWrittenAsItsInstant(t *testing.T) {
	for _, fraction := range []string{".5", ".000000001"} {
		written := func(zone string) string {
			return describe(t, export(t, query(t, "SELECT TIMESTAMP '2024-01-01 00:00:00"+fraction+" UTC' AT TIME ZONE ?", zone)))
		}
		for _, zone := range []string{"Asia/Tokyo", "-08:00"} {
			if got, want := written(zone), written("UTC"); got != want {
				t.Errorf("in %s: got %s, want %s", zone, got, want)
			}
		}
	}
}
