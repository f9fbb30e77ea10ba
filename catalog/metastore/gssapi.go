package metastore

import (
	"bytes"
	"encoding/asn1"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/crypto/etype"
	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/chksumtype"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/iana/flags"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"
)

// securityContext is the initiator's side of Kerberos in GSS-API (RFC 4121).
// The library has the messages and the ciphers, but neither checks the acceptor's reply nor seals a token.
type securityContext struct {
	authenticator types.Authenticator
	key           types.EncryptionKey
	cipher        etype.EType
	// keyFlag is acceptorSubkey if the key is that.
	keyFlag                byte
	nextSent, nextReceived uint64
}

// The flags of a wrap token.
const (
	sentByAcceptor = 1 << iota
	sealed
	acceptorSubkey
)

// The first tokens start with Kerberos' object identifier, 1.2.840.113554.1.2.2, and their kind.
const (
	mechanism     = "\x06\x09\x2a\x86\x48\x86\xf7\x12\x01\x02\x02"
	requestPrefix = mechanism + "\x01\x00"
	replyPrefix   = mechanism + "\x02\x00"
)

var (
	errUnproven = errors.New("the server did not prove that it is the principal")
	errTampered = errors.New("a message from the server was changed on its way")
)

// initiate returns the first token, which asks the server to prove who it is as well.
func initiate(t ticket) (_ *securityContext, token []byte, _ error) {
	authenticator, err := types.NewAuthenticator(t.user.Domain(), t.user.CName())
	if err != nil {
		return nil, nil, err
	}
	// In place of a checksum, it has the length of the channel bindings, zeros for those, and the flags.
	const bindingsSize = 16
	const wanted = gssapi.ContextFlagMutual | gssapi.ContextFlagSequence | gssapi.ContextFlagConf | gssapi.ContextFlagInteg
	checksum := binary.LittleEndian.AppendUint32(nil, bindingsSize)
	checksum = append(checksum, make([]byte, bindingsSize)...)
	checksum = binary.LittleEndian.AppendUint32(checksum, wanted)
	authenticator.Cksum = types.Checksum{CksumType: chksumtype.GSSAPI, Checksum: checksum}

	request, err := messages.NewAPReq(t.Ticket, t.sessionKey, authenticator)
	if err != nil {
		return nil, nil, err
	}
	types.SetFlag(&request.APOptions, flags.APOptionMutualRequired)
	encoded, err := request.Marshal()
	if err != nil {
		return nil, nil, err
	}
	token, err = asn1.Marshal(asn1.RawValue{Class: asn1.ClassApplication, IsCompound: true, Bytes: append([]byte(requestPrefix), encoded...)})
	return &securityContext{authenticator: authenticator, key: t.sessionKey, nextSent: uint64(authenticator.SeqNumber)}, token, err
}

// establish takes the server's reply to the first token.
func (c *securityContext) establish(token []byte) error {
	if err := c.use(c.key); err != nil {
		return err
	}
	var outer asn1.RawValue
	_, err := asn1.Unmarshal(token, &outer)
	encoded, isReply := bytes.CutPrefix(outer.Bytes, []byte(replyPrefix))
	var reply messages.APRep
	if err != nil || !isReply || reply.Unmarshal(encoded) != nil {
		return errUnproven
	}
	plain, err := c.decrypt(reply.EncPart.Cipher, keyusage.AP_REP_ENCPART)
	var proof messages.EncAPRepPart
	if err != nil || proof.Unmarshal(plain) != nil || proof.CTime.Unix() != c.authenticator.CTime.Unix() || proof.Cusec != c.authenticator.Cusec {
		return errUnproven
	}
	c.nextReceived = uint64(uint32(proof.SequenceNumber))
	if proof.Subkey.KeyValue == nil {
		return nil
	}
	c.keyFlag = acceptorSubkey
	return c.use(proof.Subkey)
}

// use refuses the older ciphers, whose tokens have another form.
func (c *securityContext) use(key types.EncryptionKey) (err error) {
	aes := []int32{etypeID.AES128_CTS_HMAC_SHA1_96, etypeID.AES256_CTS_HMAC_SHA1_96, etypeID.AES128_CTS_HMAC_SHA256_128, etypeID.AES256_CTS_HMAC_SHA384_192}
	if !slices.Contains(aes, key.KeyType) {
		return fmt.Errorf("the session's key has the encryption type %d, and only those of AES are supported", key.KeyType)
	}
	c.key = key
	c.cipher, err = crypto.GetEtype(key.KeyType)
	return err
}

func (c *securityContext) checksumSize() int { return c.cipher.GetHMACBitLength() / 8 }

func (c *securityContext) decrypt(encrypted []byte, usage uint32) ([]byte, error) {
	if len(encrypted) < c.cipher.GetConfounderByteSize()+c.checksumSize() {
		return nil, errTampered
	}
	return c.cipher.DecryptMessage(c.key.KeyValue, encrypted, usage)
}

// header is that of a wrap token which is not rotated. extra counts the filler of a sealed one, or else the checksum.
func header(flags byte, extra int, sequence uint64) []byte {
	return binary.BigEndian.AppendUint64([]byte{5, 4, flags, 0xff, byte(extra >> 8), byte(extra), 0, 0}, sequence)
}

// wrap signs a message, and encrypts it if seal is sealed.
func (c *securityContext) wrap(message []byte, seal byte) ([]byte, error) {
	flags, sequence := c.keyFlag|seal, c.nextSent
	c.nextSent++
	protected := slices.Concat(message, header(flags, 0, sequence))
	if seal == sealed {
		_, encrypted, err := c.cipher.EncryptMessage(c.key.KeyValue, protected, keyusage.GSSAPI_INITIATOR_SEAL)
		return append(header(flags, 0, sequence), encrypted...), err
	}
	checksum, err := c.cipher.GetChecksumHash(c.key.KeyValue, protected, keyusage.GSSAPI_INITIATOR_SEAL)
	return slices.Concat(header(flags, len(checksum), sequence), message, checksum), err
}

// unwrap returns the message in the server's next token. It checks the header that we expect, and not the one that came.
func (c *securityContext) unwrap(token []byte, seal byte) ([]byte, error) {
	flags, sequence := sentByAcceptor|c.keyFlag|seal, c.nextReceived
	c.nextReceived++
	if len(token) < gssapi.HdrLen+c.checksumSize() {
		return nil, errTampered
	}
	extra := int(binary.BigEndian.Uint16(token[4:]))
	body := token[gssapi.HdrLen:]
	rotation := int(binary.BigEndian.Uint16(token[6:])) % len(body)
	body = slices.Concat(body[rotation:], body[:rotation])
	if seal == sealed {
		plain, err := c.decrypt(body, keyusage.GSSAPI_ACCEPTOR_SEAL)
		padded, isInPlace := bytes.CutSuffix(plain, header(flags, extra, sequence))
		if err != nil || !isInPlace || extra > len(padded) {
			return nil, errTampered
		}
		return padded[:len(padded)-extra], nil
	}
	end := len(body) - c.checksumSize()
	message, checksum := body[:end], body[end:]
	if !c.cipher.VerifyChecksum(c.key.KeyValue, slices.Concat(message, header(flags, 0, sequence)), checksum, keyusage.GSSAPI_ACCEPTOR_SEAL) {
		return nil, errTampered
	}
	return message, nil
}
