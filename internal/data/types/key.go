package types

// Key is what the names of its folders say of a partition key, beyond the type inferred from them.
// An integer or date key prints as its folder is named, so its values are enough to give the text back.
type Key struct {
	Name string
	// Shape has a 0 for each digit if the values are all ISO dates, all yyyymmdd or all yyyymmddhh.
	Shape string
	// Number and Time are the types in which a varchar key is read beside an exact number and a date.
	Number, Time *Type
	// Spellings has, by value, the names of the folders that are not Name=value, as with an escape.
	Spellings map[string]string
	// Lists is set for the cells of key lists, which have only Number, Time and the fields below besides.
	Lists []ListColumn
	// HasRounded says that IsRoundedCell is true of one of the cells.
	HasRounded bool
	// AreIntegers says that each cell of one column is an integer as it is printed, so that a number has one text there.
	AreIntegers bool
}

// Folder returns the name of a folder with the given value.
func (k *Key) Folder(text string) string {
	if name, known := k.Spellings[text]; known {
		return name
	}
	return k.Name + "=" + text
}

// IsStart reports whether text is a shorter start of the key's shape, such as 2024-02 for ISO dates.
func (k *Key) IsStart(text string) bool {
	if k == nil || text == "" || len(text) >= len(k.Shape) {
		return false
	}
	for i := range len(text) {
		if text[i] != k.Shape[i] && (k.Shape[i] != '0' || !AllDigits(text[i:i+1])) {
			return false
		}
	}
	return true
}

// readsLike reports whether the values of two keys, either of which may be nil, can be read alike.
func (k *Key) readsLike(other *Key) bool {
	same := func(a, b *Type) bool { return a == b || a != nil && b != nil && a.Equal(b) }
	return k == other || k != nil && other != nil && k.Shape == other.Shape && (k.Lists == nil) == (other.Lists == nil) &&
		same(k.Number, other.Number) && same(k.Time, other.Time)
}

// WithoutKey returns t for values that need not be any folder's.
func (t *Type) WithoutKey() *Type {
	if t.Key == nil {
		return t
	}
	bare := *t
	bare.Key = nil
	return &bare
}

// IsTextKey reports whether t is that of a varchar partition key, or of the cells of a key list.
func (t *Type) IsTextKey() bool { return t.Key != nil && t.Kind == Varchar }
