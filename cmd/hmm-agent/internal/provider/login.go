package provider

import (
	"bufio"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"hmm/pipeline"
	"hmm/pipeline/cli"
	"hmm/pipeline/proc"
	"hmm/pipeline/rollout"
	"hmm/pipeline/saved"
)

// login is Codex's login to ChatGPT. Only Codex renews it: a refresh token works
// once, so a second program that used it would log Codex out.
type login struct {
	Access  string `json:"access_token"`
	Refresh string `json:"refresh_token"`
	ID      string `json:"id_token"`
	Account string `json:"account_id"`
}

func readLogin() (*login, error) {
	path := filepath.Join(rollout.Home(), "auth.json")
	text, err := saved.Text(path)
	if err != nil {
		return nil, fmt.Errorf("not logged in to Codex, or its login is in a keyring: %s: %w", path, err)
	}
	var file struct{ Tokens login }
	if json.Unmarshal([]byte(text), &file) != nil || file.Tokens.Access == "" {
		return nil, fmt.Errorf("not logged in to ChatGPT: %s holds no such login", path)
	}
	return &file.Tokens, nil
}

// expired reads the token's own claim. One that makes none is left for the server to judge.
func (l *login) expired() bool {
	_, rest, _ := strings.Cut(l.Access, ".")
	encoded, _, _ := strings.Cut(rest, ".")
	claims, _ := base64.RawURLEncoding.DecodeString(encoded)
	expiry := gjson.GetBytes(claims, "exp")
	return expiry.Exists() && expiry.Int() < time.Now().Add(time.Minute).Unix()
}

// loadLogin returns the login, renewed first if it has expired or was refused.
func loadLogin(ctx context.Context, refused bool) (l *login, err error) {
	if l, err = readLogin(); err != nil || !refused && !l.expired() {
		return l, err
	}
	if err := renew(ctx); err != nil {
		return nil, fmt.Errorf("the ChatGPT login has expired, and Codex could not renew it (%w); sign in again", err)
	}
	if l, err = readLogin(); err == nil && l.expired() {
		err = errors.New("the ChatGPT login has expired, and Codex did not renew it; sign in again")
	}
	return l, err
}

const renewal = `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"hmm","version":"` + cli.Version + `"}}}
{"method":"initialized"}
{"id":2,"method":"account/read","params":{"refreshToken":true}}
`

// renew has Codex renew its login. The outcome is what the file then holds:
// the request can fail over other matters after the token was saved.
func renew(ctx context.Context) error {
	path, err := pipeline.FindCodex()
	if err != nil {
		return errors.New("codex is not on PATH")
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "app-server")
	cmd.Env, cmd.SysProcAttr, cmd.WaitDelay = WithoutKeys(os.Environ()), proc.Detached(), time.Second
	cmd.Cancel = func() error { proc.EndGroup(cmd.Process.Pid); return nil }
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot run codex: %w", cli.Reason(err))
	}
	_, _ = io.WriteString(in, renewal) // a Codex that has gone renews nothing
	for lines := bufio.NewScanner(out); lines.Scan() && gjson.Get(lines.Text(), "id").Int() != 2; {
		continue
	}
	_ = in.Close()
	_ = cmd.Wait()
	return context.Cause(ctx)
}
