package compose

import (
	"bufio"
	"context"
	"os"
	"strings"

	"github.com/nyaosorg/go-readline-ny/keys"
	"github.com/nyaosorg/go-readline-ny/moji"
)

// keyboard gives the editor its keys. The editor's own reader leaves raw mode
// between lines, and takes a paste that follows an arrow key for part of it.
type keyboard struct {
	ctx     context.Context
	tty     *os.File
	input   *bufio.Reader
	afterCR bool
}

func newKeyboard(ctx context.Context, tty *os.File) *keyboard {
	moji.AmbiguousIsWide, moji.SurrogatePairOk = false, true // its defaults are for the Windows console
	return &keyboard{ctx: ctx, tty: tty, input: bufio.NewReaderSize(tty, 64<<10)}
}

func (k *keyboard) IsOpen() bool              { return true }
func (k *keyboard) Open(func(int, int)) error { return nil }
func (k *keyboard) Close() error              { return nil }

func (k *keyboard) Size() (int, int, error) {
	columns, rows := size(k.tty)
	return columns, rows, nil
}

// GetKey returns a key, or a run of text that came at once, as in a paste.
func (k *keyboard) GetKey() (string, error) {
	var key string
	done := make(chan error, 1)
	go func() {
		var err error
		for key == "" && err == nil {
			key, err = k.read()
		}
		done <- err
	}()
	select {
	case err := <-done:
		return key, err
	case <-k.ctx.Done():
		return "", context.Cause(k.ctx)
	}
}

// read returns an empty key for one that means nothing here.
func (k *keyboard) read() (string, error) {
	r, _, err := k.input.ReadRune()
	afterCR := k.afterCR
	k.afterCR = r == '\r'
	switch {
	case err != nil || r == '\n' && afterCR:
		return "", err
	case r == '\n':
		return keys.CtrlM, nil
	case r == '\x1b':
		return k.escape(), nil
	case isControl(r):
		return string(r), nil
	}
	var text strings.Builder
	for text.WriteRune(r); k.input.Buffered() > 0; text.WriteRune(r) {
		if r, _, err = k.input.ReadRune(); err != nil || isControl(r) {
			_ = k.input.UnreadRune()
			break
		}
	}
	return text.String(), nil
}

func isControl(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }

// escape reads the rest of a sequence, and spells it as the editor knows it.
func (k *keyboard) escape() string {
	var sequence []byte
	for k.input.Buffered() > 0 {
		c, _ := k.input.ReadByte()
		sequence = append(sequence, c)
		if len(sequence) == 1 && c != '[' && c != 'O' || len(sequence) > 1 && c >= '@' {
			break
		}
	}
	switch s := string(sequence); s {
	case "[1~", "[7~":
		return keys.Home
	case "[4~", "[8~":
		return keys.End
	case "OA", "OB", "OC", "OD", "OH", "OF":
		return "\x1b[" + s[1:]
	case "[A", "[B", "[C", "[D", "[H", "[F", "[3~", "[1;5C", "[1;5D", "b", "f", "d", "\x7f":
		return "\x1b" + s
	default:
		return ""
	}
}
