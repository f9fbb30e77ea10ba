package storage

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
)

// RemoteParallelism is how many requests to keep in flight, to hide an object store's latency.
const RemoteParallelism = 16

// IsURL reports whether a path begins with a scheme.
func IsURL(path string) bool {
	slash := strings.IndexByte(path, '/')
	return slash > 1 && strings.HasPrefix(path[slash-1:], "://")
}

// IsWhole reports whether a path is one that Resolve gives, and so needs no folder to start from.
func IsWhole(path string) bool { return strings.HasPrefix(path, "/") || IsURL(path) }

// Resolve turns a location as a user wrote it into a path. A relative one starts at the current folder.
func Resolve(location string) (string, error) {
	if path, ok := cutFileScheme(location); ok {
		return filepath.Abs(path)
	}
	scheme, rest, isURL := strings.Cut(location, "://")
	if !isURL || strings.Contains(scheme, "/") {
		return filepath.Abs(location)
	}
	at := slices.IndexFunc(drivers, func(d *Driver) bool { return slices.Contains(d.Schemes, strings.ToLower(scheme)) })
	if at < 0 || drivers[at].Schemes[0] == fileScheme {
		return "", fault.New(fault.ErrUnsupported, "%s:// is not supported; use %s", scheme, supportedPlaces())
	}
	if canonical := drivers[at].Canonical; canonical != nil {
		var err error
		if rest, err = canonical(rest); err != nil {
			return "", err
		}
	}
	if rest == "" || rest[0] == '/' {
		return "", fault.New(fault.ErrInvalid, "%q names no bucket", location)
	}
	return drivers[at].Schemes[0] + "://" + strings.TrimRight(rest, "/"), nil
}

// ResolveRecorded is Resolve for a location that a catalog records. As in Hadoop, a % in it is itself,
// and it never depends on the current folder.
func ResolveRecorded(location string) (string, error) {
	if !IsAbsolute(location) {
		return "", fault.New(fault.ErrUnsupported, "its location %q is neither a URL nor an absolute path", fault.Shorten(location))
	}
	if bucket, isOld := strings.CutPrefix(location, "s3n://"); isOld {
		location = "s3://" + bucket
	}
	return Resolve(location)
}

func supportedPlaces() string {
	places := []string{"a local folder"}
	for _, driver := range drivers {
		if scheme := driver.Schemes[0]; scheme != fileScheme {
			places = append(places, scheme+"://")
		}
	}
	return fault.Listed(places, "or")
}

// IsAbsolute reports whether a location means the same from any folder.
func IsAbsolute(location string) bool {
	_, isFileURL := cutFileScheme(location)
	return isFileURL || strings.HasPrefix(location, "/") || strings.Contains(location, "://")
}

// cutFileScheme returns the path in a file: URL. As in Hadoop, a % there is itself: partitions' folders have them.
func cutFileScheme(location string) (path string, ok bool) {
	scheme, path, _ := strings.Cut(location, ":")
	if !strings.EqualFold(scheme, fileScheme) || !strings.HasPrefix(path, "/") {
		return "", false
	}
	if below, ok := strings.CutPrefix(path, "//localhost/"); ok {
		return "/" + below, true
	}
	return strings.TrimPrefix(path, "//"), true
}

// Join adds a relative path to a folder. It cleans nothing, since any text can be part of an object's key.
func Join(dir, name string) string {
	if name == "" || dir == "" {
		return dir + name
	}
	return strings.TrimSuffix(dir, "/") + "/" + name
}

// Parent returns the folder that an absolute path lies in. Like Join, it cleans nothing.
func Parent(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 1)] }

// LastName returns what follows the last slash of a path.
func LastName(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// Within returns path relative to dir, and whether it is dir or lies below it.
func Within(dir, path string) (string, bool) {
	if path == dir {
		return "", true
	}
	return strings.CutPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

// NameIn returns path relative to dir. It stays whole if it lies elsewhere, or if the rest
// could be taken for another place, as the /data of s3://bucket/dir//data would.
func NameIn(dir, path string) string {
	relative, isInside := Within(dir, path)
	if !isInside || IsWhole(relative) {
		return path
	}
	return relative
}

// PathIn undoes NameIn.
func PathIn(dir, name string) string {
	if IsWhole(name) {
		return name
	}
	return Join(dir, name)
}
