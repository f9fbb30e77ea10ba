package delta

import (
	"slices"
)

// segment is the files that make one version: a checkpoint, unless the log is read from its start, and the commits after that.
type segment struct {
	version    int64
	checkpoint checkpoint
	commits    []logFile
	// tip is the version's commit or, if the log no longer has that, its checkpoint.
	tip logFile
	// checksum has the version's checksum file, if there is one.
	checksum []logFile
}

// checkpoint has all of its parts, or none.
type checkpoint struct {
	parts []logFile
	// files is how many data files it is known to have at least.
	files int
}

func (s segment) files() []logFile { return slices.Concat(s.checkpoint.parts, s.commits) }

func (s segment) first() logFile {
	if len(s.checkpoint.parts) > 0 {
		return s.checkpoint.parts[0]
	}
	return s.commits[0]
}

func (s segment) last() logFile {
	if len(s.commits) > 0 {
		return s.commits[len(s.commits)-1]
	}
	return s.checkpoint.parts[0]
}

func isSameFile(a, b logFile) bool { return a.Name == b.Name && a.Identity == b.Identity }

func (s segment) isSame(other segment) bool {
	return slices.EqualFunc(s.checkpoint.parts, other.checkpoint.parts, isSameFile) && slices.EqualFunc(s.commits, other.commits, isSameFile) &&
		slices.EqualFunc(s.checksum, other.checksum, isSameFile) && isSameFile(s.tip, other.tip)
}

func (s segment) isSettled() bool {
	return !slices.ContainsFunc(s.files(), func(f logFile) bool { return f.Unsettled() > 0 })
}

func (x *listing) segmentOf(version int64) (segment, error) {
	s := segment{version: version, checksum: between(x.checksums, version, version)}
	s.checkpoint.parts = x.lastCheckpoint(version)
	first := int64(0)
	if s.checkpoint.parts != nil {
		first = s.checkpoint.parts[0].version + 1
	}
	if first == x.hint.Version+1 {
		s.checkpoint.files = x.hint.Files
	}
	s.commits = between(x.commits, first, version)
	missing := version
	for _, commit := range slices.Backward(s.commits) {
		if commit.version != missing {
			break
		}
		missing--
	}
	switch {
	case missing < first:
		s.tip = slices.Concat(between(x.commits, version, version), s.checkpoint.parts)[0]
		return s, nil
	case len(x.commits) == 0 && len(x.checkpoints) == 0 && version == 0:
		return s, corrupt("its log has no commit")
	case first <= x.hint.Version && missing <= x.hint.Version && x.hint.Version > 0:
		return s, corrupt("its log lacks the checkpoint %s, and the commit %s", x.hint.missingFile(x), commitName(missing))
	default:
		return s, corrupt("its log lacks the commit %s, and has no checkpoint from there on", commitName(missing))
	}
}

// lastCheckpoint returns the parts of the last whole checkpoint up to a version. A writer may have stopped between two parts.
func (x *listing) lastCheckpoint(version int64) []logFile {
	candidates := between(x.checkpoints, 0, version)
	for _, last := range slices.Backward(candidates) {
		if last.parts == 1 {
			return []logFile{last}
		}
		if last.part < last.parts {
			continue
		}
		parts := slices.Clone(between(candidates, last.version, last.version))
		parts = slices.DeleteFunc(parts, func(f logFile) bool { return f.parts != last.parts })
		if len(parts) == last.parts {
			return parts
		}
	}
	return nil
}

func (x *listing) hasCheckpoint(version int64) bool {
	only := listing{checkpoints: between(x.checkpoints, version, version)}
	return only.lastCheckpoint(version) != nil
}

// commitsAfter returns the commits that lead from a known state to a version, if that state is still one of this log.
func (x *listing) commitsAfter(known *state, version int64) (_ []logFile, follows bool) {
	if known == nil || known.segment.version > version {
		return nil, false
	}
	for _, f := range known.segment.files() {
		sort := x.commits
		if f.parts > 0 {
			sort = x.checkpoints
		}
		if !slices.ContainsFunc(between(sort, f.version, f.version), func(now logFile) bool { return isSameFile(f, now) }) {
			return nil, false
		}
	}
	if known.segment.version == version {
		return nil, true
	}
	commits := between(x.commits, known.segment.version+1, version)
	return commits, int64(len(commits)) == version-known.segment.version
}
