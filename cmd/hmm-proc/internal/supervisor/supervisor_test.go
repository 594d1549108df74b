package supervisor

import (
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"

	"hmm/cmd/hmm-proc/internal/api"
	"hmm/cmd/hmm-proc/internal/group"
	"hmm/pipeline/proc"
)

func eventually(t *testing.T, what string, ok func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !ok(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func failing(t *testing.T, stable time.Duration) (s *Supervisor, up api.Request) {
	s = New(t.TempDir())
	s.Backoff, s.Stable = slices.Repeat([]time.Duration{time.Millisecond}, len(s.Backoff)), stable
	t.Cleanup(func() { s.Close(0) })
	def := api.AdHoc("a", []string{"false"}, "/", false)
	def.Restart = api.OnFailure
	up = api.Request{Op: api.Up, Specs: []api.Spec{{Definition: def}}}
	s.Do(t.Context(), up)
	return s, up
}

func launches(t *testing.T, s *Supervisor) int {
	return len(s.Do(t.Context(), api.Request{Op: api.Events, Query: api.Query{Tail: 999, Match: "^launch$"}}).Events)
}

func stateOf(t *testing.T, s *Supervisor) api.State {
	return s.Do(t.Context(), api.Request{Op: api.List}).Processes[0].State
}

func TestRecoveryGivesUpAfterFiveRelaunches(t *testing.T) {
	s, up := failing(t, time.Hour)
	eventually(t, "it to give up", func() bool { return stateOf(t, s) == api.Exhausted })
	if reply := s.Do(t.Context(), up); reply.Results[0].Outcome != api.RecoveryExhausted || reply.Status() != 3 || launches(t, s) != 6 {
		t.Errorf("%+v after %d launches", reply.Results, launches(t, s))
	}
	up.Op = api.Restart
	s.Do(t.Context(), up)
	eventually(t, "a fresh count", func() bool { return launches(t, s) == 12 })
}

func TestALaunchThatLastsStartsTheCountAgain(t *testing.T) {
	s, _ := failing(t, 0)
	eventually(t, "many launches", func() bool { return launches(t, s) > 10 })
}

func TestOnlyWhatIsProvenOursIsAdopted(t *testing.T) {
	for name, c := range map[string]struct {
		alter      func(*group.Group)
		leaderless bool
		want       api.State
	}{
		"the same process":        {func(*group.Group) {}, false, api.Orphaned},
		"recorded before its pid": {func(g *group.Group) { g.PID = 0 }, false, api.Orphaned},
		"a reused pid":            {func(g *group.Group) { g.Start-- }, false, api.Lost},
		"an earlier boot":         {func(g *group.Group) { g.Realm = "other" }, false, api.Lost},
		"its leader gone":         {func(*group.Group) {}, true, api.Orphaned},
		"a reused group":          {func(g *group.Group) { g.Mark = "other" }, true, api.Lost},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			cmd := exec.Command("sh", "-c", "sleep 600 & read line")
			cmd.Env, cmd.SysProcAttr = append(os.Environ(), group.MarkVariable+"="+dir), &syscall.SysProcAttr{Setsid: true}
			stdin, _ := cmd.StdinPipe()
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			actual := group.Of(cmd.Process.Pid, dir)
			defer func() { _, _ = actual.End(0, nil, nil), cmd.Wait() }()
			if c.leaderless {
				_, _ = stdin.Close(), cmd.Wait()
			}
			eventually(t, "sleep to run", func() bool {
				return slices.ContainsFunc(proc.Living(), func(p proc.Process) bool { return p.Group == actual.PID && p.PID != actual.PID })
			})
			p := &process{key: key{name: "a"}, def: api.AdHoc("a", cmd.Args, "/", false), launch: newLaunch(0)}
			p.launch.group = actual
			c.alter(&p.launch.group)
			if err := (ledger{dir, true}).save(p); err != nil {
				t.Fatal(err)
			}
			eventually(t, string(c.want), func() bool { return stateOf(t, Observe(dir)) == c.want })
			New(dir).Do(t.Context(), api.Request{Op: api.Down})
			if actual.Alive() != (c.want == api.Lost) || !Observe(dir).Empty() {
				t.Errorf("after down it is alive: %t; the ledger is empty: %t", actual.Alive(), Observe(dir).Empty())
			}
		})
	}
}
