package types

import "time"

// GregorianStart is 1582-10-15, in days since 1970.
const GregorianStart = -141427

// FromJulian returns the Gregorian day with the year, month and day that the Julian calendar gives
// to a day before the reform. A 29 February that only the Julian calendar has becomes 1 March.
func FromJulian(day int64) int64 {
	if day >= GregorianStart {
		return day
	}
	// Years counted from March end in their leap day, which makes the cycle of 1461 days regular.
	const march1OfYear0 = -719470
	days := day - march1OfYear0
	year := FloorDiv(4*days+3, 1461)
	dayOfYear := days - FloorDiv(1461*year, 4)
	return Day(time.Date(int(year), time.March, 1+int(dayOfYear), 0, 0, 0, 0, time.UTC))
}
