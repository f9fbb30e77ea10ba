package expr

// Definition is what this package knows of a function of the library.
type Definition struct {
	// Arguments are shown in the error for a call that does not fit them.
	Arguments string
	Properties
}

// Properties stay with each expression that calls the function. The zero value promises nothing.
type Properties struct {
	Traits Traits
	// Revision counts the releases that have changed one of the function's results. Raising it outdates the indexes on its calls.
	Revision uint8
}

// Traits are what planning and indexes may assume of a function without running it.
type Traits uint8

// The traits. Those that start with Uses name what the results depend on besides our own code, for Versions.
const (
	NeverFails          Traits = 1 << iota // it has a result for every value
	FailsOnlyForPattern                    // likewise, once its second argument is a constant
	PassesNulls                            // it is NULL where any argument is
	NeedsRowsInOrder                       // it is an aggregate whose parts must not be merged
	UsesUnicode                            // Unicode's tables
	UsesZones                              // the rules of time zones
	UsesGoLibrary                          // Go's standard library
	UsesCastOfElements                     // the cast to text, of the elements of its first argument
)

func (c *Call) properties() Properties {
	if c.Function == nil {
		return Properties{}
	}
	return c.Function.Properties
}

func (e *Expr) has(trait Traits) bool { return e.properties.Traits&trait != 0 }
