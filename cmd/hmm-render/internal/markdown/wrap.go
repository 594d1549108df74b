package markdown

import (
	"strings"
	"unicode"

	"hmm/pipeline/term"
)

// wrap breaks spans into painted lines of at most width cells, where zero means
// no limit. Outside a table, inline code and a long word such as a URL stay
// whole: the terminal folds them, and they copy out with no newline added.
func wrap(spans []span, width int, inTable bool) []string {
	w := wrapper{width: width, cutWords: inTable}
	for _, s := range spans {
		switch {
		case s.text == lineBreak:
			w.endWord()
			w.endLine()
		case width == 0 || s.style&code != 0 && !inTable:
			w.extend(s)
		default:
			w.words(s)
		}
	}
	w.endWord()
	w.endLine()
	return w.lines
}

type wrapper struct {
	width    int
	cutWords bool
	lines    []string

	line      strings.Builder
	run       strings.Builder // the end of the line, which is not painted yet
	runStyle  style
	lineWidth int

	gap       span // the spaces before the word
	word      []span
	wordWidth int
}

func (w *wrapper) words(s span) {
	for text := s.text; text != ""; {
		word := strings.TrimLeft(text, " ")
		if spaces := len(text) - len(word); spaces > 0 {
			w.endWord()
			w.gap = span{w.gap.text + text[:spaces], s.style}
		}
		end := strings.IndexByte(word, ' ')
		if end < 0 {
			end = len(word)
		}
		w.extend(span{word[:end], s.style})
		text = word[end:]
	}
}

func (w *wrapper) extend(s span) {
	if s.text != "" {
		w.word, w.wordWidth = append(w.word, s), w.wordWidth+term.Width(s.text)
	}
}

func (w *wrapper) endWord() {
	if len(w.word) == 0 {
		return
	}
	cut := w.width > 0 && w.wordWidth > w.width && (w.cutWords || unspaced(w.word))
	next := w.wordWidth
	if cut && !w.cutWords {
		next = 2
	}
	if w.lineWidth > 0 && w.width > 0 && w.lineWidth+len(w.gap.text)+next > w.width {
		w.endLine()
	} else if w.lineWidth > 0 {
		w.put(w.gap)
		w.lineWidth += len(w.gap.text)
	}
	if cut {
		w.putCut()
	} else {
		for _, s := range w.word {
			w.put(s)
		}
		w.lineWidth += w.wordWidth
	}
	w.gap, w.word, w.wordWidth = span{}, w.word[:0], 0
}

// putCut places a word that is longer than a line, and may be cut anywhere.
func (w *wrapper) putCut() {
	for _, s := range w.word {
		for text := s.text; text != ""; {
			head, rest := term.Cut(text, w.width-w.lineWidth)
			if s.style&code != 0 && !w.cutWords {
				head, rest = text, ""
			}
			cells := term.Width(head)
			if w.lineWidth > 0 && w.lineWidth+cells > w.width {
				w.endLine()
				continue
			}
			w.put(span{head, s.style})
			w.lineWidth, text = w.lineWidth+cells, rest
		}
	}
}

// unspaced reports whether a word is in a script that is written without spaces.
func unspaced(word []span) bool {
	for _, s := range word {
		if s.style&(code|link|faint) == 0 && strings.ContainsFunc(s.text, func(r rune) bool {
			return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
		}) {
			return true
		}
	}
	return false
}

func (w *wrapper) put(s span) {
	if s.text == "" {
		return
	}
	if s.style != w.runStyle {
		w.endRun()
		w.runStyle = s.style
	}
	w.run.WriteString(s.text)
}

func (w *wrapper) endRun() {
	w.line.WriteString(w.runStyle.paint(w.run.String()))
	w.run.Reset()
}

func (w *wrapper) endLine() {
	w.endRun()
	w.lines, w.lineWidth = append(w.lines, w.line.String()), 0
	w.line.Reset()
}
