package chat

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hmm/pipeline/cli"
)

const (
	maxImage = 20 << 20
	maxText  = 1 << 20
)

// ReadText reads a file that a person saved, with or without a byte order mark and CRLF.
func ReadText(path string) (string, error) {
	data, err := readFile(path, maxText)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n"), err
}

// ReadImage returns a picture as a data URL.
func ReadImage(path string) (string, error) {
	data, err := readFile(path, maxImage)
	if err != nil {
		return "", err
	}
	if kind := http.DetectContentType(data); slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind) {
		return DataURL(kind, data), nil
	}
	return "", fmt.Errorf("%s: not a PNG, JPEG, GIF or WebP image", path)
}

// DataURL encodes a picture.
func DataURL(mediaType string, data []byte) string {
	return "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(data)
}

// readFile reads a regular file of at most limit bytes. A pipe or a device could block for ever.
func readFile(path string, limit int64) (data []byte, err error) {
	switch info, statErr := os.Stat(path); {
	case statErr != nil:
		err = statErr
	case !info.Mode().IsRegular():
		err = errors.New("not a regular file")
	case info.Size() > limit:
		err = fmt.Errorf("over the limit of %d MiB", limit>>20)
	default:
		data, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, cli.Reason(err))
	}
	return data, nil
}
