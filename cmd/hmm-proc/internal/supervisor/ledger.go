package supervisor

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"hmm/cmd/hmm-proc/internal/api"
	"hmm/cmd/hmm-proc/internal/group"
	"hmm/pipeline/project"
	"hmm/pipeline/state"
)

// ledger has a file for each living process, for the day the daemon is killed.
type ledger struct {
	dir      string
	writable bool
}

type entry struct {
	Root       string
	Definition api.Definition
	Group      group.Group
	Started    time.Time
	Ready      bool
}

func (l ledger) path(k key) string { return filepath.Join(project.Ledger(l.dir, k.root), k.name) }

func (l ledger) save(p *process) error {
	text, err := json.Marshal(entry{p.root, p.def, p.launch.group, p.launch.started, isClosed(p.launch.ready)})
	if err != nil {
		return err
	}
	return state.WriteFile(l.path(p.key), string(text))
}

func (l ledger) drop(p *process) {
	if l.writable {
		_ = os.Remove(l.path(p.key))
		_ = os.Remove(filepath.Dir(l.path(p.key))) // only goes with the last one
	}
}

func (l ledger) load() (all []entry) {
	top := project.Ledgers(l.dir)
	projects, _ := os.ReadDir(top)
	for _, folder := range projects {
		dir := filepath.Join(top, folder.Name())
		files, _ := os.ReadDir(dir)
		for _, file := range files {
			var e entry
			path := filepath.Join(dir, file.Name())
			text, _ := os.ReadFile(path)
			if json.Unmarshal(text, &e) == nil && l.path(key{e.Root, e.Definition.Name}) == path {
				all = append(all, e)
			} else if l.writable { // cut short by a crash
				_ = os.Remove(path)
			}
		}
		if l.writable {
			_ = os.Remove(dir)
		}
	}
	return all
}

// adopt takes over a process of an earlier daemon. Its output went to that
// daemon, and its status cannot be had, but it can be seen, signalled and stopped.
func (s *Supervisor) adopt(e entry) {
	p := s.add(key{e.Root, e.Definition.Name})
	l := newLaunch(0)
	l.group, l.started, l.orphan = e.Group.Recover(), e.Started, true
	p.def, p.launch, p.state = e.Definition, l, api.Orphaned
	if e.Ready {
		close(l.ready)
	}
	if !l.group.Alive() {
		s.finish(p, l)
		return
	}
	l.detail = "its daemon was killed, so its output is lost; restart it to see more"
	s.record(p, api.Event{Kind: "orphaned", Failed: true, Detail: l.detail})
}

// sweep notices the orphans that have ended. No event tells of that, as they are not children.
func (s *Supervisor) sweep() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.processes {
		if p.state == api.Orphaned && !p.launch.group.Alive() {
			s.finish(p, p.launch)
		}
	}
}
