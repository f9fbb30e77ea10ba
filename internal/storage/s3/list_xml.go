package s3

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/objects"
)

// listedItems are the Contents and CommonPrefixes of a page, under their keys as the store spelled them.
//
// The SDK's XML decoder would take five times the CPU of a long listing, and make it over three times as slow (bench/s3_listing.py).
// So the items are read here, and the SDK gets the rest of the answer. This reads only elements
// without attributes, around plain text. An answer with an item of another form goes to the SDK whole.
type listedItems struct{ objects, folders []storage.Entry }

var answerBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// takeFromAnswer adds the step to a request. It lies within each attempt, so an answer that breaks off is asked for again.
func (items *listedItems) takeFromAnswer(stack *middleware.Stack) error {
	return stack.Deserialize.Insert(middleware.DeserializeMiddlewareFunc("TakeItems", func(
		ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler,
	) (middleware.DeserializeOutput, middleware.Metadata, error) {
		out, metadata, err := next.HandleDeserialize(ctx, in)
		response, ok := out.RawResponse.(*smithyhttp.Response)
		if err != nil || !ok || response.StatusCode != http.StatusOK {
			return out, metadata, err
		}
		defer response.Body.Close()
		body := answerBuffers.Get().(*bytes.Buffer)
		defer answerBuffers.Put(body)
		if _, err := objects.ReadBody(body, response.Body, response.ContentLength); err != nil {
			return out, metadata, &smithyhttp.RequestSendError{Err: err} // which the SDK retries
		}
		var rest []byte
		*items, rest = takeItems(body.Bytes())
		response.Body = io.NopCloser(bytes.NewReader(rest))
		return out, metadata, nil
	}), "OperationDeserializer", middleware.After)
}

// takeItems returns the items of an answer, and a copy of the answer without them.
func takeItems(answer []byte) (items listedItems, rest []byte) {
	const usualItemBytes = 200
	for text := plainXML(answer); ; {
		at := bytes.IndexByte(text, '<')
		if at < 0 {
			return items, append(rest, text...)
		}
		rest = append(rest, text[:at]...)
		text = text[at:]
		var item storage.Entry
		plain := true
		switch {
		case text.skip("<Contents>"):
			if items.objects == nil {
				items.objects = make([]storage.Entry, 0, len(text)/usualItemBytes)
			}
			item, plain = text.item("Key", "</Contents>")
			items.objects = append(items.objects, item)
		case text.skip("<CommonPrefixes>"):
			item, plain = text.item("Prefix", "</CommonPrefixes>")
			items.folders = append(items.folders, item)
		case text.skip("<!"): // a comment or CDATA, in which tags do not count
			plain = false
		default:
			rest = append(rest, '<')
			text = text[1:]
		}
		if !plain {
			return listedItems{}, bytes.Clone(answer)
		}
	}
}

// plainXML is the part of an answer that has yet to be read.
type plainXML []byte

func (x *plainXML) skip(text string) bool {
	if len(*x) < len(text) || string((*x)[:len(text)]) != text {
		return false
	}
	*x = (*x)[len(text):]
	return true
}

// until returns what comes before the next given byte, and moves on to that.
func (x *plainXML) until(c byte) []byte {
	at := bytes.IndexByte(*x, c)
	if at < 0 {
		at = len(*x)
	}
	text := (*x)[:at]
	*x = (*x)[at:]
	return text
}

// item reads up to the end tag of an item, and reports whether that was plain.
func (x *plainXML) item(nameTag, endTag string) (item storage.Entry, plain bool) {
	// depth is above 0 within a field such as Owner, whose own fields are of no use.
	for depth := 0; ; {
		x.until('<')
		if depth == 0 && x.skip(endTag) {
			return item, true
		}
		tag := x.until('>')
		if !x.skip(">") || len(tag) < 2 || tag[1] == '!' || tag[1] == '?' {
			return item, false
		}
		tag = tag[1:]
		switch {
		case tag[len(tag)-1] == '/':
			continue
		case tag[0] == '/':
			depth--
			if depth < 0 {
				return item, false
			}
			continue
		}
		depth++
		if depth > 1 {
			continue
		}
		value := x.until('<')
		switch string(tag) {
		case nameTag:
			item.Name = string(value)
			plain = isLiteral(value)
		case "ETag":
			value = withoutQuotes(value)
			item.ETag = string(value)
			plain = isLiteral(value)
		case "Size":
			size, err := strconv.ParseInt(string(value), 10, 64)
			item.Size, plain = size, err == nil
		case "LastModified":
			var modified time.Time
			plain = modified.UnmarshalText(value) == nil
			item.ModTime = modified.UnixNano()
		default:
			plain = bytes.IndexByte(tag, ' ') < 0 && bytes.IndexByte(tag, ':') < 0
		}
		if !plain {
			return item, false
		}
	}
}

// isLiteral reports whether XML takes text as it stands.
func isLiteral(text []byte) bool {
	return bytes.IndexByte(text, '&') < 0 && bytes.IndexByte(text, '\r') < 0
}

func withoutQuotes(etag []byte) []byte {
	for _, quote := range []string{"&quot;", "&#34;", `"`} {
		etag = bytes.TrimSuffix(bytes.TrimPrefix(etag, []byte(quote)), []byte(quote))
	}
	return etag
}
