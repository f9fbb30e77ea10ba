package memory

const (
	// FreeBytes of each statement are not counted, so that an ordinary one takes no lock and fits any limit.
	FreeBytes = 1 << 20
	// budgetStep is how much more a budget reserves than it needs, to go to the pool less often.
	budgetStep = 256 << 10
	// comfortableShare of the limit can go to a form of data that is faster than the smallest one.
	comfortableShare = 4
)

// Budget counts what a statement itself takes: its text, its syntax and its plan. These do not grow as it
// runs, so they count once. It is for one goroutine at a time, and a nil Budget has no limit.
type Budget struct {
	reservation   Reservation
	used, covered int
}

// NewBudget returns the budget of a new statement.
func (p *Pool) NewBudget() *Budget {
	return &Budget{reservation: Reservation{account: p.NewAccount(), what: "the statement"}, covered: FreeBytes}
}

// Account returns the account in which the statement's operators reserve their memory.
func (b *Budget) Account() *Account { return b.reservation.account }

// Take counts more bytes, or fails if they pass the limit.
func (b *Budget) Take(size int) error {
	if b == nil {
		return nil
	}
	if b.used+size > b.covered {
		if err := b.cover(b.used + size + budgetStep); err != nil {
			return err
		}
	}
	b.used += size
	return nil
}

func (b *Budget) cover(size int) error {
	if err := b.reservation.Resize((size - FreeBytes) / headroom); err != nil {
		return err
	}
	b.covered = size
	return nil
}

// Used returns the bytes that have been taken.
func (b *Budget) Used() int {
	if b == nil {
		return 0
	}
	return b.used
}

// ReturnTo gives back all that was taken beyond some bytes.
func (b *Budget) ReturnTo(used int) {
	if b == nil {
		return
	}
	b.used = used
	if needed := max(used+budgetStep, FreeBytes); needed < b.covered {
		_ = b.cover(needed) // shrinking cannot fail
	}
}

// IsComfortable reports whether some bytes are a small part of the limit. It ignores what is in use,
// so that a statement gets the same plan whatever runs beside it.
func (b *Budget) IsComfortable(size int) bool {
	return b == nil || size <= FreeBytes || int64(size) <= b.Account().pool.limit()/comfortableShare
}
