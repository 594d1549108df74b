package render

import (
	"bytes"
	"unicode/utf8"

	"hmm/pipeline/event"
)

// draft is a message whose words are still arriving.
type draft struct {
	id   string
	text []byte
	// The text before from has scrolled out of sight. If that is inside a code
	// block, fence is the line that opened it.
	from  int
	fence []byte
}

func (d *draft) add(delta *event.Delta) {
	if delta.ItemID != d.id {
		*d = draft{id: delta.ItemID}
	}
	d.text = append(d.text, delta.Text...)
}

// tail returns the end of the text, as Markdown that stands alone and fills at
// least a window of size cells. Its length is bounded, so showing every word of
// a long answer costs no more than the answer's length.
func (d *draft) tail(size int) string {
	if len(d.text)-d.from > 2*size {
		hidden := d.text[d.from : len(d.text)-size]
		cut := len(hidden)
		for cut > 0 && !utf8.RuneStart(d.text[d.from+cut]) {
			cut--
		}
		for _, boundary := range []string{"\n\n", "\n"} {
			if at := bytes.LastIndex(hidden, []byte(boundary)); at >= len(hidden)/2 {
				cut = at + len(boundary)
				break
			}
		}
		for line := range bytes.Lines(hidden[:cut]) {
			d.scroll(bytes.TrimLeft(line, " "))
		}
		d.from += cut
	}
	return string(d.fence) + string(d.text[d.from:])
}

func (d *draft) scroll(line []byte) {
	switch {
	case !bytes.HasPrefix(line, []byte("```")) && !bytes.HasPrefix(line, []byte("~~~")):
	case d.fence == nil:
		d.fence = line
	case bytes.HasPrefix(line, d.fence[:len(d.fence)-len(bytes.TrimLeft(d.fence, "`~"))]):
		d.fence = nil
	}
}
