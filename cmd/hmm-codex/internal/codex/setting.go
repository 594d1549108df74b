package codex

import (
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Setting returns the -c flag that sets a key of Codex's config.
func Setting[T any](key string, value T) []string {
	var b strings.Builder
	if err := toml.NewEncoder(&b).SetTablesInline(true).Encode(struct{ V T }{value}); err != nil {
		panic(err) // only a type that TOML cannot hold fails, which is a bug
	}
	return []string{"-c", key + "=" + strings.TrimSpace(strings.TrimPrefix(b.String(), "V ="))}
}
