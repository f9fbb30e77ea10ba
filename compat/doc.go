// Package compat uses the engine and the driver as another module does that follows a release's docs.
//
// If a change breaks its tests, mend the change, or give the upgrade step in CHANGELOG.md.
package compat
