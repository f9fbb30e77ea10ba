package hindex

import "math"

// Bookmark says that an index of runs has a record of every file in one version of its table.
// With it, a lookup needs no list of the files: the index names those with a key, and the table what has changed since.
type Bookmark struct {
	// Version is made and read by the table's kind. It is empty if there is no bookmark.
	Version string
	// Samples have a record, without its stripes, for each way in which the files give the key.
	Samples []*File
}

func (b Bookmark) encode(out *encoder) {
	out.text(b.Version)
	out.count(len(b.Samples))
	var samples chunkEncoder
	for _, f := range b.Samples {
		bare := *f
		bare.Stripes = nil
		samples.add(&bare)
	}
	samples.appendTo(out)
}

func decodeBookmark(in *decoder) Bookmark {
	b := Bookmark{Version: in.text()}
	b.Samples = decodeChunk(in, chunk{files: in.below(math.MaxInt32)}, func(span) bool { return true })
	return b
}

func (b Bookmark) equals(other Bookmark) bool {
	var ours, theirs encoder
	b.encode(&ours)
	other.encode(&theirs)
	return string(ours.data) == string(theirs.data)
}

// SetBookmark gives the new generation one. It must hold for the files that are kept and added.
func (w *Writer) SetBookmark(b Bookmark) { w.bookmark = b }

// KeepBookmark carries the old generation's bookmark into a new one that keeps all its files.
func (w *Writer) KeepBookmark() {
	if w.untouched {
		w.bookmark = w.old.Bookmark
	}
}

// Renote changes the Note of one of Stored.
func (w *Writer) Renote(f *File, note string) {
	if f.segment.run != nil && f.Note != note {
		f.Note = note
		w.renoted[f.segment] = true
	}
}
