package tests

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hmm/pipeline/event"
	"hmm/tests/internal/rig"
)

func TestImportsRunOneWayAndKeepTheCoreLight(t *testing.T) {
	t.Parallel()
	cmd := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./cmd/...", "./pipeline/...")
	cmd.Dir = rig.Root()
	listing, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	core := []string{"hmm/cmd/hmm", "hmm/cmd/hmm-codex", "hmm/cmd/hmm-session", "hmm/cmd/hmm-render"}
	heavy := regexp.MustCompile(`^net/http$|modelcontextprotocol|openai|anthropic`)
	for line := range strings.Lines(string(listing)) {
		fields := strings.Fields(line)
		own := regexp.MustCompile(`^hmm/cmd/[^/]+|^hmm/pipeline`).FindString(fields[0]) + "/"
		for _, dependency := range fields[1:] {
			if strings.HasPrefix(dependency, "hmm/") && !strings.HasPrefix(dependency, "hmm/pipeline") && !strings.HasPrefix(dependency, own) ||
				slices.Contains(core, fields[0]) && heavy.MatchString(dependency) {
				t.Errorf("%s depends on %s", fields[0], dependency)
			}
		}
	}
}

func TestEveryFlagAndSettingIsInItsManual(t *testing.T) {
	t.Parallel()
	w := build.Faked(t)
	programs, _ := os.ReadDir(build.Bin)
	for _, program := range programs {
		manual := page(t, "man/"+program.Name()+".1")
		for _, flag := range regexp.MustCompile(` -(-[a-z-]+)`).FindAllStringSubmatch(w.Run(program.Name()+" --help").Stdout, -1) {
			if !regexp.MustCompile(`Fl ` + flag[1] + `\s`).MatchString(manual) {
				t.Errorf("%s(1) lacks -%s", program.Name(), flag[1])
			}
		}
	}
	for key := range strings.FieldsSeq(w.Run(`hmm --show-config | tail -n +2 | cut -f1`).Stdout) {
		if !regexp.MustCompile(`Ic ` + key + `\s`).MatchString(page(t, "man/hmm.1")) {
			t.Errorf("hmm(1) lacks the setting %s", key)
		}
	}
	for _, kind := range []event.Type{event.HmmTurn, event.HmmDelta, event.HmmUsage, event.HmmNotice, event.HmmApproval, event.HmmTranscript} {
		if !strings.Contains(page(t, "man/hmm-events.5"), "Li "+string(kind)) {
			t.Errorf("hmm-events(5) lacks %s", kind)
		}
	}
}

func TestTheHelpFitsTwoScreens(t *testing.T) {
	t.Parallel()
	w := build.Faked(t)
	lines := strings.Split(w.Run("hmm --help").Stdout, "\n")
	if len(lines) > 2*24 || slices.ContainsFunc(lines, func(line string) bool { return len(line) > 80 }) {
		t.Errorf("hmm --help is over two screens of 80 by 24:\n%s", strings.Join(lines, "\n"))
	}
}
