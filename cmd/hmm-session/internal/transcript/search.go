package transcript

import (
	"bytes"
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"hmm/pipeline/event"
	"hmm/pipeline/remote"
	"hmm/pipeline/state"
)

// Hit is a turn that holds all the words of a search.
type Hit struct {
	ID     string    `json:"id"`
	Time   time.Time `json:"time"`
	Prompt string    `json:"prompt"`
	// Match is the line of the turn's answers and commands that fits best.
	Match string `json:"match"`
}

// Search finds the turns whose prompt, commands and answers hold all the
// words, in any case. The most recent come first.
func (s Store) Search(ctx context.Context, query []string) ([]Hit, error) {
	names, err := s.names()
	words := strings.Fields(strings.ToLower(strings.Join(query, " ")))
	found := make([][]Hit, runtime.GOMAXPROCS(0))
	var workers sync.WaitGroup
	for w := range found {
		workers.Go(func() {
			var data, lower []byte
			for i := w; i < len(names) && ctx.Err() == nil; i += len(found) {
				data = readInto(data, s.Path(names[i]))
				if lower = lowerASCII(lower, data); mayHold(lower, words) {
					found[w] = append(found[w], searchOne(state.Unescape(names[i]), string(data), words)...)
				}
			}
		})
	}
	workers.Wait()
	hits := slices.Concat(found...)
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Or(b.Time.Compare(a.Time), strings.Compare(b.ID, a.ID)) })
	return hits, cmp.Or(err, context.Cause(ctx))
}

// readInto reads a file into a buffer that is used again. With many small
// files, what os.ReadFile does besides reading is most of the time.
func readInto(buffer []byte, path string) []byte {
	buffer = buffer[:0]
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return buffer // deleted meanwhile
	}
	defer unix.Close(fd)
	for {
		buffer = slices.Grow(buffer, 64<<10)
		n, _ := unix.Read(fd, buffer[len(buffer):cap(buffer)])
		if n <= 0 {
			return buffer
		}
		buffer = buffer[:len(buffer)+n]
	}
}

func lowerASCII(to, from []byte) []byte {
	to = append(to[:0], from...)
	for i, c := range to {
		if c-'A' < 26 {
			to[i] = c | 0x20
		}
	}
	return to
}

// mayHold rules out a file before it is parsed. It goes by the letters and
// digits of the words, which JSON leaves as they are.
func mayHold(lower []byte, words []string) bool {
	for _, word := range words {
		for run := range strings.FieldsFuncSeq(word, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }) {
			if !bytes.Contains(lower, []byte(run)) {
				return false
			}
		}
	}
	return true
}

func searchOne(id, transcript string, words []string) (hits []Hit) {
	var turn event.Turn
	var texts []string
	closeTurn := func() {
		all := strings.ToLower(turn.Prompt + "\n" + strings.Join(texts, "\n"))
		if count(all, words) == len(words) {
			hits = append(hits, Hit{id, turn.Time, strings.Clone(turn.Prompt), strings.Clone(bestLine(texts, words))})
		}
		turn, texts = event.Turn{}, nil
	}
	for line := range strings.Lines(transcript) {
		switch e := event.Parse(line); {
		case e.Type == event.HmmTurn:
			closeTurn()
			turn = *e.Turn
		case e.Type.Closes():
			closeTurn()
		case e.Type == event.ItemCompleted:
			if remote.AsCommand(e.Item); e.Item.Type == event.AgentMessage || e.Item.Type == event.CommandExecution {
				texts = append(texts, e.Item.Text)
			}
		}
	}
	closeTurn()
	return hits
}

func count(lower string, words []string) (n int) {
	for _, word := range words {
		if strings.Contains(lower, word) {
			n++
		}
	}
	return n
}

// bestLine picks the line with the most words. Among equals it prefers code,
// since it is mostly a command that one is looking for.
func bestLine(texts, words []string) (best string) {
	bestScore := -1
	for _, text := range slices.Backward(texts) {
		fenced := false
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); strings.HasPrefix(line, "```") {
				fenced = !fenced
				continue
			}
			score := 2 * count(strings.ToLower(line), words)
			if fenced {
				score += 3
			} else if strings.Contains(line, "`") {
				score++
			}
			if line != "" && score > bestScore {
				best, bestScore = line, score
			}
		}
	}
	return best
}
