package chat

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"

	"hmm/pipeline/saved"
)

const maxImage = 20 << 20

// ReadImage returns a picture as a data URL.
func ReadImage(path string) (string, error) {
	data, err := saved.Bytes(path, maxImage)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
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
