package manifest

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// reader takes typed values from YAML nodes, and keeps the first error. The
// library's own decoding would quote values in its errors and follow aliases.
type reader struct {
	path string
	err  error
}

// field is a value, and the keys that lead to it.
type field struct {
	*yaml.Node
	name string
	line int // of its key
}

func (r *reader) fail(f field, format string, args ...any) {
	if r.err == nil {
		r.err = lineError(r.path, f.line, "%s%s", strings.TrimPrefix(f.name+": ", ": "), fmt.Sprintf(format, args...))
	}
}

const noAliases = "anchors and aliases are not allowed; quote a value that starts with * or &"

// document parses the one document of text.
func (r *reader) document(text string) (field, error) {
	line := 1
	for at, c := range text {
		if c == '\n' {
			line++
		} else if unicode.IsControl(c) && c != '\t' && c != '\r' || c == utf8.RuneError && !strings.HasPrefix(text[at:], "\uFFFD") {
			return field{}, lineError(r.path, line, "a control character, or a byte that is not UTF-8")
		}
	}
	var first, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	err := decoder.Decode(&first)
	if errors.Is(err, io.EOF) {
		return field{}, lineError(r.path, 1, "the file is empty; it needs version and processes")
	}
	if err == nil {
		if err = decoder.Decode(&second); err == nil {
			return field{}, lineError(r.path, second.Line, "a second document; a manifest is one")
		}
	}
	if !errors.Is(err, io.EOF) {
		return field{}, r.syntaxError(text, err)
	}
	return field{first.Content[0], "", first.Content[0].Line}, nil
}

func (r *reader) syntaxError(text string, err error) error {
	line, cause := 1, strings.TrimPrefix(err.Error(), "yaml: ") // the library leaves out line 1
	if rest, ok := strings.CutPrefix(cause, "line "); ok {
		number, after, _ := strings.Cut(rest, ": ")
		line, _ = strconv.Atoi(number)
		cause = after
	} else if rest, ok := strings.CutPrefix(cause, "unknown anchor '"); ok {
		anchor, _, _ := strings.Cut(rest, "'")
		before, _, _ := strings.Cut(text, "*"+anchor)
		line, cause = 1+strings.Count(before, "\n"), noAliases
	}
	return lineError(r.path, line, "%s", cause)
}

func (r *reader) is(f field, kind yaml.Kind, want string) bool {
	if f.Kind == yaml.AliasNode || f.Anchor != "" {
		r.fail(f, noAliases)
	} else if f.Kind != kind || f.null() {
		r.fail(f, "expected %s", want)
	}
	return r.err == nil
}

func (f field) null() bool { return f.Kind == yaml.ScalarNode && f.Tag == "!!null" }

// mapping visits each pair. If known keys are given, it refuses others.
func (r *reader) mapping(f field, visit func(key string, value field), known ...string) {
	if !r.is(f, yaml.MappingNode, "a mapping") {
		return
	}
	seen := map[string]int{}
	for pair := range slices.Chunk(f.Content, 2) {
		at := field{pair[0], f.name, pair[0].Line}
		switch key := r.text(at); {
		case seen[key] > 0:
			r.fail(at, "%.80q is already on line %d", key, seen[key])
		case len(known) > 0 && !slices.Contains(known, key):
			r.fail(at, "unknown key %.80q; expected one of %s", key, strings.Join(known, ", "))
		case r.err == nil:
			seen[key] = at.line
			visit(key, field{pair[1], strings.TrimPrefix(f.name+"."+key, "."), at.line})
		}
		if r.err != nil {
			return
		}
	}
}

func (r *reader) list(f field) (items []field) {
	if r.is(f, yaml.SequenceNode, "a list") {
		for _, item := range f.Content {
			items = append(items, field{item, f.name, item.Line})
		}
	}
	return items
}

// text returns a scalar as it was typed, so that 3000 and 1.10 need no quotes.
func (r *reader) text(f field) string {
	if r.is(f, yaml.ScalarNode, "a string") && strings.Contains(f.Value, "\x00") {
		r.fail(f, "a string cannot hold NUL")
	}
	return f.Value
}

func (r *reader) argv(f field) (argv []string) {
	if r.is(f, yaml.SequenceNode, "a list such as [npm, start]; no shell reads it") {
		for _, item := range r.list(f) {
			argv = append(argv, r.text(item))
		}
	}
	if len(argv) == 0 || argv[0] == "" {
		r.fail(f, "expected a program to run")
	}
	return argv
}

func (r *reader) boolean(f field) (value bool) {
	if r.is(f, yaml.ScalarNode, "true or false") && f.Decode(&value) != nil {
		r.fail(f, "expected true or false")
	}
	return value
}

func (r *reader) duration(f field, least time.Duration) time.Duration {
	d, err := time.ParseDuration(r.text(f))
	if err != nil || d < least {
		r.fail(f, "expected a duration such as 500ms or 10s, of at least %s", least)
	}
	return d
}
