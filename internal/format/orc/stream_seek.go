package orc

// skip passes n bytes.
func (s *stream) skip(n int) {
	if n <= len(s.data)-s.at {
		s.at += n
		return
	}
	s.skipFurther(n - (len(s.data) - s.at))
}

// skipFurther passes data and n more bytes. It does not decompress a chunk that states its size and is passed whole.
func (s *stream) skipFurther(n int) {
	if s.isCut {
		s.next, n = s.dataStart, len(s.data)+n
		s.expected.uncut = 1 + s.dataStart
	}
	s.dropChunk()
	if s.codec == codecNone {
		s.next += int64(n)
		if s.next > s.extent.Length {
			s.fail(corrupt("a stream ends too early"))
		}
		return
	}
	for n > 0 && s.err == nil {
		size, original := s.header()
		expanded, known := size, original
		if !original {
			expanded, known = s.expandedSize(s.stored(s.next+chunkHeader, min(size, chunkPrefix)))
		}
		if known && expanded <= n {
			s.dropChunk()
			s.next, n = s.next+chunkHeader+int64(size), n-expanded
			continue
		}
		s.loadChunk(n)
		s.at = min(n, len(s.data))
		n -= s.at
	}
}

// seek moves to a position from a row index, and then extra bytes further.
func (s *stream) seek(p *positions, extra int) {
	start, within := p.next(), int64(0)
	if s.codec != codecNone {
		within = p.next()
	}
	switch {
	case start > s.extent.Length || within > maxBlockSize:
		s.fail(corrupt("a row index points outside its stream"))
	case s.codec == codecNone && start >= s.dataStart && start-s.dataStart < int64(len(s.data)):
		s.at = int(start - s.dataStart)
	case s.codec != codecNone && start == s.dataStart && s.data != nil && int(within)+extra >= s.start:
		s.at = 0
	default:
		s.dropChunk()
		s.next = start
	}
	s.skip(int(within) + extra)
	s.expected.fewBytes = 0
}

// position returns where the stream is, for seek.
func (s *stream) position() positions {
	switch {
	case s.at == len(s.data) && !s.isCut:
		return positions{uint64(s.next), 0}
	case s.codec == codecNone:
		return positions{uint64(s.dataStart) + uint64(s.at)}
	default:
		return positions{uint64(s.dataStart), uint64(s.at)}
	}
}

// positions is a row index entry: for each stream of a column in turn, where a row group starts.
type positions []uint64

func (p *positions) next() int64 {
	value := int64(min((*p)[0], 1<<56))
	*p = (*p)[1:]
	return value
}
