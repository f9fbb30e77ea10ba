package exec

import (
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/sql/parse"
)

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
	return sessionProperty{}, fault.At(key.Span, fault.ErrNotFound, "unknown session property %q; there are %s", key.Text, strings.Join(known, " and "))
}

func (r *execution) listSession() *sheet {
	result := newSheet(textColumn("Name"), textColumn("Value"))
	for _, property := range sessionProperties {
		result.add(text(property.name), text(strconv.FormatBool(property.get(r.settings))))
	}
	return result
}

func (r *execution) setSession(s *parse.SetSession) error {
	property, err := findSessionProperty(s.Key)
	if err != nil {
		return err
	}
	on := strings.EqualFold(s.Value.Text, "true")
	if s.Reset {
		on = property.get(r.Session.initial)
	} else if !on && !strings.EqualFold(s.Value.Text, "false") {
		return fault.At(s.Value.Span, fault.ErrValue, "%s must be true or false", property.name)
	}
	r.Session.change(func(settings *Settings) { property.set(settings, on) })
	return nil
}
