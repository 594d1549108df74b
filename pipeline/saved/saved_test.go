package saved

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestEveryWayOfSavingGivesTheSameText(t *testing.T) {
	for name, content := range map[string]string{
		"clean":     "é\nb\n",
		"windows":   "\ufeffé\r\nb\r\n",
		"utf-16 le": "\xff\xfe\xe9\x00\r\x00\n\x00b\x00\n\x00",
		"utf-16 be": "\xfe\xff\x00\xe9\x00\n\x00b\x00\n",
	} {
		path := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if text, err := Text(path); text != "é\nb\n" || err != nil {
			t.Errorf("%s: got %q, %v", name, text, err)
		}
	}
}

func TestTheLimitIsExact(t *testing.T) {
	if _, err := Decode(strings.NewReader(strings.Repeat("x", MaxText)), MaxText); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := Decode(strings.NewReader(strings.Repeat("x", MaxText+1)), MaxText); !errors.Is(err, ErrTooLarge) {
		t.Errorf("past the limit: %v", err)
	}
}

func TestAPipeIsRefusedWithoutWaiting(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Bytes(path, MaxText); err == nil {
		t.Error("a pipe was read")
	}
}
