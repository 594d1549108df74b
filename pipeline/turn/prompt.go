package turn

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"hmm/pipeline/cli"
	"hmm/pipeline/saved"
	"hmm/pipeline/term"
)

// Prompt is what a person asks: the text that they wrote, and data to go with it.
type Prompt struct{ Text, Attachment string }

// ErrNoPrompt is the error for a turn with nothing to ask.
var ErrNoPrompt = cli.Usagef("no prompt; give words, --file FILE, or text on stdin")

// ReadPrompt gathers words, --file and stdin. The first that is there is the
// text, and the others are attached. A terminal is not read unless --file - asks.
// If stdin stays silent for a second, waiting gets a message for the person.
func (o *Options) ReadPrompt(ctx context.Context, words []string, stdin *os.File, waiting func(string)) (Prompt, error) {
	file := o.File
	if slices.Equal(words, []string{"-"}) && file == "" {
		words, file = nil, "-"
	}
	var p Prompt
	p.add(strings.ToValidUTF8(strings.Join(words, " "), "\ufffd"))

	if file != "" && file != "-" {
		text, err := readText(ctx, file, func() (io.ReadCloser, error) { return os.Open(file) })
		if err != nil {
			return p, err
		}
		if strings.TrimSpace(text) == "" && p.Text == "" {
			return p, fmt.Errorf("%s is empty", file)
		}
		p.add(text)
	}
	if file == "-" || !o.NoStdin && !term.IsTerminal(stdin) && (p.Text == "" || !partlyRead(stdin)) {
		// No timer ever drops input: a slow producer is waited for, in the open.
		timer := time.AfterFunc(time.Second, func() { waiting("waiting for stdin; pass -n if nothing is meant to come") })
		defer timer.Stop()
		text, err := readText(ctx, "stdin", func() (io.ReadCloser, error) { return watched{stdin, timer}, nil })
		if err != nil {
			return p, err
		}
		p.add(text)
	}
	return p, nil
}

func (p *Prompt) add(text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	// Among LF lines of attached data, a CR may be the very thing that is asked about.
	if p.Text == "" || strings.Count(text, "\r\n") == strings.Count(text, "\n") {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	text = strings.TrimRight(text, "\n")
	switch {
	case p.Text == "":
		p.Text = text
	case p.Attachment == "":
		p.Attachment = text
	default:
		p.Attachment += "\n\n" + text
	}
}

// partlyRead reports whether f is the list of a loop such as
// `while read f; do hmm "explain $f"; done < list`, which must keep its lines.
func partlyRead(f *os.File) bool {
	offset, err := f.Seek(0, io.SeekCurrent)
	return err == nil && offset > 0
}

// watched stops a timer at the first read that returns.
type watched struct {
	r     io.Reader
	timer *time.Timer
}

func (w watched) Close() error { return nil }
func (w watched) Read(p []byte) (int, error) {
	defer w.timer.Stop()
	return w.r.Read(p)
}

// readText opens and reads in the background, since either can block for ever.
func readText(ctx context.Context, name string, open func() (io.ReadCloser, error)) (string, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		r, err := open()
		if err == nil {
			defer r.Close()
			text, err = saved.Decode(r, MaxCharacters*utf8.UTFMax)
		}
		done <- err
	}()
	var err error
	select {
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case err = <-done:
	}
	switch {
	case err == nil && utf8.ValidString(text) && !strings.Contains(text, "\x00"):
		return text, nil
	case isBinary(text):
		return "", fmt.Errorf("%s is not UTF-8 text; attach a picture with --image FILE, or convert text with iconv", name)
	case errors.Is(err, saved.ErrTooLarge):
		return "", errTooLong
	case err != nil:
		return "", fmt.Errorf("cannot read %s: %w", name, cli.Reason(err))
	default:
		return strings.ToValidUTF8(text, "\ufffd"), nil
	}
}

// isBinary tells a picture or an archive from a log with a few stray bytes.
func isBinary(text string) bool {
	var invalid, zero int
	for i, r := range text {
		if r == 0 {
			zero++
		} else if r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd") {
			invalid++
		}
	}
	return strings.HasPrefix(text, "\x89PNG") || invalid+zero > len(text)/3 || invalid > 0 && zero > 0 && invalid+zero > len(text)/10
}
