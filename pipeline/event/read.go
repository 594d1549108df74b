package event

import (
	"context"
	"errors"
	"io"
	"iter"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	readSize = 128 << 10
	// readAhead is how many batches may wait for the consumer, being parsed meanwhile.
	readAhead = 4
	// Below inlineSize a batch is parsed sooner than a goroutine would wake.
	inlineSize = 16 << 10
)

// Batch is the whole lines that one read brought. A consumer that flushes its
// output after each batch is prompt on a live stream and fast on a file.
type Batch struct {
	Events []Event
	// Err is the failed read that ends the input, in a batch of its own.
	Err error
}

// Text returns the lines of the batch as they were read.
func (b Batch) Text() string {
	lines := make([]string, len(b.Events))
	for i := range b.Events {
		lines[i] = b.Events[i].Raw
	}
	return strings.Join(lines, "")
}

// Stream reads r in the background and parses it on all cores. The batches come
// in order, and their Raw lines add up to exactly the bytes of r. The channel
// is closed at the end of r, or once ctx has ended and a read has returned.
func Stream(ctx context.Context, r io.Reader) <-chan Batch {
	return stream(ctx, r, transform.Nop)
}

// Read is Stream for a file that a person saved: a byte order mark picks the
// encoding. When ctx ends, a last batch carries the cause.
func Read(ctx context.Context, r io.Reader) iter.Seq[Batch] {
	return func(yield func(Batch) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		batches := stream(ctx, r, unicode.BOMOverride(transform.Nop))
		for {
			select {
			case batch, ok := <-batches:
				if ok && yield(batch) {
					continue
				}
				if ok || ctx.Err() == nil {
					return
				}
			case <-ctx.Done():
			}
			yield(Batch{Err: context.Cause(ctx)})
			return
		}
	}
}

func stream(ctx context.Context, r io.Reader, decoder transform.Transformer) <-chan Batch {
	pending := make(chan chan Batch, readAhead)
	batches := make(chan Batch)
	go func() {
		defer close(pending)
		s := splitter{ctx: ctx, pending: pending}
		s.consume(r, decoder)
	}()
	go func() {
		defer close(batches)
		for result := range pending {
			select {
			case batches <- <-result:
			case <-ctx.Done():
			}
		}
	}()
	return batches
}

// splitter cuts a stream at line ends, holding at most MaxLine of one line.
type splitter struct {
	ctx     context.Context
	pending chan<- chan Batch

	parts    []string // the line so far
	held     int      // its length
	overlong bool     // it is past MaxLine, and goes out piece by piece
}

func (s *splitter) consume(r io.Reader, decoder transform.Transformer) {
	var text strings.Builder
	decoding := transform.NewWriter(&text, decoder)
	buffer := make([]byte, readSize)
	for s.ctx.Err() == nil {
		n, err := r.Read(buffer)
		text.Grow(n)
		// Neither the decoders nor a strings.Builder can fail.
		_, _ = decoding.Write(buffer[:n])
		if err != nil {
			_ = decoding.Close()
		}
		s.add(text.String())
		text.Reset()
		if err != nil {
			s.parse(s.take(""), "")
			if !errors.Is(err, io.EOF) {
				s.send(Batch{Err: err})
			}
			return
		}
	}
}

func (s *splitter) add(text string) {
	first, rest, ended := strings.Cut(text, "\n")
	tooLong := s.overlong || s.held+len(first) > MaxLine
	if ended {
		first = text[:len(first)+1]
	}
	whole := rest[:strings.LastIndexByte(rest, '\n')+1]
	switch {
	case tooLong:
		s.release(first)
		s.overlong = !ended
		s.parse("", whole)
	case ended:
		s.parse(s.take(first), whole)
	default:
		s.hold(first)
	}
	s.hold(rest[len(whole):])
}

func (s *splitter) hold(part string) {
	if part != "" {
		s.parts, s.held = append(s.parts, part), s.held+len(part)
	}
}

// take returns the line that end finishes.
func (s *splitter) take(end string) string {
	line := strings.Join(append(s.parts, end), "")
	s.parts, s.held = nil, 0
	return line
}

// release passes on the pieces of an overlong line unparsed.
func (s *splitter) release(piece string) {
	var events []Event
	for _, part := range append(s.parts, piece) {
		events = append(events, Event{Type: Blank, Raw: part})
	}
	if !s.overlong {
		events[0].Type = Invalid
	}
	s.parts, s.held = nil, 0
	s.send(Batch{Events: events})
}

// parse sends the batch of one line and the whole lines after it.
func (s *splitter) parse(line, more string) {
	if line == "" && more == "" {
		return
	}
	result := make(chan Batch, 1)
	work := func() {
		events := make([]Event, 0, strings.Count(more, "\n")+1)
		if line != "" {
			events = append(events, Parse(line))
		}
		for next := range strings.Lines(more) {
			events = append(events, Parse(next))
		}
		result <- Batch{Events: events}
	}
	// A giant line is parsed here too, so that the next is not read meanwhile.
	if size := len(line) + len(more); size < inlineSize || size > readAhead*readSize {
		work()
	} else {
		go work()
	}
	s.pending <- result
}

func (s *splitter) send(batch Batch) {
	result := make(chan Batch, 1)
	result <- batch
	s.pending <- result
}
