package exec

import (
	"strconv"
	"strings"
	"sync"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/sql/parse"
)

// Settings are what USE and SET SESSION change.
type Settings struct {
	// Current is where a name is looked for, unless it says otherwise.
	Current      catalog.Place
	NoIndex      bool
	TrustFolders bool
}

// Session holds settings from one statement to the next. It is safe for concurrent use.
type Session struct {
	mutex            sync.Mutex
	initial, current Settings
}

// NewSession returns a session with the given settings.
func NewSession(settings Settings) *Session { return &Session{initial: settings, current: settings} }

// Settings returns the current settings.
func (s *Session) Settings() Settings {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.current
}

func (s *Session) change(edit func(*Settings)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	edit(&s.current)
}

// sessionProperty is a switch that SET SESSION changes.
type sessionProperty struct {
	name string
	get  func(Settings) bool
	set  func(*Settings, bool)
}

var sessionProperties = []sessionProperty{
	{
		name: "heuristicindex_filter_enabled",
		get:  func(s Settings) bool { return !s.NoIndex },
		set:  func(s *Settings, on bool) { s.NoIndex = !on },
	},
	{
		name: "trust_folders",
		get:  func(s Settings) bool { return s.TrustFolders },
		set:  func(s *Settings, on bool) { s.TrustFolders = on },
	},
}

func findSessionProperty(key parse.Name) (sessionProperty, error) {
	var known []string
	for _, property := range sessionProperties {
		if strings.EqualFold(key.Text, property.name) {
			return property, nil
		}
		known = append(known, property.name)
	}
	return sessionProperty{}, fault.At(key.Span, fault.ErrNotFound, "unknown session property %q; there are %s", key.Text, fault.Listed(known, "and"))
}

func listProperties(settings Settings) *sheet {
	result := newSheet(textColumn("Name"), textColumn("Value"))
	for _, property := range sessionProperties {
		result.add(text(property.name), text(strconv.FormatBool(property.get(settings))))
	}
	return result
}

func (s *Session) set(statement *parse.SetSession) error {
	property, err := findSessionProperty(statement.Key)
	if err != nil {
		return err
	}
	on := strings.EqualFold(statement.Value.Text, "true")
	if statement.Reset {
		on = property.get(s.initial)
	} else if !on && !strings.EqualFold(statement.Value.Text, "false") {
		return fault.At(statement.Value.Span, fault.ErrValue, "%s must be true or false", property.name)
	}
	s.change(func(settings *Settings) { property.set(settings, on) })
	return nil
}
