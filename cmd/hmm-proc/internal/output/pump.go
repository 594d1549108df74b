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
	// firstBuffer is all that a quiet process needs. It doubles up to maxEntry.
	firstBuffer = maxEntry / 64
	// linger is how long the start of a line waits for its end. A prompt never gets one.
	linger = 25 * time.Millisecond
	// maxHead is how far back a match can reach into the earlier entries of its line.
	maxHead = 1024
)

// Pump adds all that comes from f to the log, and closes f.
func (l *Log) Pump(stream api.Stream, f *os.File) {
	defer f.Close()
	buffer, held, head, lingering := make([]byte, firstBuffer), 0, "", false
	for {
		n, err := f.Read(buffer[held:])
		if held += n; held == len(buffer) && held < maxEntry {
			buffer = append(buffer, make([]byte, held)...)
		}
		lingered := errors.Is(err, os.ErrDeadlineExceeded)
		ended := err != nil && !lingered
		end := wholeLines(buffer[:held])
		if ended {
			end = held
		} else if end == 0 && (lingered || held == len(buffer)) {
			end = wholeRunes(buffer[:held])
		}
		if end > 0 {
			l.add(stream, buffer[:end], head)
			if buffer[end-1] == '\n' {
				head = ""
			} else {
				head += string(buffer[max(0, end-maxHead):end])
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

// wholeLines returns the length of data up to its last newline. It goes back by
// blocks, since only the forward search is vectorised.
func wholeLines(data []byte) int {
	const block = 1024
	for end := len(data); end > 0; end -= block {
		if bytes.IndexByte(data[max(0, end-block):end], '\n') >= 0 {
			return bytes.LastIndexByte(data[:end], '\n') + 1
		}
	}
	return 0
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
