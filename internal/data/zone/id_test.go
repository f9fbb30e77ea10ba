package zone

import (
	"testing"
	"time"
)

func TestNamesOfZones(t *testing.T) {
	for name, want := range map[string]string{
		"Z": "UTC", "Etc/UTC": "UTC", "-00:00": "UTC", "GMT+0": "UTC", "asia/tokyo": "Asia/Tokyo", "US/Pacific": "US/Pacific",
		"+2": "+02:00", "-0830": "-08:30", "GMT+8": "+08:00", "Etc/GMT+5": "-05:00", "-00:09:21": "-00:09:21",
		"": "", "+24:00": "", "+02:60": "", "+": "", "PST": "", "Local": "", "Europe": "", "../UTC": "",
	} {
		id, found := Named(name)
		if found != (want != "") || found && id.String() != want {
			t.Errorf("%q is %s (%t), not %q", name, id, found, want)
		}
	}
}

// Around each change of each region's clocks, the offset for a time must lead back to it, and to its first occurrence.
func TestOffsetForFindsTheFirstInstantOfAWallClock(t *testing.T) {
	for i := range regions().all {
		id := firstRegion + ID(i)
		for at := time.Date(1900, 1, 1, 0, 0, 0, 0, id.Location()); at.Year() < 2030; {
			// ZoneBounds makes no headway on the last day of a leap year, so the search goes on a day later.
			if _, at = at.Add(24 * time.Hour).ZoneBounds(); at.IsZero() {
				break
			}
			for _, instant := range []int64{at.Unix() - 1, at.Unix(), at.Unix() + 1800} {
				clock := instant + id.OffsetAt(instant)
				if offset := id.OffsetFor(clock); !id.Shows(clock, offset) || clock-offset > instant {
					t.Fatalf("%s near %v: got the offset %d", id, at, offset)
				}
			}
		}
	}
}
