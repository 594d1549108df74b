package state

import (
	"fmt"
	"hash/fnv"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"hmm/pipeline/cli"
	"hmm/pipeline/proc"
)

// DefaultProvider is the source of answers unless another is named.
const DefaultProvider = "codex"

const (
	maxName = 64 // of one part of a file name
	// Whether a terminal on another machine or boot lives cannot be known, so its key goes by age.
	foreignKeyAge = 30 * 24 * time.Hour
)

// Key says whose thread is meant. A thread belongs to a terminal, a host and a
// provider, so that a chat with one is never sent on to another.
type Key struct {
	Session  string // a name; empty for this terminal
	Host     string // empty for this machine
	Provider string // empty for DefaultProvider
}

// DeclareSession adds --session to g.
func (k *Key) DeclareSession(g *cli.Group) {
	g.String(&k.Session, "--session NAME", "Use a named thread, not this terminal's").Env("HMM_SESSION")
}

func (k Key) fileName() string {
	name := "name-" + Escape(k.Session)
	if k.Session == "" {
		name = terminal()
	}
	if k.Provider != "" && k.Provider != DefaultProvider {
		name += "+" + Escape(k.Provider)
	}
	if k.Host != "" {
		name += "@" + Escape(k.Host)
	}
	return name
}

// terminal names the kernel's session. Unlike the parent's pid or the tty, that
// stays the same through pipes, $(…), timeout and xargs. The start time of its
// leader keeps a reused pid from inheriting a conversation.
var terminal = sync.OnceValue(func() string {
	session, _ := unix.Getsid(0)
	leader, _ := proc.Find(session)
	return fmt.Sprintf("%s%d-%d", terminalPrefix(), session, leader.Start)
})

func terminalPrefix() string { return "tty-" + digest(proc.Realm()) + "-" }

// Escape turns any text into a part of a file name that no other text shares,
// also on a file system that ignores case.
func Escape(text string) string {
	var b strings.Builder
	for _, c := range []byte(text) {
		if 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '-' || c == '_' || c == '.' && b.Len() > 0 {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "%%%02x", c)
		}
	}
	if b.Len() > maxName {
		return b.String()[:maxName-17] + "~" + digest(text)
	}
	return b.String()
}

// Unescape undoes Escape, for a text that was not too long.
func Unescape(name string) string {
	if text, err := url.PathUnescape(name); err == nil {
		return text
	}
	return name
}

func digest(text string) string {
	h := fnv.New64a()
	h.Write([]byte(text))
	return fmt.Sprintf("%016x", h.Sum64())
}

// prune removes the files in dir that belong to terminals that are gone.
func prune(dir string) {
	entries, _ := os.ReadDir(dir)
	here := terminalPrefix()
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), "tty-") {
			continue
		}
		var session int
		var start int64
		var gone bool
		if _, err := fmt.Sscanf(entry.Name(), here+"%d-%d", &session, &start); err == nil && start != 0 {
			leader, _ := proc.Find(session)
			gone = leader.Start != start
		} else if info, err := entry.Info(); err == nil {
			gone = time.Since(info.ModTime()) > foreignKeyAge
		}
		if gone {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// Replies returns how the names begin of the files in which hmm hands a command
// to this terminal's shell. They are here because no turn can write here.
func Replies() (string, error) { return Path("shell", terminal()) }
