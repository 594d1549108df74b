// Package saved reads the files that people save, in whichever way their editor
// did it, and never more of one than a limit.
package saved

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hmm/pipeline/cli"
)

// MaxText is the limit of a file of settings or instructions.
const MaxText = 1 << 20

// ErrTooLarge is in the error of what is past its limit.
var ErrTooLarge = errors.New("over the limit")

// Decode reads r as UTF-8, or as its byte order mark says. With ErrTooLarge it
// still returns the start of the text.
func Decode(r io.Reader, limit int) (string, error) {
	data, err := atMost(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), limit)
	return string(data), err
}

// Text returns the text of a regular file, with plain newlines.
func Text(path string) (string, error) {
	f, err := open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := Decode(f, MaxText)
	return strings.ReplaceAll(text, "\r\n", "\n"), err
}

// Bytes returns a regular file as it is.
func Bytes(path string, limit int) ([]byte, error) {
	f, err := open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return atMost(f, limit)
}

// open refuses a pipe or a device, which could block for ever.
func open(path string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, cli.Reason(err)
	}
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		_ = f.Close()
		return nil, errors.New("not a regular file")
	}
	return f, nil
}

func atMost(r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if len(data) > limit {
		return data, fmt.Errorf("%w of %d MiB", ErrTooLarge, limit>>20)
	}
	return data, cli.Reason(err)
}
