package storage

import (
	"strings"
	"time"
)

// Driver is a kind of store.
type Driver struct {
	// Schemes are those that users may write. Paths have the first, or none if that is "file".
	Schemes []string
	Traits  Traits
	// Canonical, if set, completes and respells what follows the :// of a URL, so that one place has one path.
	Canonical func(rest string) (string, error)
	// New returns a store. It must be quick, and leave settings and connections to the first call that needs them.
	New func(Settings) Store
}

// Traits are what callers may know of a store. They never go by its name.
type Traits struct {
	// Mounted says that the paths are the operating system's. They have links, modes, inodes and folder times.
	Mounted bool
	// HighLatency says that each call is a request, so that rounds cost more than bytes.
	HighLatency bool
	// ConditionalWrites says that Lock keeps no rival out, and that Swap alone decides between writers.
	ConditionalWrites bool
	// PagedListings says that a listing may be put together from several answers, and so be of no one instant.
	// A View then lists even a single folder again, unless the store sets Paging.OnePage.
	PagedListings bool
	// TakesGrants says that Stat, Open and ReadFile look for GrantIn their context, and read with its credentials.
	TakesGrants bool
}

// Settings are the engine's settings for stores that it reaches over a network.
type Settings struct {
	// Timeout is how long a store may stay silent before a request is tried again. 0 leaves that to the driver.
	Timeout time.Duration
	// Anonymous says that requests carry no credentials, and that none are looked for.
	Anonymous bool
}

// MountedTraits are those of every path without a scheme.
var MountedTraits = Traits{Mounted: true}

const fileScheme = "file"

var drivers []*Driver

// Register adds a kind of store. It must not run beside any other call.
func Register(driver Driver) { drivers = append(drivers, &driver) }

// driverOfURL returns nil for a path without a registered scheme.
func driverOfURL(path string) *Driver {
	for _, driver := range drivers {
		rest, found := strings.CutPrefix(path, driver.Schemes[0])
		if found && driver.Schemes[0] != fileScheme && strings.HasPrefix(rest, "://") {
			return driver
		}
	}
	return nil
}

// TraitsOf returns the traits of the store that a path is on.
func TraitsOf(path string) Traits {
	if driver := driverOfURL(path); driver != nil {
		return driver.Traits
	}
	return MountedTraits
}
