package iceberg

import (
	"encoding/binary"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
)

func TestARangeHoldsWhatORCMakesOfTheEndOf1969(t *testing.T) {
	const halfASecondBefore1970 = -500_000
	micros := int64(halfASecondBefore1970)
	stored := string(binary.LittleEndian.AppendUint64(nil, uint64(micros)))
	e := &entry{lower: byField[string]{{1, stored}}, upper: byField[string]{{1, stored}}}
	f := &field{id: 1, sqlType: types.Of(types.Timestamp)}
	bounds := e.asRead(e.recordedRange(f), f)
	if bounds.Type == nil || bounds.Max.Wide.Compare(types.Time(0, 5e8)) < 0 {
		t.Errorf("got %+v", bounds)
	}
}
