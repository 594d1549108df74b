package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"hmm/pipeline/cli"
)

func write(t *testing.T, text string, mode os.FileMode) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.toml")
	if err := os.WriteFile(path, []byte(text), mode); err != nil {
		t.Fatal(err)
	}
	return path
}

func sampleApp() *cli.App {
	app := &cli.App{}
	g := app.Group("Flags")
	g.String(new(string), "--model MODEL", "").Setting()
	g.String(new(string), "--base-url URL", "").Setting()
	g.Strings(new([]string), "--allow X", "").Setting()
	g.String(new(string), "--some-api-key KEY", "").Env("HMM_SOME_API_KEY").Private()
	return app
}

func TestTheUsersFileBeatsTheSystemsAndSecretsAreMasked(t *testing.T) {
	system := write(t, "model = 'system'\nallow = ['a']\nbase_url = 'https://me:secret@a.test/v1'", 0o644)
	user := write(t, "\nallow = ['b', 'c']\nsome_api_key = 'secret'", 0o600)
	app := sampleApp()
	if err := Load(app, system, user); err != nil {
		t.Fatal(err)
	}
	for i, want := range []Value{
		{"model", "system", system + ":1"}, {"base_url", "https://********@a.test/v1", system + ":3"},
		{"allow", "b, c", user + ":2"}, {"some_api_key", "********", user + ":3"},
	} {
		if got := Values(app)[i]; got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestAKeyNeedsAPrivateFile(t *testing.T) {
	path := write(t, "some_api_key = 'secret'", 0o600)
	if err := os.Chmod(path, 0o640); err != nil {
		t.Fatal(err)
	}
	if err := Load(sampleApp(), "", path); err == nil || !strings.Contains(err.Error(), "chmod 600") || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
}

// Whatever a file holds, a value that is set reads back, and adds no other key.
func FuzzSet(f *testing.F) {
	f.Add("# a\nmodel = \"\"\"\nb\"\"\" # c\nallow = [1, 'd']", "it's\n\"x\" = 1")
	f.Fuzz(func(t *testing.T, text, value string) {
		file := &File{text: text}
		if file.parse([]byte(text)) != nil || value == "" || !utf8.ValidString(value) || strings.Count(text, "model") > 1 {
			return
		}
		before := len(file.entries)
		if err := file.Set("model", value); err != nil || file.Get("model") != value || len(file.entries) > before+1 {
			t.Fatalf("got %q, %v", file.text, err)
		}
	})
}
