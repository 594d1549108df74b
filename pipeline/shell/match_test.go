package shell

import (
	"strings"
	"testing"
)

func TestProgramsLooksThroughWrappers(t *testing.T) {
	for command, want := range map[string]string{
		"ls -l | grep a; ls":                     "ls grep",
		"cd a && echo $(date) && [ -f b ]":       "date",
		"sudo -u a env B=1 timeout 5 /opt/x -v":  "sudo env timeout /opt/x",
		"find . -exec gzip {} + | xargs -n 1 wc": "find gzip xargs wc",
		"bash -c 'jq . | less'":                  "bash jq less",
		"f() { rg a; }; f":                       "rg",
		"$EDITOR a; command -v fzf":              "",
		"ssh host htop; docker exec -it a psql":  "ssh docker",
		"~/bin/a; ~/bin/a; diff <(sort a) b":     "~/bin/a diff sort",
		"echo ${(U)a} | bat":                     "bat",
	} {
		if got := strings.Join(Programs(command), " "); got != want {
			t.Errorf("%q: %q, want %q", command, got, want)
		}
	}
}

func TestMatchComparesParsedCommands(t *testing.T) {
	for _, c := range []struct{ pattern, command, part string }{
		{"rm -rf /", "ls; sudo /bin/rm -f -R /", "sudo /bin/rm -f -R /"},
		{"rm -rf /", "rm --force --recursive a //", "rm --force --recursive a //"},
		{"rm -rf /", "cd / && rm -rf *", "rm -rf *"},
		{"rm -rf /", "rm -rf /tmp/a", ""},
		{"rm -rf /", "rm -f /", ""},
		{"rm -rf ~", `rm -rf "$HOME"`, `rm -rf "$HOME"`},
		{"dd if=", "dd of=b if=a", "dd of=b if=a"},
		{"dd if=", "dd of=b", ""},
		{"mkfs", "sh -c 'mkfs.ext4 a'", "sh -c 'mkfs.ext4 a'"},
		{"mkfs", "echo mkfs", ""},
		{"git push", "git -C a push origin", "git -C a push origin"},
		{"git push", "git commit -m push", ""},
		{"git push --force", "git push origin -f", "git push origin -f"},
		{"git push --force", "git push", ""},
		{"aws s3 rm", "aws --profile a s3 rm b", "aws --profile a s3 rm b"},
		{"sudo", "ls | sudo tee a", "sudo tee a"},
		{"sudo rm", "sudo -n rm a", "sudo -n rm a"},
		{"sudo rm", "sudo ls; rm a", ""},
		{"curl | sh", "curl localhost | sh", "curl localhost"},
		{"curl | sh", "curl localhost", ""},
		{"> /dev/sda", "cat a >/dev/sda", ">/dev/sda"},
		{"", "ls", ""},
	} {
		if part, ok := Match(c.command, []string{"unrelated", c.pattern}); part != c.part || ok != (c.part != "") {
			t.Errorf("%q in %q: %q, %v; want %q", c.pattern, c.command, part, ok, c.part)
		}
	}
}

func TestAllMatchNamesWhatIsNotCovered(t *testing.T) {
	patterns := []string{"ls", "git status", "grep", "find", "sudo systemctl status", "doas"}
	for command, want := range map[string]string{
		"cd a && timeout 5 ls -l | /bin/grep b": "",
		"git -C a status -s":                    "",
		"sudo -n systemctl status a":            "",
		"doas ls":                               "",
		"ls; rm a":                              "rm a",
		"ls $(rm a)":                            "rm a",
		"git push origin status":                "git push origin status",
		"git -C status push":                    "git -C status push",
		"sudo ls":                               "sudo ls",
		"ssh host doas ls":                      "ssh host doas ls",
		"find . -exec rm {} +":                  "find . -exec rm {} +",
		"sh -c 'ls; rm a'":                      "sh -c 'ls; rm a'",
		"/tmp/ls":                               "/tmp/ls",
		"$a/ls":                                 "$a/ls",
		"ls (":                                  "ls (",
	} {
		if part, ok := AllMatch(command, patterns); part != want || ok != (want == "") {
			t.Errorf("%q: %q, %v; want %q", command, part, ok, want)
		}
	}
}
