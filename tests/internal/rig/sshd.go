package rig

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// SSHD is the path of the server, which sshd itself demands to be absolute.
const SSHD = "/usr/sbin/sshd"

// Host is a real sshd on loopback, which a Home knows as "box". It logs in the
// user who runs the tests, into a folder of its own with a shell of our choice.
type Host struct {
	Dir    string // the home folder there
	Config string // the client's config file
	log    string
	cmd    *exec.Cmd
}

// StartHost starts the host. Stop it after.
func (h *Home) StartHost(loginShell string) (*Host, error) {
	dir := filepath.Join(h.Dir, "ssh")
	host := &Host{Dir: filepath.Join(dir, "home"), Config: filepath.Join(dir, "config"), log: filepath.Join(dir, "log")}
	ssh, err := exec.LookPath("ssh")
	listener, listenErr := net.Listen("tcp", "127.0.0.1:0")
	if err := errors.Join(err, listenErr, os.MkdirAll(host.Dir, 0o700), os.Mkdir(dir+"/bin", 0o755)); err != nil {
		return nil, err
	}
	address := listener.Addr().String()
	_, port, _ := net.SplitHostPort(address)
	_ = listener.Close()
	_ = os.MkdirAll("/run/sshd", 0o755) // as root, sshd wants it
	for _, key := range []string{"host", "user"} {
		err = errors.Join(err, exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", filepath.Join(dir, key)).Run())
	}
	hostKey, _ := os.ReadFile(dir + "/host.pub")
	fill := strings.NewReplacer("DIR", dir, "PORT", port, "SHELL_PATH", loginShell, "SSH_PATH", ssh)
	for name, text := range map[string]string{
		"sshd_config": "ListenAddress 127.0.0.1:PORT\nHostKey DIR/host\nAuthorizedKeysFile DIR/user.pub\nStrictModes no\nUsePAM no\n" +
			"PasswordAuthentication no\nPidFile none\nSetEnv HOME=DIR/home\nForceCommand cd DIR/home && exec SHELL_PATH -c \"$SSH_ORIGINAL_COMMAND\"\n",
		"config": "Host jumped\n ProxyJump box\nHost stranger\n UserKnownHostsFile /dev/null\nHost keyless\n IdentityFile DIR/host\n" +
			"Host box jumped stranger\n IdentityFile DIR/user\n" +
			"Host *\n HostName 127.0.0.1\n Port PORT\n IdentitiesOnly yes\n HostKeyAlias box\n UserKnownHostsFile DIR/known\n",
		// ssh finds ~/.ssh through the password file and not HOME, so it is told.
		"bin/ssh": "#!/bin/sh\nexec SSH_PATH -F DIR/config \"$@\"\n",
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(fill.Replace(text)), 0o700))
	}
	for i, variable := range h.Env {
		if path, ok := strings.CutPrefix(variable, "PATH="); ok {
			h.Env[i] = "PATH=" + dir + "/bin:" + path
		}
	}
	host.cmd = exec.Command(SSHD, "-D", "-E", host.log, "-f", dir+"/sshd_config")
	if err := errors.Join(err, os.WriteFile(dir+"/known", append([]byte("box "), hostKey...), 0o600), host.cmd.Start()); err != nil {
		return nil, err
	}
	if !Poll(func() bool { return strings.Contains(host.Log(), "Server listening") }) {
		host.Stop()
		return nil, fmt.Errorf("sshd does not listen on %s: %s", address, host.Log())
	}
	return host, nil
}

// Log returns what sshd has logged.
func (h *Host) Log() string {
	text, _ := os.ReadFile(h.log)
	return string(text)
}

// Stop ends the server.
func (h *Host) Stop() {
	_ = h.cmd.Process.Kill()
	_ = h.cmd.Wait()
}

// Host starts a host for the test.
func (w *World) Host(loginShell string) *Host {
	w.T.Helper()
	Need(w.T, SSHD, "ssh", loginShell)
	host, err := w.StartHost(loginShell)
	if err != nil {
		w.T.Fatal(err)
	}
	w.T.Cleanup(host.Stop)
	return host
}
