package manifest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"hmm/cmd/hmm-proc/internal/api"
)

type envFile struct {
	path string
	line int // in the manifest
}

// EnvFile is a dotenv file that has been read.
type EnvFile struct {
	Path      string
	Variables []api.Variable
}

// Environment reads the manifest's dotenv files, and gives each spec its EnvDigest.
func (m *Manifest) Environment() (files []EnvFile, err error) {
	var shared []api.Variable
	for _, file := range m.envFiles {
		text, err := readText(m.root, file.path)
		if err != nil {
			return nil, lineError(m.Path, file.line, "environment.files: %s: %v", file.path, err)
		}
		variables, err := parseDotenv(file.path, text)
		if err != nil {
			return nil, err
		}
		files, shared = append(files, EnvFile{file.path, variables}), append(shared, variables...)
	}
	base := digest(fmt.Sprint(m.Inherit), shared)
	for i := range m.Specs {
		m.Specs[i].EnvDigest = digest(base, m.Specs[i].Env)
	}
	return files, nil
}

// digest does not depend on the order of different names.
func digest(base string, variables []api.Variable) string {
	hash := sha256.New()
	byName := func(a, b api.Variable) int { return cmp.Compare(a.Name, b.Name) }
	for _, v := range slices.SortedStableFunc(slices.Values(variables), byName) {
		_, _ = fmt.Fprintf(hash, "%s=%t%s\x00", v.Name, v.Unset, v.Value)
	}
	return fmt.Sprintf("%x", sha256.Sum256(hash.Sum([]byte(base))))
}

const variableRule = "a name is letters, digits and underscores, and starts with no digit"

func isVariable(name string) bool {
	const first = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"
	return name != "" && strings.Contains(first, name[:1]) && strings.Trim(name, first+"0123456789") == ""
}

// parseDotenv reads lines of NAME=value. The dotenv libraries expand $NAME,
// and quote the line in their errors.
func parseDotenv(path, text string) (all []api.Variable, err error) {
	for rest := text; rest != ""; {
		fail := func(cause string) error {
			return lineError(path, 1+strings.Count(text[:len(text)-len(rest)], "\n"), "%s", cause)
		}
		line, next, _ := strings.Cut(rest, "\n")
		if trimmed := strings.TrimSpace(line); trimmed == "" || trimmed[0] == '#' {
			rest = next
			continue
		}
		left, _, found := strings.Cut(line, "=")
		name := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(left), "export "))
		if !found || !isVariable(name) {
			return nil, fail("expected NAME=value, where " + variableRule)
		}
		value, next, ok := dotenvValue(rest[len(left)+1:])
		if !ok {
			return nil, fail(name + ": the quote is not closed, or text follows it")
		}
		if strings.Contains(value, "\x00") {
			return nil, fail(name + ": a value cannot hold NUL")
		}
		all, rest = append(all, api.Variable{Name: name, Value: value}), next
	}
	return all, nil
}

// dotenvValue takes a value from the start of text. Only a quoted one can span lines.
func dotenvValue(text string) (value, rest string, ok bool) {
	quoted := strings.TrimLeft(text, " \t")
	if quoted == "" || quoted[0] != '"' && quoted[0] != '\'' {
		value, rest, _ = strings.Cut(text, "\n")
		value, _, _ = strings.Cut(value, " #")
		value, _, _ = strings.Cut(value, "\t#")
		return strings.TrimSpace(value), rest, true
	}
	var b strings.Builder
	for i := 1; i < len(quoted); i++ {
		if quoted[i] == quoted[0] {
			tail, rest, _ := strings.Cut(quoted[i+1:], "\n")
			tail = strings.TrimSpace(tail)
			return b.String(), rest, tail == "" || tail[0] == '#'
		}
		if quoted[0] == '"' && (strings.HasPrefix(quoted[i:], `\"`) || strings.HasPrefix(quoted[i:], `\\`)) {
			i++
		}
		b.WriteByte(quoted[i])
	}
	return "", "", false
}
