package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"hmm/tests/internal/rig"
)

// command is a program and its arguments. It runs with no shell, its output discarded.
type command []string

func shell(script string) command { return command{"sh", "-c", script} }

// row is one line of the table.
type row struct {
	what, peer string
	// target is the highest ratio that is good enough; zero for none.
	target float64
	runs   int
}

// compare times two commands, and prints their row.
func (b *bench) compare(h *rig.Home, r row, ours, theirs command) {
	times := interleave(r.runs, func() time.Duration { return timed(h, ours) }, func() time.Duration { return timed(h, theirs) })
	report(r, times[0], times[1], b.memory(h, ours))
}

// interleave takes turns among the measurements, so that a busy moment hits
// them alike, and returns the median of each. A first round warms up.
func interleave(runs int, measurements ...func() time.Duration) []time.Duration {
	samples := make([][]time.Duration, len(measurements))
	for range runs + 1 {
		for i, measure := range measurements {
			samples[i] = append(samples[i], measure())
		}
	}
	medians := make([]time.Duration, len(samples))
	for i, all := range samples {
		medians[i] = median(all[1:])
	}
	return medians
}

func median(samples []time.Duration) time.Duration {
	slices.Sort(samples)
	return samples[len(samples)/2]
}

func prepare(h *rig.Home, c command) *exec.Cmd {
	cmd := exec.Command(c[0], c[1:]...)
	cmd.Dir, cmd.Env = h.Work, h.Env
	return cmd
}

func timed(h *rig.Home, c command) time.Duration {
	cmd := prepare(h, c)
	start := time.Now()
	err := cmd.Run()
	took := time.Since(start)
	if err != nil {
		said, _ := prepare(h, c).CombinedOutput()
		check(fmt.Errorf("%q: %w\n%.2000s", c, err, said))
	}
	return took
}

// memory returns the peak of the largest process of a command, in bytes.
func (b *bench) memory(h *rig.Home, c command) int64 {
	file := filepath.Join(h.Dir, "peak")
	timed(h, append(command{b.peak, file}, c...))
	return must(strconv.ParseInt(string(must(os.ReadFile(file))), 10, 64))
}

// report prints a row. A peak of zero is not known.
func report(r row, ours, theirs time.Duration, peak int64) {
	ratio, target, memory := float64(ours)/float64(theirs), "", ""
	if r.target > 0 {
		if target = fmt.Sprintf("≤ %g", r.target); ratio > r.target {
			target += ", **missed**"
		}
	}
	if peak > 0 {
		memory = fmt.Sprintf("%d MB", peak/1e6)
	}
	millis := func(d time.Duration) string { return fmt.Sprintf("%.1f ms", float64(d)/1e6) }
	fmt.Printf("| %s | %s | %s | %s | %.2f | %s | %s |\n", r.what, millis(ours), r.peer, millis(theirs), ratio, target, memory)
}

// peer finds another program to measure. One that is missing is said, and left out.
func peer(name string) (path string, ok bool) {
	path, err := exec.LookPath(name)
	if err != nil {
		fmt.Fprintf(os.Stderr, "bench: %s is not on PATH, so its rows are left out\n", name)
	}
	return path, err == nil
}
