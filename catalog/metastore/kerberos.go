package metastore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	krbclient "github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/iana/nametype"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"

	"github.com/minisql/minisql/internal/base/kerberos"
)

const principalExample = "principal=hive/_HOST@REALM"

// principal is that of a service.
type principal struct{ service, host, realm string }

// at puts a host in place of _HOST, as Hadoop does.
func (p principal) at(host string) principal {
	if p.host == "_HOST" {
		p.host = strings.ToLower(host)
	}
	return p
}

func (p principal) name() types.PrincipalName {
	return types.PrincipalName{NameType: nametype.KRB_NT_SRV_INST, NameString: []string{p.service, p.host}}
}

// ticket lets a user talk to a service.
type ticket struct {
	messages.Ticket
	sessionKey types.EncryptionKey
	user       *credentials.Credentials
}

// ticketFor does not wait for the library once ctx ends. That has timeouts of its own.
func ticketFor(ctx context.Context, service principal) (found ticket, _ error) {
	type outcome struct {
		ticket
		err error
	}
	done := make(chan outcome, 1)
	go func() {
		// The library panics on input that is cut short.
		o := outcome{err: errors.New("the ticket cache, krb5.conf or the KDC's answer is damaged")}
		defer func() {
			_ = recover()
			done <- o
		}()
		o.ticket, o.err = findTicket(service)
	}()
	select {
	case o := <-done:
		return o.ticket, o.err
	case <-ctx.Done():
		return found, errors.New("no answer from the KDC")
	}
}

// findTicket asks the KDC unless the cache has the ticket. It never writes to the cache.
func findTicket(service principal) (ticket, error) {
	cache, err := kerberos.LoadTicketCache()
	if err != nil {
		return ticket{}, err
	}
	if cached, isCached := cachedTicket(cache, service); isCached {
		return cached, nil
	}
	home := cache.GetClientRealm()
	current, isCached := cachedTicket(cache, principal{"krbtgt", home, home})
	if !isCached {
		return ticket{}, kerberos.ErrExpired
	}
	settings, err := kerberos.LoadConfig()
	if err != nil {
		return ticket{}, err
	}
	kdc, err := krbclient.NewFromCCache(cache, settings)
	if err != nil {
		return ticket{}, err
	}
	defer kdc.Destroy()
	path := []principal{service}
	if service.realm != home {
		path = []principal{{"krbtgt", service.realm, home}, service}
	}
	for _, next := range path {
		_, reply, err := kdc.TGSREQGenerateAndExchange(next.name(), next.realm, current.Ticket, current.sessionKey, false)
		if err != nil {
			return ticket{}, fmt.Errorf("cannot get a ticket for %s/%s@%s: %w", next.service, next.host, next.realm, err)
		}
		current.Ticket, current.sessionKey = reply.Ticket, reply.DecryptedEncPart.Key
	}
	return current, nil
}

func cachedTicket(cache *credentials.CCache, service principal) (_ ticket, isCached bool) {
	for _, entry := range slices.Backward(cache.GetEntries()) {
		found := ticket{sessionKey: entry.Key, user: cache.GetClientCredentials()}
		isOfService := entry.Server.Realm == service.realm && entry.Server.PrincipalName.Equal(service.name())
		if isOfService && time.Now().Before(entry.EndTime) && found.Unmarshal(entry.Ticket) == nil {
			return found, true
		}
	}
	return ticket{}, false
}
