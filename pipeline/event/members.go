package event

import "strings"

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
