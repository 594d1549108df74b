package tests

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"hmm/pipeline/proc"
	"hmm/tests/internal/rig"
)

// procWorld is a git project whose manifest has these processes, if any are given.
func procWorld(t *testing.T, processes string) *rig.World {
	t.Parallel()
	return withProc(build.Faked(t), processes)
}

func withProc(w *rig.World, processes string) *rig.World {
	rig.Need(w.T, "git")
	w.Run(`git init -q`)
	if processes != "" {
		declare(w, processes)
	}
	w.T.Cleanup(func() {
		w.Run(`cd / && hmm-proc shutdown`)
		w.Eventually("the daemon to exit", func() bool { return procDaemons(w) == 0 })
		if crash := w.Read("~/.local/state/hmm/proc/daemon.log"); crash != "" {
			w.T.Errorf("the daemon said:\n%s", crash)
		}
	})
	return w
}

func declare(w *rig.World, processes string) {
	w.Write("hum.yaml", "version: 1\nprocesses:\n"+strings.TrimPrefix(processes, "\n")+"\n")
}

func procDaemons(w *rig.World) int {
	return strings.Count(w.Run(`cd / && ps -A -ww -o args=`).Stdout, "daemon serve "+w.Dir+"/")
}

// procField returns a field of a process's status.
func procField(w *rig.World, name, field string) gjson.Result {
	w.T.Helper()
	return gjson.Get(w.Run(`hmm-proc status -j `+name).Stdout, "processes.0."+field)
}

func pidLives(pid int64) bool {
	p, ok := proc.Find(int(pid))
	return ok && !p.Zombie
}

func TestProcUpOrdersByEachKindOfReadiness(t *testing.T) {
	var asked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) < 3 {
			http.Redirect(w, r, "/", http.StatusFound)
		}
	}))
	t.Cleanup(server.Close)
	w := procWorld(t, fmt.Sprintf(`
  e: {argv: [sleep, 600], after: [d], ready: {tcp: '%s'}}
  d: {argv: [sleep, 600], after: [c], ready: {http: '%s', interval: 10ms}}
  c: {argv: [sh, -c, 'sleep .1; touch made; exec sleep 600'], after: [b], ready: {exec: [test, -e, made], interval: 10ms}}
  b: {argv: [sh, -c, 'printf "\033[1mgo\033[0m on\n" >&2; exec sleep 600'], after: [a], ready: {match: ^go on$}}
  a: {argv: [sh, -c, 'echo ran >>setup'], ready: {exit: 0}}
  other: {argv: [sleep, 600]}`, server.Listener.Addr(), server.URL))
	w.Run(`mkdir sub && cd sub && hmm-proc up e`).Prints("a\tcompleted").Prints("e\tstarted").Omits("other")
	w.Run(`hmm-proc up`).Prints("e\talready_running").Prints("a\tcompleted").Prints("other\tstarted")
	r := w.Run(`hmm-proc down >/dev/null && hmm-proc events | grep -v other | tail -n +2 | cut -f2,3 | xargs`).
		Prints("a launch a exit b launch b ready c launch c ready d launch d ready e launch e ready e stop d stop c stop b stop")
	r.Check(w.Read("setup") == "ran\n" && asked.Load() == 3, "one setup, and three probes")
	w.Run(`hmm-proc start c`).Omits("b\t")
	w.Run(`hmm-proc up a`).Check(w.Read("setup") == "ran\nran\n", "the setup again after down")
}

func TestProcOutcomesGiveTheStatus(t *testing.T) {
	w := procWorld(t, `
  slow: {argv: [sh, -c, 'until test -e go; do sleep .05; done; echo up; exec sleep 600'], ready: {match: up, timeout: 50ms}}
  crash: {argv: [sh, -c, 'echo boom; exit 7'], ready: {match: up}}
  behind: {argv: [sleep, 600], after: [crash]}
  typo: {argv: [no-such-program]}`)
	w.Try(`hmm-proc up slow`).Exits(2).Prints("slow\ttimed_out")
	w.Try(`hmm-proc up -j slow behind`).Exits(3).Prints(`{"schema_version":1,"name":"behind","outcome":"skipped"`).
		Prints(`"blocked_by":["crash"]`).Prints(`"exit_code":7`)
	w.Try(`hmm-proc up`).Exits(1).Prints("no-such-program is not in PATH")
	w.Run(`hmm-proc start --no-wait slow`).Prints("starting")
	w.Run(`touch go && hmm-proc start -t 60 slow`).Prints("already_running").Prints("ready")

	w.Try(`hmm-proc wait slow -m never -t 10ms`).Exits(2).Says("timed out")
	w.Try(`hmm-proc wait crash -m never -j`).Exits(3).Prints("exited_before_match")
	w.Run(`hmm-proc wait crash`).Prints("status 7")
	w.Run(`hmm-proc events --failed`).Prints("crash\texit").Prints("typo\tstart_failed").Omits("\tlaunch")
	for _, bad := range []string{"frob", "logs --frob", "stop", "stop slow nobody", "signal slow FROB", "logs slow -m '('", "run x ls", "up -g", "-C nowhere list"} {
		w.Try(`hmm-proc ` + bad).Exits(1).Says("hmm-proc: ")
		w.Try(`hmm-proc -j ` + bad).Exits(1).Prints(`{"schema_version":1,"error":{"code":"`)
	}
	w.Run(`hmm-proc stop behind && hmm-proc status slow`).Prints("behind\tnot_running").Prints("running (ready)")
}

func TestProcReportsDriftAndABadManifestChangesNothing(t *testing.T) {
	w := procWorld(t, `  a: {argv: [sleep, 600]}`)
	w.Run(`hmm-proc up`)
	pid := procField(w, "a", "pid").Int()
	declare(w, "  a: {argv: [sleep, 601], env: {A: b}}")
	w.Try(`hmm-proc up`).Exits(1).Prints("definition_drift\tchanged: argv, env")
	declare(w, "  a: {argv: [sleep, 601]}\n  b: {args: [x]}")
	w.Try(`hmm-proc restart a`).Exits(1).Says(`hum.yaml:4: processes.b: unknown key "args"`)
	w.Run(`hmm-proc list`).Prints("a\trunning").Says("hum.yaml:4").Check(pidLives(pid), "the same process")
	w.Write("other.yaml", "version: 1\nprocesses: {a: {argv: [sleep, 601]}}")
	w.Run(`hmm-proc -F other.yaml restart a && hmm-proc status a`).Prints("restarted").Prints("sleep 601").Check(!pidLives(pid), "the old one gone")
}

func TestProcRelaunchesWhatWasStartedUntilItIsStopped(t *testing.T) {
	w := procWorld(t, `  a: {argv: [sh, -c, 'echo first; exec sleep 600'], restart: on-failure}`)
	w.Run(`hmm-proc up`)
	declare(w, `  a: {argv: [touch, edited]}`)
	for _, relaunches := range []int64{1, 2} {
		w.Run(`hmm-proc signal a kill`)
		w.Eventually("a relaunch", func() bool { return procField(w, "a", "relaunches").Int() == relaunches })
	}
	w.Run(`hmm-proc signal a 15 && hmm-proc wait a && hmm-proc stop a && hmm-proc events`).
		Prints("SIGKILL").Prints("1 of 5 in 1s").Prints("2 of 5 in 2s").Prints("3 of 5 in 4s").Prints("a\tstopped").
		Check(!w.Exists("edited") && !procField(w, "a", "next_launch_at").Exists(), "nothing from the edit, and no more relaunches")
}

func TestProcLayersTheEnvironmentAndShowsNoValue(t *testing.T) {
	w := procWorld(t, `
  a: {argv: [sh, -c, 'echo "$A $B $C ${D-unset}" >../seen'], cwd: sub, env: {C: secret3, D: null}, ready: {exit: 0}}
environment: {files: [.env]}`)
	w.Write("sub/x", "")
	w.Write(".env", "\uFEFFB=$secret2\r\nC=secret\r\n")
	w.Run(`export A=secret1 B=x D=x; hmm-proc up -j; for verb in status events logs; do hmm-proc $verb -j; done`).Omits("secret").
		Check(w.Read("seen") == "secret1 $secret2 secret3 unset\n", "the caller, the file, then the manifest, not "+w.Read("seen"))
	w.Write("hum.yaml", strings.Replace(w.Read("hum.yaml"), "{files", "{inherit: false, files", 1))
	w.Run(`A=x hmm-proc up`).Check(w.Read("seen") == " $secret2 secret3 unset\n", "nothing inherited")
	w.Run(`A=secret hmm-proc run -d b -- sh -c 'echo "<$A>"; exec sleep 600' && hmm-proc restart b && hmm-proc wait b -m '<secret>'`)
	w.Try(`grep -r secret ~/.local/state`).Omits("secret")
}

func TestProcStopsTheWholeGroup(t *testing.T) {
	w := procWorld(t, `
  a:
    argv: [sh, -c, '(trap "" TERM; sh -c "echo \$PPID"; sleep 600) & trap "echo saving; exit" TERM; wait']
    stop_grace: 1s
    ready: {match: '^\d+$'}`)
	stubborn := gjson.Parse(w.Run(`hmm-proc up >&2 && hmm-proc logs a`).Stdout).Int()
	w.Run(`true`).Check(pidLives(stubborn), "a child")
	w.Run(`hmm-proc stop a && hmm-proc logs a`).Prints("saving").Says("sent KILL").Check(!pidLives(stubborn), "the child gone")
	r := w.Try(`hmm-proc run b -- sh -c 'sleep 600 & echo $!; exit 9'`).Exits(9)
	r.Check(!pidLives(gjson.Parse(r.Stdout).Int()), "nothing left behind by a crash")

	declare(w, `  c: {argv: [sh, -c, 'trap "" TERM; sleep 600 & exit 1'], stop_grace: 1s}`)
	w.Run(`hmm-proc up`)
	w.Eventually("the crash", func() bool { return procField(w, "c", "state").Str != "running" })
	w.Run(`hmm-proc up`).Prints("c\tstarted")
}

func TestProcScopesAreSeparateAndPortsAreFoundInAll(t *testing.T) {
	w := procWorld(t, "")
	rig.Need(t, "node")
	w.Write("s.js", `const s = require("net").createServer().listen(0, "127.0.0.1", () => console.log(s.address().port))`)
	w.Run(`git init -q ../two && hmm-proc run -d a -- sh -c 'node s.js; true' && hmm-proc -g run -d g -- sleep 600`)
	port := strings.TrimSpace(w.Run(`hmm-proc wait a -m '^\d+$' -t 80`).Stdout)
	w.Run(`hmm-proc status a`).Prints("127.0.0.1:" + port)
	w.Run(`hmm-proc -C ../two down && hmm-proc list --project ../two`).Omits("running")
	w.Run(`cd ../two && hmm-proc list --port ` + port).Prints("/work\t127.0.0.1:" + port).Omits("sleep")
	w.Run(`hmm-proc list -j --port 1`).Prints(`"processes":[]`)
	w.Run(`hmm-proc list -g`).Prints("g\trunning").Omits("node")
	w.Run(`hmm-proc list --all`).Prints("\tglobal\t").Prints("node")
	w.Try(`hmm-proc run -d a -- sleep 1`).Exits(1).Prints("definition_drift")
}

func TestProcStartsOneDaemonOnDemandAndEndsItWhenIdle(t *testing.T) {
	w := procWorld(t, `  a: {argv: [sh, -c, 'echo once >>launches; echo up; exec sleep 600'], ready: {match: up}}`)
	w.Run(`hmm-proc status && hmm-proc events && hmm-proc down && hmm-proc stop a && hmm-proc shutdown && ! hmm-proc logs a`).
		Check(!w.Exists("~/.local"), "no daemon and no state yet")
	r := w.Run(`for i in $(seq 20); do hmm-proc up -t 80 3>&1 & done | cut -f2`)
	r.Check(strings.Count(r.Stdout, "started") == 1 && strings.Count(r.Stdout, "already_running") == 19, "one start")
	r.Check(w.Read("launches") == "once\n" && procDaemons(w) == 1, "one launch and one daemon")
	for name, want := range map[string]os.FileMode{"": 0o700, "socket": 0o600} {
		info, err := os.Stat(w.Path("~/.local/state/hmm/proc/" + name))
		r.Check(err == nil && info.Mode().Perm() == want, "a private "+name)
	}
	w.Run(`hmm-proc remove a && ls -A ~/.local/state/hmm/proc/running | wc -l`).Prints("0\n")
	w.Eventually("the idle daemon to exit", func() bool { return procDaemons(w) == 0 })
}

func TestProcWorksWithAStateFolderTooDeepForASocket(t *testing.T) {
	w := procWorld(t, `  a: {argv: [sleep, 600]}`)
	w.Env = append(w.Env, "HMM_STATE_DIR="+w.Path("~/"+strings.Repeat("deep/", 40)))
	w.Run(`hmm-proc up && hmm-proc stop a`).Prints("a\tstopped")
}

func TestProcTellsTheTruthAfterItsDaemonDies(t *testing.T) {
	w := procWorld(t, `
  quiet: {argv: [sleep, 600]}
  brief: {argv: [sh, -c, 'until test -e end; do sleep .05; done']}`)
	signalDaemon := func(sig syscall.Signal) (quiet int64) {
		quiet = procField(w, "quiet", "pid").Int()
		child, _ := proc.Find(int(quiet))
		if child.Parent <= 1 || syscall.Kill(child.Parent, sig) != nil {
			t.Fatalf("no daemon above %+v", child)
		}
		w.Eventually("the daemon to die", func() bool { return procDaemons(w) == 0 })
		return quiet
	}
	w.Run(`hmm-proc up`)
	session := procField(w, "quiet", "session_id").Str
	pid := signalDaemon(syscall.SIGKILL)
	w.Run(`touch end && hmm-proc wait brief && rm end && hmm-proc list`).Prints("quiet\torphaned").Prints("brief\tlost").
		Check(procDaemons(w) == 0, "no daemon for a read")
	w.Run(`hmm-proc up`).Prints("quiet\talready_running").Prints("brief\tstarted").Check(procField(w, "quiet", "pid").Int() == pid, "no second one")
	w.Try(`hmm-proc logs quiet -j --after-cursor 1 --session-id ` + session).Exits(1).Prints("cursor_stale")
	w.Run(`hmm-proc restart quiet`).Check(!pidLives(pid), "the orphan stopped")
	pid = signalDaemon(syscall.SIGTERM)
	w.Run(`hmm-proc list`).Prints("quiet\tnot_started").Check(!pidLives(pid), "TERM to stop the processes too")
}
