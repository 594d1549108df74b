// Command packaging builds the release archives and their checksums. With the
// same source and version of Go, it gives the same bytes on any machine.
//
//	go run ./packaging [FOLDER [SYSTEM/ARCH...]]
package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"

	"hmm/pipeline/cli"
)

// shipped is what goes into an archive beside the executables.
var shipped = []string{"CHANGELOG.md", "LICENSE", "README.md", "completions", "docs", "examples", "install.sh", "man"}

func main() {
	folder, targets := "dist", []string{"darwin/amd64", "darwin/arm64", "linux/amd64", "linux/arm64"}
	if len(os.Args) > 1 {
		folder = os.Args[1]
	}
	if len(os.Args) > 2 {
		targets = os.Args[2:]
	}
	if err := release(folder, targets); err != nil {
		fmt.Fprintln(os.Stderr, "packaging:", err)
		os.Exit(1)
	}
}

func release(folder string, targets []string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, target := range targets {
		system, arch, _ := strings.Cut(target, "/")
		name := "hmm-" + cli.Version + "-" + system + "-" + arch
		data, err := archive(name, system, arch)
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, name+".tar.gz"), data, 0o644)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		sums = fmt.Appendf(sums, "%x  %s.tar.gz\n", sha256.Sum256(data), name)
	}
	fmt.Printf("%s", sums)
	return os.WriteFile(filepath.Join(folder, "SHA256SUMS"), sums, 0o644)
}

func archive(name, system, arch string) ([]byte, error) {
	built, err := os.MkdirTemp("", "hmm-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(built)
	build := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", built+"/bin/", "./cmd/...")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch, "GOAMD64=v1", "GOARM64=v8.0")
	if build.Stderr = os.Stderr; build.Run() != nil {
		return nil, errors.New("the build failed")
	}

	var b bytes.Buffer
	zipped := gzip.NewWriter(&b)
	w := tar.NewWriter(zipped)
	err = add(w, name, os.DirFS(built), "bin")
	for _, root := range shipped {
		err = errors.Join(err, add(w, name, os.DirFS("."), root))
	}
	err = errors.Join(err, w.Close(), zipped.Close())
	return b.Bytes(), err
}

// add writes the files under root in order of their names, with no owner, time or umask of this machine.
func add(w *tar.Writer, top string, files fs.FS, root string) error {
	return fs.WalkDir(files, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, infoErr := entry.Info()
		data, err := fs.ReadFile(files, name)
		if err := errors.Join(infoErr, err); err != nil {
			return err
		}
		header := tar.Header{Name: path.Join(top, name), Size: int64(len(data)), Mode: 0o644, ModTime: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)}
		if info.Mode()&0o100 != 0 {
			header.Mode = 0o755
		}
		if err := w.WriteHeader(&header); err != nil {
			return err
		}
		_, err = w.Write(data)
		return err
	})
}
