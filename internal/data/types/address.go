package types

import (
	"encoding/binary"
	"math"
	"net/netip"
)

// FromAddress returns the value of an ipaddress: its 128 bits as IPv6, with the highest inverted so that values sort as addresses do.
func FromAddress(address netip.Addr) Int128 {
	raw := address.As16()
	return Int128{Hi: int64(binary.BigEndian.Uint64(raw[:])) ^ math.MinInt64, Lo: binary.BigEndian.Uint64(raw[8:])}
}

// Address is the inverse of FromAddress. An IPv4 address comes back as one.
func (x Int128) Address() netip.Addr {
	var raw [16]byte
	binary.BigEndian.PutUint64(raw[:], uint64(x.Hi^math.MinInt64))
	binary.BigEndian.PutUint64(raw[8:], x.Lo)
	return netip.AddrFrom16(raw).Unmap()
}

func parseAddress(text string) (_ Int128, isValid bool) {
	address, err := netip.ParseAddr(text)
	return FromAddress(address), err == nil && address.Zone() == ""
}
