package rest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// identifier names a table or a view.
type identifier struct {
	server    *config
	namespace namespace
	name      string
}

func (id identifier) String() string { return id.namespace.schema() + "." + id.name }

func (id identifier) refused(why error) table.Ref {
	return table.Ref{SchemaName: id.namespace.schema(), TableName: id.name, Registered: &table.Registration{Refusal: why}}
}

// loadResult is the specification's LoadTableResult.
type loadResult struct {
	metadataLocation string
	metadata         []byte
	config           properties
	credentials      []storageCredential
	// These are from the metadata.
	location, uuid string
}

func (c *client) load(ctx context.Context, id identifier) (*loadResult, error) {
	if !id.server.offers(loadTable) {
		return nil, c.errNotOffered(loadTable)
	}
	r := id.server.request(fmt.Sprintf("load the table %q", id), id.server.routeOf(id.namespace)+"/tables/"+escape(id.name))
	r.wantsCredentials = true
	loaded := new(loadResult)
	err := c.get(ctx, r, loaded.decode)
	if hasStatus(err, http.StatusBadRequest) {
		// A server may refuse the request because it has no credentials to hand out.
		r.wantsCredentials = false
		err = c.get(ctx, r, loaded.decode)
	}
	if err != nil {
		return nil, err
	}
	c.noteSecrets(loaded.config)
	for _, credential := range loaded.credentials {
		c.noteSecrets(credential.Config)
	}
	return loaded, nil
}

// decode passes over the metadata once. That can be megabytes, and each statement loads it.
func (r *loadResult) decode(body []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	fields := map[string]any{"metadata-location": &r.metadataLocation, "config": &r.config, "storage-credentials": &r.credentials}
	ofMetadata := map[string]any{"location": &r.location, "table-uuid": &r.uuid}
	err := eachMember(decoder, func(name string) error {
		if name != "metadata" {
			return decodeValue(decoder, fields[name])
		}
		start := decoder.InputOffset()
		err := eachMember(decoder, func(name string) error { return decodeValue(decoder, ofMetadata[name]) })
		r.metadata = bytes.TrimLeft(body[start:decoder.InputOffset()], ": \t\r\n")
		return err
	})
	if err != nil || r.metadata == nil {
		return errNotIceberg
	}
	return nil
}

// eachMember reads an object. readValue must read the value of each member.
func eachMember(decoder *jsontext.Decoder, readValue func(name string) error) error {
	if open, err := decoder.ReadToken(); err != nil || open.Kind() != '{' {
		return errNotIceberg
	}
	for {
		name, err := decoder.ReadToken()
		if err != nil || name.Kind() == '}' {
			return err
		}
		if err := readValue(name.String()); err != nil {
			return err
		}
	}
}

// decodeValue skips the value if into is nil.
func decodeValue(decoder *jsontext.Decoder, into any) error {
	value, err := decoder.ReadValue()
	if err != nil || into == nil {
		return err
	}
	return json.Unmarshal(value, into)
}

// refOf loads a table. If that cannot be read, its Registration says why.
func (c *client) refOf(ctx context.Context, id identifier) (table.Ref, error) {
	loaded, err := c.load(ctx, id)
	if err != nil {
		return table.Ref{}, err
	}
	if strings.EqualFold(loaded.setting(id.server, "scan-planning-mode"), "server") {
		// The server may filter rows as it plans, so the files are not the table even if they can be read.
		return id.refused(fault.New(fault.ErrUnsupported, "its catalog demands server-side scan planning, which is not supported")), nil
	}
	if loaded.metadataLocation == "" {
		return id.refused(fault.New(fault.ErrUnsupported, "its catalog gives no metadata-location, as for a table that is not yet committed")), nil
	}
	file, err := storage.ResolveRecorded(loaded.metadataLocation)
	if err != nil {
		return id.refused(err), nil
	}
	path, _ := storage.ResolveRecorded(loaded.location) // opening the table reports what is wrong with it
	registered := &table.Registration{Kind: "Iceberg", MetadataFile: file, Metadata: loaded.metadata, Grant: c.grantOf(id, loaded)}
	return table.Ref{SchemaName: id.namespace.schema(), TableName: id.name, Path: path, Registered: registered}, nil
}

// setting returns a property of the table, or else of the catalog.
func (r *loadResult) setting(server *config, name string) string {
	if value, isSet := r.config[name]; isSet {
		return value
	}
	return server.properties[name]
}
