package zone

import (
	"strings"
	"testing"
	"time"
)

func TestOffsets(t *testing.T) {
	for _, test := range []struct {
		name        string
		year, month int
		want        string
		fixed       bool
	}{
		{"UTC", 2024, 7, "+00:00:00", true},
		{"Zulu", 2024, 7, "+00:00:00", true},
		{"Etc/GMT+5", 2024, 7, "-05:00:00", true},
		{"+08:00", 2024, 7, "+08:00:00", true},
		{"GMT-03:30", 2024, 7, "-03:30:00", true},
		{"Asia/Kolkata", 2024, 7, "+05:30:00", false},
		{"America/Mexico_City", 2022, 7, "-05:00:00", false},
		{"America/Mexico_City", 2024, 7, "-06:00:00", false},
		{"US/Pacific", 2500, 7, "-07:00:00", false},
		// With backzone, these are +00:19:32 and -01:00.
		{"Europe/Amsterdam", 1935, 1, "+00:00:00", false},
		{"Atlantic/Reykjavik", 1960, 1, "+00:00:00", false},
	} {
		location, found := Find(test.name)
		if !found {
			t.Fatalf("%s is not found", test.name)
		}
		got := time.Date(test.year, time.Month(test.month), 15, 0, 0, 0, 0, location).Format("-07:00:00")
		if got != test.want || IsFixed(location) != test.fixed {
			t.Errorf("%+v: got %s, fixed: %v", test, got, IsFixed(location))
		}
	}
}

func TestNamesOfNoZone(t *testing.T) {
	for _, name := range []string{"", ".", "Local", "localtime", "posixrules", "Europe", "../UTC", "/etc/localtime", "Mars/Olympus", "+99:00"} {
		if _, found := Find(name); found {
			t.Errorf("%q is found", name)
		}
	}
}

func TestEveryZoneLoads(t *testing.T) {
	zones, err := openArchive()
	if err != nil {
		t.Fatal(err)
	}
	if len(zones.File) < 590 {
		t.Errorf("there are only %d zones", len(zones.File))
	}
	for _, file := range zones.File {
		if _, err := load(file.Name); err != nil {
			t.Errorf("%s: %v", file.Name, err)
		}
	}
}

func TestReleaseIsThatOfTheArchive(t *testing.T) {
	zones, err := openArchive()
	if err != nil {
		t.Fatal(err)
	}
	if want := strings.Replace(zones.Comment, "Release", "time zones", 1); Release() != want {
		t.Errorf("got %q, want %q", Release(), want)
	}
}
