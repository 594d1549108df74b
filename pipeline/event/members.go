package event

import (
	"strings"

	"github.com/tidwall/gjson"
)

// Object is a part of a line that Parse has found valid. Finding a field does
// not decode it, nor those before it.
type Object string

// Object returns the whole line of an event.
func (e *Event) Object() Object {
	if e.Type == Blank || e.Type == Invalid {
		return ""
	}
	return Object(bare(e.Raw))
}

// Field returns the value of a key. It is empty if there is none, or if o is no object.
func (o Object) Field(key string) Object {
	for name, value := range members(string(o)) {
		if name == key {
			return Object(value)
		}
	}
	return ""
}

// Text returns the value of a key if that is a string.
func (o Object) Text(key string) string { return decode(string(o.Field(key))) }

// Get returns the value of a key, decoded.
func (o Object) Get(key string) gjson.Result { return gjson.Parse(string(o.Field(key))) }

// members yields the keys and the undecoded values of a valid JSON object.
// gjson has no way to do that: it decodes each string that it stops at, and
// walks over the others byte by byte. Most of a log is output that is never shown.
func members(object string) func(yield func(key, value string) bool) {
	return func(yield func(key, value string) bool) {
		if !strings.HasPrefix(object, "{") {
			return
		}
		for at := 1; ; {
			for object[at] != '"' {
				if object[at] == '}' {
					return
				}
				at++
			}
			end := stringEnd(object, at)
			key := object[at+1 : end-1]
			for at = end; object[at] == ':' || object[at] <= ' '; {
				at++
			}
			if end = valueEnd(object, at); !yield(key, object[at:end]) {
				return
			}
			at = end
		}
	}
}

// stringEnd returns the position after the string that opens at text[at].
func stringEnd(text string, at int) int {
	for {
		at += 1 + strings.IndexByte(text[at+1:], '"')
		if !escaped(text, at) {
			return at + 1
		}
	}
}

// escaped reports whether an odd number of backslashes precede text[at].
func escaped(text string, at int) (odd bool) {
	for ; at > 0 && text[at-1] == '\\'; at-- {
		odd = !odd
	}
	return odd
}

func valueEnd(text string, at int) int {
	for depth := 0; ; at++ {
		switch text[at] {
		case '"':
			at = stringEnd(text, at) - 1
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth < 0 {
				return at
			}
		case ',', ' ', '\t', '\r', '\n':
			if depth == 0 {
				return at
			}
		}
	}
}
