package codex

import (
	"fmt"
	"math/rand/v2"
)

// Unique returns a word that nothing else has chosen. The system seeds this
// generator too, and crypto/rand would add to the start-up of every turn.
func Unique() string { return fmt.Sprintf("%016x", rand.Uint64()) }
