package render

import (
	"strings"
	"testing"

	"hmm/cmd/hmm-render/internal/markdown"
	"hmm/pipeline/event"
)

// A preview that is taller than the window would reach the scrollback.
func FuzzAPreviewStaysInTheWindow(f *testing.F) {
	f.Add("Some **words** 東京都\n\n```sh\nls -l | wc\n```\n\n- a\n- b\t|x|\n", uint8(7), uint8(10))
	f.Fuzz(func(t *testing.T, answer string, piece, columns uint8) {
		const height = 4
		var d draft
		var r region
		width := int(columns) + 1
		for rest := answer[:min(len(answer), 2000)]; rest != ""; {
			n := min(len(rest), int(piece)+1)
			d.add(&event.Delta{Text: rest[:n]})
			rest = rest[n:]
			frame := r.update(nil, markdown.Render(d.tail(width*height), width), width, height)
			if rows := strings.Count(string(frame), "\n"); rows > height-2 {
				t.Fatalf("%d rows: %q", rows, frame)
			}
		}
	})
}
