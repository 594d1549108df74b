package event

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
)

const sample = `{"type":"thread.started","thread_id":"t"}
{"type":"item.completed","item":{"id":"0","type":"command_execution","command":"ls 東","aggregated_output":"a\nb","exit_code":2}}

WARN {"type":"turn.failed"}
{"type":"turn.completed","usage":{"input_tok
{"type":"hmm.notice","level":"warning","message":"é"}
{"type":"turn.completed","usage":{"input_tokens":5}}`

// ragged gives a text in reads of random sizes.
type ragged struct {
	io.Reader
	random *rand.Rand
	most   int
}

func (r ragged) Read(p []byte) (int, error) {
	return r.Reader.Read(p[:min(len(p), 1+r.random.IntN(r.most))])
}

func readAll(t *testing.T, r io.Reader) (events []Event) {
	t.Helper()
	for batch := range Read(t.Context(), r) {
		if batch.Err != nil {
			t.Fatal(batch.Err)
		}
		events = append(events, batch.Events...)
	}
	return events
}

func types(events []Event) (all []Type) {
	for _, e := range events {
		all = append(all, e.Type)
	}
	return all
}

func TestOnlyWholeObjectsAreEvents(t *testing.T) {
	want := []Type{ThreadStarted, ItemCompleted, Blank, Invalid, Invalid, HmmNotice, TurnCompleted}
	if got := types(readAll(t, strings.NewReader(sample))); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAnySplitAndEncodingGivesTheSameEvents(t *testing.T) {
	text := strings.Repeat(sample+"\n", 200)
	want := readAll(t, strings.NewReader(text))
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for seed := range uint64(60) {
		saved := []string{text, "\ufeff" + text, utf16}[seed%3]
		r := ragged{strings.NewReader(saved), rand.New(rand.NewPCG(seed, 0)), 4 << (seed % 16)}
		if !reflect.DeepEqual(readAll(t, r), want) {
			t.Fatalf("seed %d gives other events", seed)
		}
	}
}

func TestALinePastALimitIsInvalidAndStillPassesThrough(t *testing.T) {
	nested := func(depth int) string {
		return `{"type":"x","a":` + strings.Repeat("[", depth) + strings.Repeat("]", depth) + "}\n"
	}
	long := func(size int) string { return `{"type":"x","a":"` + strings.Repeat("y", size-19) + "\"}\n" }
	text := nested(MaxDepth-1) + nested(5_000_000) + long(MaxLine+1) + long(1<<20) + strings.Repeat("z", MaxLine+readSize)
	var got []Type
	rest := text
	for batch := range Stream(t.Context(), strings.NewReader(text)) {
		for _, e := range batch.Events {
			if e.Type != Blank {
				got = append(got, e.Type)
			}
			if e.Type == Invalid && len(e.Raw) > MaxLine/2 {
				t.Error("an overlong line was held whole")
			}
			rest = strings.TrimPrefix(rest, e.Raw)
		}
	}
	if !reflect.DeepEqual(got, []Type{"x", Invalid, Invalid, "x", Invalid}) || rest != "" {
		t.Errorf("got %q, with %d bytes missing", got, len(rest))
	}
}

func TestReadEndsWithTheCause(t *testing.T) {
	broken := errors.New("broken")
	silent, _ := io.Pipe()
	defer silent.Close()
	cancelled, cancel := context.WithCancelCause(t.Context())
	cancel(broken)
	for ctx, r := range map[context.Context]io.Reader{t.Context(): iotest.ErrReader(broken), cancelled: silent} {
		var last error
		for batch := range Read(ctx, r) {
			last = batch.Err
		}
		if !errors.Is(last, broken) {
			t.Errorf("got %v", last)
		}
	}
}

func TestAnItemSurvivesEncoding(t *testing.T) {
	for _, it := range []Item{
		{Type: AgentMessage, Text: "a \"b\"\n<\x1b>"},
		{Type: CommandExecution, Text: "ls", Output: "no", Exited: true, ExitCode: 2},
		{Type: CommandExecution, Text: "ls", Status: Declined},
		{Type: FileChange, Status: Completed, Changes: []Change{{"a", "add"}}},
		{Type: TodoList, Steps: []Step{{"a", true}}},
		{Type: MCPToolCall, Status: Failed, Server: "s", Tool: "t", Text: `{"a":1}`, Output: "why"},
	} {
		got := Parse(EncodeItem(ItemCompleted, &it)).Item
		if got.Output, got.undecoded = got.WholeOutput(), ""; !reflect.DeepEqual(*got, it) {
			t.Errorf("got %+v, want %+v", *got, it)
		}
	}
}

func FuzzStream(f *testing.F) {
	f.Add(sample, uint8(3))
	f.Fuzz(func(t *testing.T, text string, most uint8) {
		var copied strings.Builder
		for batch := range Stream(t.Context(), ragged{strings.NewReader(text), rand.New(rand.NewPCG(1, 1)), int(most) + 1}) {
			copied.WriteString(batch.Text())
			for _, e := range batch.Events {
				if line := strings.TrimSpace(strings.TrimPrefix(e.Raw, "\ufeff")); e.Type != Blank && e.Type != Invalid && !json.Valid([]byte(line)) {
					t.Fatalf("%q is not JSON, and was read as %s", line, e.Type)
				}
			}
		}
		if copied.String() != text {
			t.Fatalf("got %q", copied.String())
		}
	})
}

// members agrees with the standard library on any valid object.
func FuzzMembers(f *testing.F) {
	f.Add(`{ "a" : "b\\\\", "c":[1,{"d":"}\""}] ,"e":null,"f":{},"g":-1e3 }`)
	f.Fuzz(func(t *testing.T, object string) {
		var want map[string]json.RawMessage
		if object = strings.TrimSpace(object); json.Unmarshal([]byte(object), &want) != nil || want == nil {
			return
		}
		got := map[string]json.RawMessage{}
		for key, value := range members(object) {
			_ = json.Unmarshal([]byte(`"`+key+`"`), &key)
			got[key] = json.RawMessage(value)
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func FuzzOutputTail(f *testing.F) {
	f.Add("a\nb\\n\nc\n\"d\n\n\n")
	f.Fuzz(func(t *testing.T, output string) {
		it := Parse(EncodeItem(ItemCompleted, &Item{Type: CommandExecution, Output: output})).Item
		if whole, tail := it.WholeOutput(), it.OutputTail(2); tail != whole && (!strings.HasSuffix(whole, "\n"+tail) || !strings.Contains(strings.TrimRight(tail, "\n"), "\n")) {
			t.Fatalf("got %q", tail)
		}
	})
}
