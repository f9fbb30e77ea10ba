package metastore

import (
	"bytes"
	"cmp"
	"encoding/asn1"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"testing"
	"time"

	krbasn1 "github.com/jcmturner/gofork/encoding/asn1"
	"github.com/jcmturner/gokrb5/v8/asn1tools"
	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/asnAppTag"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/iana/msgtype"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"

	"github.com/minisql/minisql/catalog/metastore/metastoretest"
	"github.com/minisql/minisql/internal/base/fault"
)

const withKerberos = "?principal=hive/_HOST@EXAMPLE.COM"

var hiveOnLoopback = principal{"hive", "127.0.0.1", "EXAMPLE.COM"}

// logIn writes a cache in MIT's format 3 with one ticket, so that no KDC is needed. It returns the service's keys.
func logIn(t *testing.T, service principal, cipher int32, lifetime time.Duration) *keytab.Keytab {
	keys, now := keytab.New(), time.Now()
	must(t, keys.AddEntry(service.name().PrincipalNameString(), service.realm, "password", now, 1, cipher))
	ann, end := types.NewPrincipalName(1, "ann"), now.Add(lifetime)
	issued, key, err := messages.NewTicket(ann, service.realm, service.name(), service.realm, types.NewKrbFlags(), keys, cipher, 1, now, now, end, end)
	must(t, err)
	encoded, err := issued.Marshal()
	must(t, err)
	number := func(n int64) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }
	user := slices.Concat(number(1), number(1), framed([]byte(service.realm)), framed([]byte("ann")))
	server := slices.Concat(number(2), number(2), framed([]byte(service.realm)), framed([]byte(service.service)), framed([]byte(service.host)))
	times := slices.Concat(number(now.Unix()), number(now.Unix()), number(end.Unix()), number(0))
	noFlagsAddressesOrData := make([]byte, 13)
	cipherTwice := []byte{0, byte(cipher), 0, byte(cipher)}
	cache := slices.Concat([]byte{5, 3}, user, user, server, cipherTwice, framed(key.KeyValue), times, noFlagsAddressesOrData, framed(encoded), number(0))
	t.Setenv("KRB5CCNAME", "FILE:"+tempFile(t, cache))
	t.Setenv("KRB5_CONFIG", tempFile(t, nil))
	return keys
}

// acceptor is the server's side of RFC 4752, on one connection. Its errors stick.
type acceptor struct {
	keys             *keytab.Keytab
	offer, wantLayer byte
	// sendsSubkey and rotation are what Windows does.
	sendsSubkey bool
	rotation    int
	// The faults.
	replaysReply, skipsSequence, flipsBit bool

	socket         net.Conn
	key            types.EncryptionKey
	flags, layer   byte
	sent, received uint64
	unread         bytes.Reader
	err            error
}

func (a acceptor) start(t *testing.T) *metastoretest.Server {
	return metastoretest.StartSecure(t, metastoretest.Hive3, func(socket net.Conn) (io.ReadWriter, error) {
		own := a
		own.socket = socket
		own.negotiate()
		return &own, own.err
	})
}

func (a *acceptor) check(err error) { a.err = cmp.Or(a.err, err) }

func (a *acceptor) require(isMet bool) {
	if !isMet {
		a.check(errors.New("the client broke the protocol"))
	}
}

func (a *acceptor) read(size uint32) []byte {
	data := make([]byte, size)
	_, err := io.ReadFull(a.socket, data)
	a.check(err)
	return data
}

func (a *acceptor) readFrame() []byte { return a.read(binary.BigEndian.Uint32(a.read(4))) }

func (a *acceptor) receive(status byte) []byte {
	a.require(a.read(1)[0] == status)
	return a.readFrame()
}

func (a *acceptor) send(status byte, token []byte) {
	if a.err != nil {
		status, token = saslBad, []byte("GSS initiate failed")
	}
	_, err := a.socket.Write(append([]byte{status}, framed(token)...))
	a.check(err)
}

func (a *acceptor) negotiate() {
	a.require(string(a.receive(saslStart)) == "GSSAPI")
	a.send(saslOK, a.accept(a.receive(saslOK)))
	a.require(len(a.receive(saslOK)) == 0)
	if a.err != nil {
		return
	}
	a.send(saslOK, a.wrap([]byte{a.offer, 1, 0, 0}))
	choice := a.unwrap(a.receive(saslComplete))
	a.require(len(choice) == 4 && choice[0] == a.wantLayer)
	a.send(saslComplete, nil)
	a.layer = a.wantLayer
}

func (a *acceptor) accept(token []byte) []byte {
	var request messages.APReq
	_, encoded, _ := bytes.Cut(token, []byte(requestPrefix))
	a.check(request.Unmarshal(encoded))
	a.check(request.Ticket.DecryptEncPart(a.keys, nil))
	sessionKey := request.Ticket.DecryptedEncPart.Key
	a.check(request.DecryptAuthenticator(sessionKey))
	if a.err != nil {
		return nil
	}
	a.key, a.flags, a.sent, a.received = sessionKey, sentByAcceptor, 77, uint64(request.Authenticator.SeqNumber)
	proof := messages.EncAPRepPart{CTime: request.Authenticator.CTime, Cusec: request.Authenticator.Cusec, SequenceNumber: 77}
	if a.replaysReply {
		proof.CTime = proof.CTime.Add(-time.Minute)
	}
	if a.sendsSubkey {
		proof.Subkey = types.EncryptionKey{KeyType: etypeID.AES128_CTS_HMAC_SHA1_96, KeyValue: []byte("0123456789abcdef")}
		a.key, a.flags = proof.Subkey, sentByAcceptor|acceptorSubkey
	}
	encrypted, err := crypto.GetEncryptedData(a.marshal(proof, asnAppTag.EncAPRepPart), sessionKey, keyusage.AP_REP_ENCPART, 0)
	a.check(err)
	reply := a.marshal(messages.APRep{PVNO: 5, MsgType: msgtype.KRB_AP_REP, EncPart: encrypted}, asnAppTag.APREP)
	token, err = asn1.Marshal(asn1.RawValue{Class: asn1.ClassApplication, IsCompound: true, Bytes: append([]byte(replyPrefix), reply...)})
	a.check(err)
	return token
}

func (a *acceptor) marshal(message any, tag int) []byte {
	encoded, err := krbasn1.Marshal(message)
	a.check(err)
	return asn1tools.AddASNAppTag(encoded, tag)
}

func (a *acceptor) wrap(message []byte) (token []byte) {
	if a.layer == confidentialityLayer {
		const filler = "xyz"
		token = header(a.flags|sealed, len(filler), a.sent)
		encrypted, err := crypto.GetEncryptedData(slices.Concat(message, []byte(filler), token), a.key, keyusage.GSSAPI_ACCEPTOR_SEAL, 0)
		a.check(err)
		token = append(token, encrypted.Cipher...)
	} else {
		signed := gssapi.WrapToken{Flags: a.flags, SndSeqNum: a.sent, Payload: message}
		a.check(signed.SetCheckSum(a.key, keyusage.GSSAPI_ACCEPTOR_SEAL))
		signed.EC = uint16(len(signed.CheckSum))
		token, _ = signed.Marshal()
	}
	a.sent++
	token[7] = byte(a.rotation)
	cut := len(token) - a.rotation
	return slices.Concat(token[:gssapi.HdrLen], token[cut:], token[gssapi.HdrLen:cut])
}

func (a *acceptor) unwrap(token []byte) (message []byte) {
	a.require(len(token) > gssapi.HdrLen && binary.BigEndian.Uint64(token[8:]) == a.received && token[2]&^sealed == a.flags&^sentByAcceptor)
	a.received++
	if a.err != nil {
		return nil
	}
	if a.layer == confidentialityLayer {
		plain, err := crypto.DecryptMessage(token[gssapi.HdrLen:], a.key, keyusage.GSSAPI_INITIATOR_SEAL)
		a.check(err)
		message, hasHeader := bytes.CutSuffix(plain, token[:gssapi.HdrLen])
		a.require(hasHeader)
		return message
	}
	var signed gssapi.WrapToken
	a.check(signed.Unmarshal(token, false))
	_, err := signed.Verify(a.key, keyusage.GSSAPI_INITIATOR_SEAL)
	a.check(err)
	return signed.Payload
}

func (a *acceptor) Read(into []byte) (int, error) {
	if a.unread.Len() == 0 {
		frame := a.readFrame()
		if a.layer != noLayer {
			frame = a.unwrap(frame)
		}
		a.unread.Reset(frame)
	}
	if a.err != nil {
		return 0, a.err
	}
	return a.unread.Read(into)
}

func (a *acceptor) Write(message []byte) (int, error) {
	if a.skipsSequence {
		a.sent++
	}
	frame := message
	if a.layer != noLayer {
		frame = a.wrap(message)
	}
	if a.flipsBit {
		frame[len(frame)/2] ^= 1
	}
	_, err := a.socket.Write(framed(frame))
	return len(message), err
}

func TestKerberosTakesTheStrongestLayer(t *testing.T) {
	for _, cipher := range []int32{etypeID.AES256_CTS_HMAC_SHA1_96, etypeID.AES128_CTS_HMAC_SHA256_128} {
		keys := logIn(t, hiveOnLoopback, cipher, time.Hour)
		for offer, layer := range map[byte]byte{1: noLayer, 3: integrityLayer, 7: confidentialityLayer} {
			for _, a := range []acceptor{{}, {sendsSubkey: true, rotation: 12}} {
				a.keys, a.offer, a.wantLayer = keys, offer, layer
				server := a.start(t)
				c := clientOf(t, server.URL()+withKerberos)
				must(t, listSchemas(t, c))
				must(t, listSchemas(t, c))
				if server.Connections() != 1 || server.Users() != nil {
					t.Errorf("there were %d connections, and set_ugi for %q", server.Connections(), server.Users())
				}
			}
		}
	}
}

func TestKerberosTrustsNoOtherServer(t *testing.T) {
	otherKeys := logIn(t, principal{"hive", "other", "EXAMPLE.COM"}, etypeID.AES256_CTS_HMAC_SHA1_96, time.Hour)
	keys := logIn(t, hiveOnLoopback, etypeID.AES256_CTS_HMAC_SHA1_96, time.Hour)
	want := func(server *metastoretest.Server, words string) {
		t.Helper()
		wantError(t, listSchemas(t, clientOf(t, server.URL()+withKerberos)), fault.ErrStorage, words)
	}
	want(acceptor{keys: otherKeys}.start(t), `refused the ticket: "GSS initiate failed"`)
	want(acceptor{keys: keys, replaysReply: true}.start(t), "did not prove")
	want(acceptor{keys: keys, offer: 8}.start(t), "no security layer")
	for _, layer := range []byte{integrityLayer, confidentialityLayer} {
		want(acceptor{keys: keys, offer: layer, wantLayer: layer, flipsBit: true}.start(t), "changed on its way")
		want(acceptor{keys: keys, offer: layer, wantLayer: layer, skipsSequence: true}.start(t), "changed on its way")
	}
	want(hangingUp(t, ""), "take principal out of the URL")
	want(hangingUp(t, "\x05\x00\x00\x00\x00"), "not that of SASL")
	want(hangingUp(t, "\x02\x00\x00\x00\x01x"), "did not prove")
	want(hangingUp(t, "\x02\x7f\xff\xff\xff"), "announced a message of 2147483647 bytes")
}

func TestKerberosSaysWhatIsMissing(t *testing.T) {
	c := clientOf(t, hangingUp(t, "\x02\x00\x00\x00\x00").URL()+withKerberos)
	want := func(words string) {
		t.Helper()
		wantError(t, listSchemas(t, c), fault.ErrStorage, "Kerberos", words)
	}
	logIn(t, hiveOnLoopback, etypeID.AES256_CTS_HMAC_SHA1_96, -time.Hour)
	want("has expired, or there is none; run kinit")
	logIn(t, hiveOnLoopback, etypeID.RC4_HMAC, time.Hour)
	want("only those of AES")
	for name, words := range map[string]string{
		t.TempDir() + "/absent":   "cannot read the ticket cache",
		"KEYRING:persistent:1000": "the type KEYRING cannot be read",
		tempFile(t, []byte("\x05\x03\x00\x00\x00\x01\x00\x00\x00\x01\x00\x01\x00\x00")): "damaged",
	} {
		t.Setenv("KRB5CCNAME", name)
		want(words)
	}
}

func TestKerberosDoesNotOutwaitTheTimeoutForTheKDC(t *testing.T) {
	kdc := metastoretest.StartSecure(t, metastoretest.Hive3, func(socket net.Conn) (io.ReadWriter, error) {
		_, _ = io.Copy(io.Discard, socket)
		return nil, io.EOF
	})
	logIn(t, principal{"krbtgt", "EXAMPLE.COM", "EXAMPLE.COM"}, etypeID.AES256_CTS_HMAC_SHA1_96, time.Hour)
	const settings = "[libdefaults]\n dns_canonicalize_hostname = fallback\n udp_preference_limit = 1\n[realms]\n EXAMPLE.COM = {\n  kdc = %s\n }\n"
	t.Setenv("KRB5_CONFIG", tempFile(t, fmt.Appendf(nil, settings, kdc.Address())))
	c := clientOf(t, metastoretest.Start(t, metastoretest.Hive3).URL()+withKerberos)
	c.settings.Timeout = 10 * shortTimeout
	wantError(t, listSchemas(t, c), fault.ErrStorage, "no answer from the KDC")
}
