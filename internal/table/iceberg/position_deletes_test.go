package iceberg

import "testing"

func TestADeleteAppliesFromItsOwnSequenceNumberBack(t *testing.T) {
	m := newMadeTable(t, "/t")
	m.commit(m.deletes("earlier", "a", 0))
	m.commit(m.ids("a", 10, 11, 12, 13, 14), m.deletes("same", "a", 1))
	m.commit(m.deletes("later", "a", 2), with(m.deletes("carried over", "a", 3), "sequence", 1))
	m.want("id", "10 13 14")
}

func TestImpossibleBoundsOfPathsHideNoDelete(t *testing.T) {
	for name, bounds := range map[string][2]string{
		"inverted":               {"/t/data/z", "/t/data/0"},
		"of an earlier location": {"/old/data/ab", "/old/data/ab"},
		"empty":                  {"", ""},
		"no upper one":           {"/t/data/z", ""},
		"shortened to one text":  {"/t/da", "/t/da"},
		"shortened, not raised":  {"/t/a", "/t/da"},
		"shortened to some path": {"/t/data/a", "/t/data/a"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMadeTable(t, "/t")
			m.commit(m.ids("a", 0), m.ids("ab", 1, 2, 3))
			m.commit(withBounds(m.deletes("d", "ab", 1), pathFieldID, bounds[0], bounds[1]))
			m.want("id", "0 1 3")
		})
	}
}

func TestTheReferencedFileWinsOverBounds(t *testing.T) {
	m := newMadeTable(t, "/t")
	m.commit(m.ids("a", 1, 2, 3))
	m.commit(
		with(withBounds(m.deletes("d", "a", 0), pathFieldID, "/t/data/z", "/t/data/z"), "referenced_data_file", "/t/data/a"),
		with(m.deletes("e", "a", 1), "referenced_data_file", ""),
	)
	m.want("id", "3")
}

func TestSoundBoundsOfPathsSpareOtherFiles(t *testing.T) {
	for _, bounds := range [][2]string{{"/t/data/b", "/t/data/b"}, {"/t/data/aa", "/t/data/bb"}} {
		m := newMadeTable(t, "/t")
		m.commit(m.ids("a", 1), m.ids("b", 2, 3), m.ids("c", 4))
		m.commit(withBounds(m.deletes("d", "b", 0), pathFieldID, bounds[0], bounds[1]))
		m.want("id", "1 3 4")
		if files := must(m.open()).Files; files[0].Deletes != nil || files[2].Deletes != nil {
			t.Errorf("%q: the delete file is read for other data files", bounds)
		}
	}
}

func TestTheDeletesOfARemovedFileAreNotRead(t *testing.T) {
	for _, removed := range []string{"/t/gone", "/elsewhere/gone"} {
		m := newMadeTable(t, "/t")
		m.commit(with(m.ids("a", 1), "file_path", "/elsewhere/a"), withBounds(m.deletes("d", "gone", 0), pathFieldID, removed, removed))
		if must(m.open()).Files[0].Deletes != nil {
			t.Errorf("the deletes of %s are read", removed)
		}
	}
}
