// Package compose is the box in which a prompt of several lines is typed. A
// line editor does the editing; this package moves it from line to line.
package compose

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/nyaosorg/go-readline-ny"
	"github.com/nyaosorg/go-readline-ny/keys"
	rawterm "golang.org/x/term"

	"hmm/pipeline/cli"
	"hmm/pipeline/term"
)

// purpose is the wording of a box.
type purpose struct{ title, help, done string }

// Read shows the box on the terminal, and returns what was typed. Cancelling
// it is an interrupt.
func Read(ctx context.Context, color term.ColorMode) (string, error) {
	return show(ctx, color, purpose{"compose", "Type or paste your prompt. Enter adds a line. Ctrl-D sends. Ctrl-C cancels.", "send"}, "")
}

// Edit is Read for changing a command.
func Edit(ctx context.Context, color term.ColorMode, command string) (string, error) {
	return show(ctx, color, purpose{"edit", "Ctrl-D goes back to the offer. Enter adds a line. Ctrl-C cancels.", "done"}, command)
}

func show(ctx context.Context, color term.ColorMode, p purpose, text string) (string, error) {
	tty, err := term.Open()
	if err != nil {
		return "", fmt.Errorf("%w; give words or --file FILE", err)
	}
	cli.CatchSignals()
	modes, err := rawterm.MakeRaw(int(tty.Fd()))
	if err != nil {
		return "", fmt.Errorf("cannot use the terminal: %w", err)
	}
	defer rawterm.Restore(int(tty.Fd()), modes) //nolint:errcheck // it fails only on a terminal that is gone

	b := &box{tty: tty, palette: color.Palette(tty), lines: strings.Split(text, "\n")}
	b.write(b.dim("╭─ hmm "+p.title) + "\r\n" + b.gutter() + b.dim(" "+p.help) + "\r\n" + b.dim("│") + "\r\n")
	err = b.edit(ctx, newKeyboard(ctx, tty))
	if errors.Is(err, readline.CtrlC) {
		err = cli.Signal(syscall.SIGINT)
	}
	if err != nil {
		b.close("cancelled")
		return "", err
	}
	b.close(p.done)
	return strings.Join(b.lines, "\n"), nil
}

// box is the text, and the part of it that is on the screen: a row for each line.
type box struct {
	tty     *os.File
	palette term.Palette
	lines   []string
	row     int // the line being edited
	top     int // the first line on the screen
	cursor  int // the terminal's cursor, in rows below top
}

// edit runs the editor on one line after another. A key that leaves a line
// changes the box, and says where in the next line the cursor goes.
func (b *box) edit(ctx context.Context, keyboard *keyboard) error {
	editor := &readline.Editor{
		Tty: keyboard, Writer: b.tty, Cursor: readline.MojiCountInString(b.lines[0]),
		PromptWriter:   func(w io.Writer) (int, error) { return io.WriteString(w, "\r"+b.gutter()) },
		LineFeedWriter: func(readline.Result, io.Writer) (int, error) { return 0, nil },
	}
	sent := false
	leave := func(key keys.Code, move func(line *readline.Buffer) (column int, ok bool)) {
		usual := editor.LookupCommand(string(key))
		editor.BindKey(key, readline.AnonymousCommand(func(ctx context.Context, line *readline.Buffer) readline.Result {
			b.lines[b.row] = line.String()
			column, ok := move(line)
			if !ok {
				return usual.Call(ctx, line)
			}
			editor.Cursor = column
			return readline.ENTER
		}))
	}
	leave(keys.CtrlD, func(*readline.Buffer) (int, bool) {
		sent = true
		return 0, true
	})
	leave(keys.CtrlM, b.split)
	leave(keys.Backspace, b.join)
	leave(keys.CtrlH, b.join)
	leave(keys.Up, func(line *readline.Buffer) (int, bool) { return line.Cursor, b.step(-1) })
	leave(keys.Down, func(line *readline.Buffer) (int, bool) { return line.Cursor, b.step(+1) })

	for !sent {
		b.draw()
		editor.Default = b.lines[b.row]
		if text, err := editor.ReadLine(ctx); err != nil {
			b.lines[b.row] = text
			return err
		}
	}
	return nil
}

func (b *box) step(by int) bool {
	row := b.row + by
	if row < 0 || row >= len(b.lines) {
		return false
	}
	b.row = row
	return true
}

func (b *box) split(line *readline.Buffer) (int, bool) {
	b.lines = slices.Replace(b.lines, b.row, b.row+1, line.SubString(0, line.Cursor), line.SubString(line.Cursor, len(line.Buffer)))
	return 0, b.step(+1)
}

func (b *box) join(line *readline.Buffer) (int, bool) {
	if line.Cursor > 0 || !b.step(-1) {
		return 0, false
	}
	column := readline.MojiCountInString(b.lines[b.row])
	b.lines = slices.Replace(b.lines, b.row, b.row+2, b.lines[b.row]+b.lines[b.row+1])
	return column, true
}

// draw shows the lines around the current one, and leaves the cursor on that.
func (b *box) draw() {
	columns, rows := size(b.tty)
	rows = max(rows-1, 1)
	b.top = min(max(b.top, b.row-rows+1), b.row)
	shown := b.lines[b.top:min(b.top+rows, len(b.lines))]
	frame := make([]string, len(shown))
	for i, line := range shown {
		frame[i] = b.gutter() + term.Truncate(term.Safe(strings.ReplaceAll(line, "\t", "    ")), columns-3) + "\x1b[K"
	}
	home := up(b.cursor)
	b.cursor = b.row - b.top
	b.write(home + strings.Join(frame, "\r\n") + "\x1b[J" + up(len(shown)-1-b.cursor))
}

// close replaces the rows with the whole text.
func (b *box) close(verdict string) {
	var frame strings.Builder
	for line := range strings.Lines(strings.Join(b.lines, "\n")) {
		frame.WriteString(b.gutter() + term.Safe(strings.TrimSuffix(line, "\n")) + "\r\n")
	}
	b.write(up(b.cursor) + "\x1b[J" + frame.String() + b.dim("╰─ "+verdict) + "\r\n")
}

func up(rows int) string {
	if rows == 0 {
		return "\r"
	}
	return fmt.Sprintf("\r\x1b[%dA", rows)
}

func size(tty *os.File) (columns, rows int) {
	if columns, rows = term.Size(tty); rows == 0 {
		return 80, 24
	}
	return columns, rows
}

func (b *box) gutter() string         { return b.dim("│") + " " }
func (b *box) dim(text string) string { return b.palette.Paint(term.Dim, text) }
func (b *box) write(text string)      { _, _ = b.tty.WriteString(text) }
