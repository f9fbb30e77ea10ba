package metastore

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

// The statuses of a message in Thrift's SASL negotiation.
const (
	saslStart = iota + 1
	saslOK
	saslBad
	saslError
	saslComplete
)

// The security layers of SASL's GSSAPI mechanism (RFC 4752), which Hadoop calls authentication, integrity and privacy.
const (
	noLayer = 1 << iota
	integrityLayer
	confidentialityLayer
)

const (
	mostNegotiationBytes = 1 << 20
	// mostFrameBytes bounds an answer, since the server sends each as one frame.
	mostFrameBytes = 1 << 30
)

// saslStream is a stream in frames, which each have their length first. A Write is one frame.
type saslStream struct {
	stream  io.ReadWriter
	context *securityContext
	layer   byte
	unread  bytes.Reader
}

// negotiate has each side prove who it is, and takes the strongest layer that the server offers.
func negotiate(stream io.ReadWriter, t ticket) (*saslStream, error) {
	context, token, err := initiate(t)
	if err != nil {
		return nil, err
	}
	s := &saslStream{stream: stream, context: context}
	start := append([]byte{saslStart}, framed([]byte("GSSAPI"))...)
	reply, err := s.step(append(start, saslOK), token, saslOK)
	if err != nil {
		return nil, err
	}
	if err := context.establish(reply); err != nil {
		return nil, err
	}
	offer, err := s.step([]byte{saslOK}, nil, saslOK)
	if err != nil {
		return nil, err
	}
	choice, err := s.chooseLayer(offer)
	if err != nil {
		return nil, err
	}
	_, err = s.step([]byte{saslComplete}, choice, saslComplete)
	return s, err
}

// step sends a token after its status, and returns the server's.
func (s *saslStream) step(status, token []byte, wantedStatus byte) ([]byte, error) {
	if _, err := s.stream.Write(slices.Concat(status, framed(token))); err != nil {
		return nil, err
	}
	var answered [1]byte
	if _, err := io.ReadFull(s.stream, answered[:]); err != nil {
		return nil, err
	}
	if answered[0] == tlsAlert {
		return nil, errWantsTLS
	}
	if !slices.Contains([]byte{wantedStatus, saslBad, saslError}, answered[0]) {
		return nil, errors.New("the server's answer is not that of SASL")
	}
	reply, err := s.readFrame(mostNegotiationBytes)
	if err == nil && answered[0] != wantedStatus {
		return nil, fmt.Errorf("the server refused the ticket: %.200q; check the principal in the URL, and the clock", reply)
	}
	return reply, err
}

// chooseLayer takes and returns a byte of layers, and three for the longest frame, which Thrift does not heed.
func (s *saslStream) chooseLayer(token []byte) ([]byte, error) {
	offer, err := s.context.unwrap(token, 0)
	if err != nil {
		return nil, err
	}
	for _, choice := range [][]byte{{confidentialityLayer, 0xff, 0xff, 0xff}, {integrityLayer, 0xff, 0xff, 0xff}, {noLayer, 0, 0, 0}} {
		if len(offer) == len(choice) && offer[0]&choice[0] != 0 {
			s.layer = choice[0]
			return s.context.wrap(choice, 0)
		}
	}
	return nil, errors.New("the server offers no security layer that GSSAPI has")
}

func (s *saslStream) seal() byte {
	if s.layer == confidentialityLayer {
		return sealed
	}
	return 0
}

func (s *saslStream) Write(message []byte) (_ int, err error) {
	frame := message
	if s.layer != noLayer {
		frame, err = s.context.wrap(message, s.seal())
	}
	if err != nil {
		return 0, err
	}
	if _, err := s.stream.Write(framed(frame)); err != nil {
		return 0, err
	}
	return len(message), nil
}

func (s *saslStream) Read(into []byte) (int, error) {
	for s.unread.Len() == 0 {
		frame, err := s.readFrame(mostFrameBytes)
		if err == nil && s.layer != noLayer {
			frame, err = s.context.unwrap(frame, s.seal())
		}
		if err != nil {
			return 0, err
		}
		s.unread.Reset(frame)
	}
	return s.unread.Read(into)
}

func framed(data []byte) []byte {
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), data...)
}

// readFrame takes memory only as the bytes arrive.
func (s *saslStream) readFrame(mostBytes uint32) ([]byte, error) {
	var size uint32
	if err := binary.Read(s.stream, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	if size > mostBytes {
		return nil, fmt.Errorf("the server announced a message of %d bytes, and the limit is %d", size, mostBytes)
	}
	var frame bytes.Buffer
	_, err := io.CopyN(&frame, s.stream, int64(size))
	return frame.Bytes(), err
}
