package output

import (
	"bytes"
	"errors"
	"os"
	"time"
	"unicode/utf8"

	"hmm/cmd/hmm-proc/internal/api"
)

const (
	// maxEntry is where a line with no end in sight is cut.
	maxEntry = 64 << 10
	// linger is how long the start of a line waits for its end. A prompt never gets one.
	linger = 25 * time.Millisecond
	// maxHead is how far back a match can reach into the earlier entries of its line.
	maxHead = 1024
)

// Pump adds all that comes from f to the log, and closes f.
func (l *Log) Pump(stream api.Stream, f *os.File) {
	defer f.Close()
	buffer, held, head, lingering := make([]byte, maxEntry), 0, "", false
	for {
		n, err := f.Read(buffer[held:])
		held += n
		lingered := errors.Is(err, os.ErrDeadlineExceeded)
		ended := err != nil && !lingered
		end := bytes.LastIndexByte(buffer[:held], '\n') + 1
		if ended {
			end = held
		} else if end == 0 && (lingered || held == len(buffer)) {
			end = wholeRunes(buffer[:held])
		}
		if end > 0 {
			text := string(buffer[:end])
			l.add(stream, text, head)
			if text[end-1] == '\n' {
				head = ""
			} else {
				head += text[max(0, end-maxHead):]
				head = head[max(0, len(head)-maxHead):]
			}
			held = copy(buffer, buffer[end:held])
		}
		switch {
		case ended:
			return
		case lingered || held == 0 && lingering:
			_ = f.SetReadDeadline(time.Time{})
			lingering = false
		case held > 0 && (end > 0 || !lingering):
			_ = f.SetReadDeadline(time.Now().Add(linger))
			lingering = true
		}
	}
}

// wholeRunes returns the length of data without a character that is cut short at its end.
func wholeRunes(data []byte) int {
	for at := len(data) - 1; at >= max(0, len(data)-utf8.UTFMax); at-- {
		if utf8.RuneStart(data[at]) && !utf8.FullRune(data[at:]) {
			return at
		}
	}
	return len(data)
}
