package delta

import (
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// lenient allows for a bound that a writer has cut in the middle of a character.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// action is a line of a commit or a row of a checkpoint, without what a reader has no use for.
type action struct {
	Add      *fileAction     `json:"add"`
	Remove   *fileAction     `json:"remove"`
	Metadata *metadataAction `json:"metaData"`
	Protocol *protocol       `json:"protocol"`
	Sidecar  *sidecarAction  `json:"sidecar"`
	// Checkpoint describes the checkpoint that it is in.
	Checkpoint *struct {
		Tags map[string]string `json:"tags"`
	} `json:"checkpointMetadata"`
}

type fileAction struct {
	Path            string            `json:"path"`
	PartitionValues map[string]string `json:"partitionValues"`
	Size            int64             `json:"size"`
	Modified        int64             `json:"modificationTime"`
	Stats           string            `json:"stats"`
	Vector          *vectorDescriptor `json:"deletionVector"`
	ChangesData     bool              `json:"dataChange"`
}

type metadataAction struct {
	ID     string `json:"id"`
	Format struct {
		Provider string `json:"provider"`
	} `json:"format"`
	Schema           string            `json:"schemaString"`
	PartitionColumns []string          `json:"partitionColumns"`
	Configuration    map[string]string `json:"configuration"`
}

type sidecarAction struct {
	Path string `json:"path"`
	Size int64  `json:"sizeInBytes"`
}

// dataFile is what a state keeps of an add action.
type dataFile struct {
	table.RecordedFile
	// path is relative to the table, or else whole.
	path string
	// modified is in milliseconds since 1970.
	modified  int64
	partition partitionTexts
	stats     fileStats
	vector    *vectorDescriptor
	// hasUUID is of its name.
	hasUUID bool
}

func byPath(a, b *dataFile) int { return strings.Compare(a.path, b.path) }

// change adds a file, or removes the one with its path and its deletion vector.
type change struct {
	*dataFile
	isRemoval, changesData bool
}

// changes are the actions of one file of the log, in a form that takes little memory.
type changes struct {
	files    []change
	metadata *metadataAction
	protocol *protocol
	sidecars []sidecarAction
	tags     map[string]string
}

func (r *replay) take(c *changes, a *action) error {
	switch {
	case a.Add != nil:
		f, err := r.dataFileOf(a.Add)
		c.files = append(c.files, change{dataFile: f, changesData: a.Add.ChangesData})
		return err
	case a.Remove != nil:
		path, err := r.log.nameOf(a.Remove.Path)
		removed := &dataFile{path: path, vector: a.Remove.Vector}
		removed.Size = a.Remove.Size
		c.files = append(c.files, change{dataFile: removed, isRemoval: true})
		return err
	case a.Metadata != nil:
		c.metadata = a.Metadata
	case a.Protocol != nil:
		c.protocol = a.Protocol
	case a.Sidecar != nil:
		c.sidecars = append(c.sidecars, *a.Sidecar)
	case a.Checkpoint != nil:
		c.tags = a.Checkpoint.Tags
	}
	return nil
}

func (r *replay) dataFileOf(add *fileAction) (f *dataFile, err error) {
	f = &dataFile{modified: add.Modified, partition: textsOf(add.PartitionValues), vector: add.Vector}
	f.Size = add.Size
	f.Rows, f.stats = r.names.compact(add.Stats)
	f.path, err = r.log.nameOf(add.Path)
	f.hasUUID = hasUUID(storage.LastName(f.path))
	return f, err
}

func (l *log) nameOf(uri string) (string, error) {
	if isPlain := !strings.ContainsAny(uri, "%:") && !strings.Contains(uri, "./"); isPlain && uri != "" && uri[0] != '/' {
		return uri, nil
	}
	path, err := locate(l.home, uri)
	return storage.NameIn(l.home, path), err
}

// locate returns the path of a file that the log names by a URI, which may be relative to a folder.
func locate(dir, uri string) (string, error) {
	location, err := url.PathUnescape(uri)
	if err != nil || location == "" {
		return "", corrupt("%q is not the URI of a file", uri)
	}
	// What is escaped cannot be a scheme or a root.
	isRelative := !storage.IsAbsolute(uri)
	if isRelative && storage.IsURL(dir) {
		return storage.Join(dir, withoutDots(location)), nil
	}
	if isRelative {
		location = storage.Join(dir, location)
	}
	path, err := storage.ResolveRecorded(location)
	if err == nil && storage.IsURL(dir) && !storage.IsURL(path) {
		// Whoever can write to a bucket must not choose which of this machine's files are read.
		return "", unsupported("the Delta table is on an object store, but names the local path %q", uri)
	}
	return path, err
}

func withoutDots(relative string) string {
	names := slices.DeleteFunc(strings.Split(relative, "/"), func(name string) bool { return name == "." })
	return strings.Join(names, "/")
}
