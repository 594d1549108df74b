// Package manual gathers what this machine's man pages and tldr say about a
// command. It never runs the command's programs, not even for --help.
package manual

import (
	"bytes"
	"context"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	maxPrograms = 8
	wholePage   = 12 << 10 // a longer page is cut down to what the command uses
	headLines   = 40
	entryLines  = 30
)

// Page is a text about one program.
type Page struct{ Title, Text string }

// For returns the pages on the programs of a command.
func For(ctx context.Context, command string, programs []string) []Page {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	words := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n;|&()`'\"", r) })
	programs = programs[:min(len(programs), maxPrograms)]
	pages := make([]Page, 2*len(programs))
	var all sync.WaitGroup
	for i, program := range programs {
		names, options := pageNames(program, words)
		all.Go(func() {
			pages[2*i] = lookUp(ctx, "man", names)
			pages[2*i].Text = excerpt(pages[2*i].Text, options)
		})
		all.Go(func() { pages[2*i+1] = lookUp(ctx, "tldr", names) })
	}
	all.Wait()
	return slices.DeleteFunc(pages, func(p Page) bool { return p.Text == "" })
}

// pageNames returns the pages to try, such as git-commit and then git, and the options to find there.
func pageNames(program string, words []string) (names, options []string) {
	plain := regexp.MustCompile(`^\w[\w.+-]*$`) // man takes anything else for a file or an option
	name := path.Base(program)
	if !plain.MatchString(name) {
		return nil, nil
	}
	args := words[slices.Index(words, program)+1:]
	for i, arg := range args {
		option, _, _ := strings.Cut(arg, "=")
		isOption := strings.HasPrefix(arg, "-")
		if isOption {
			options = append(options, option)
		} else if len(names) < 2 && plain.MatchString(arg) {
			names = append(names, name+"-"+arg)
		}
		// tar and ps take their first cluster without a dash.
		if !strings.HasPrefix(arg, "--") && (isOption || i == 0 && (name == "tar" || name == "ps")) {
			for _, letter := range strings.TrimPrefix(option, "-") {
				options = append(options, "-"+string(letter), string(letter))
			}
		}
	}
	return append(names, name), options
}

// lookUp returns the first page that exists. It asks for all at once, since man is slow to say no.
func lookUp(ctx context.Context, reader string, names []string) Page {
	texts := make([][]byte, len(names))
	var all sync.WaitGroup
	for i, name := range names {
		cmd := exec.CommandContext(ctx, reader, name)
		cmd.Env, cmd.WaitDelay = append(cmd.Environ(), "MANPAGER=cat", "PAGER=cat", "MANWIDTH=120", "NO_COLOR=1"), time.Second
		all.Go(func() {
			if text, err := cmd.Output(); err == nil {
				texts[i] = text
			}
		})
	}
	all.Wait()
	for i, text := range texts {
		if bytes.ContainsAny(text, "\b\x1b") {
			text = regexp.MustCompile(".\b|\x1b\\[[0-9;]*m").ReplaceAll(text, nil)
		}
		if len(text) > 0 {
			return Page{reader + " " + names[i], strings.TrimSpace(strings.ToValidUTF8(string(text), ""))}
		}
	}
	return Page{}
}

// excerpt keeps a long page's opening, the entries of the options, and its last line, which has the version.
func excerpt(page string, options []string) string {
	lines := strings.Split(page, "\n")
	if len(page) <= wholePage || len(lines) <= headLines {
		return page
	}
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	kept := slices.Clone(lines[:headLines])
	for i, size := headLines, 0; i < len(lines) && size < 2*wholePage; i++ {
		if !defines(lines[i], options) {
			continue
		}
		end := i + 1
		for end < min(len(lines), i+entryLines) && (lines[end] == "" || indent(lines[end]) > indent(lines[i])) {
			size += len(lines[end])
			end++
		}
		kept, i = append(append(kept, "[…]"), lines[i:end]...), end-1
	}
	return strings.Join(append(kept, "[…]", lines[len(lines)-1]), "\n")
}

// defines reports whether a line opens the entry of an option, as "-f, --file=ARCHIVE" does.
func defines(line string, options []string) bool {
	head, _, _ := strings.Cut(strings.TrimSpace(line), "  ")
	if !strings.HasPrefix(head, "-") {
		return slices.Contains(options, head)
	}
	return slices.ContainsFunc(strings.FieldsFunc(head, func(r rune) bool { return strings.ContainsRune(" ,=[<", r) }), func(word string) bool {
		return word[0] == '-' && slices.Contains(options, word)
	})
}
