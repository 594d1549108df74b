package state

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Fate is what the person chose to do with a suggested command.
type Fate string

// The fates.
const (
	NotRun  Fate = "not run"
	Printed Fate = "printed"
	Edited  Fate = "edited"
	Started Fate = "started"
)

// Outcome is what became of a suggested command, kept for the thread's next turn.
type Outcome struct {
	Thread  string `json:"thread"`
	Command string `json:"command"`
	Fate    Fate   `json:"fate"`
	// Status is nil until the command has ended. It is a second line of the
	// file, which a shell can add without starting a process.
	Status *int `json:"-"`
}

func (s Session) outcomeFile() string {
	return filepath.Join(filepath.Dir(s.file), "..", "outcomes", filepath.Base(s.file))
}

// SaveOutcome keeps o for the session's thread, and returns its file.
func (s Session) SaveOutcome(o Outcome) (file string, err error) {
	if o.Thread, err = s.Thread(); err != nil {
		return "", err
	}
	line, err := json.Marshal(o)
	if err != nil {
		return "", err
	}
	file, text := s.outcomeFile(), string(line)+"\n"
	if o.Status != nil {
		text += strconv.Itoa(*o.Status) + "\n"
	}
	prune(filepath.Dir(file))
	if replies, err := Replies(); err == nil {
		prune(filepath.Dir(replies))
	}
	return file, WriteFile(file, text)
}

// Outcome returns the saved outcome, unless the session has left its thread.
func (s Session) Outcome() (o Outcome, ok bool) {
	data, err := os.ReadFile(s.outcomeFile())
	line, rest, _ := strings.Cut(string(data), "\n")
	if err != nil || json.Unmarshal([]byte(line), &o) != nil {
		return o, false
	}
	if status, err := strconv.Atoi(strings.TrimSpace(rest)); err == nil {
		o.Status = &status
	}
	thread, _ := s.Thread()
	return o, thread != "" && thread == o.Thread
}

// DropOutcome forgets the outcome, once a turn has been told.
func (s Session) DropOutcome() { _ = os.Remove(s.outcomeFile()) }
