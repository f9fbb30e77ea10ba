package types

import (
	"math/rand/v2"
	"testing"

	"github.com/minisql/minisql/internal/data/zone"
)

func TestZonedTextReadsBackAsTheSameInstant(t *testing.T) {
	const autumn = 1729990800 // when the clocks of Paris went back in 2024
	instant := &Type{Kind: Timestamp, Instant: true}
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"UTC", "Europe/Paris", "America/St_Johns", "-08:00", "+05:45"} {
		id, _ := zone.Named(name)
		for range 200 {
			utc := Time(autumn+random.Int64N(4*3600)-2*3600, random.Int64N(1e9))
			v := Value{Wide: utc.In(id)}
			text := string(AppendText(nil, instant, v))
			back, err := ParseInZone(text, instant)
			if err != nil || Compare(instant, back, Value{Wide: utc}) != 0 || back.Wide.WallClock() != v.Wide.WallClock() {
				t.Fatalf("%s reads back as %v: %v", text, back.Wide.ZonedTime(), err)
			}
			if plain, _ := Parse(text, Of(Timestamp)); plain.Wide != utc {
				t.Fatalf("%s is the plain timestamp %v", text, plain.Wide.Time())
			}
		}
	}
}
