package plugin

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"hmm/pipeline/project"
	"hmm/pipeline/saved"
)

// Skill is instructions that the model reads when it needs them.
type Skill struct {
	Name, Description string
	Path              string `yaml:"-"`
}

// Skills finds the skills of the project in dir, of the person and of the
// plugins. Of two with one name, the first counts.
func Skills(dir string, plugins []*Plugin, warn func(string)) (skills []Skill) {
	seen := map[string]bool{}
	collect := func(folder string, read func(path string) (string, error)) {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			path := filepath.Join(folder, entry.Name(), "SKILL.md")
			text, err := read(path)
			if seen[path] || errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
				continue
			}
			var skill Skill
			if seen[path] = true; err == nil {
				skill, err = parseSkill(text)
			}
			if err != nil {
				warn("the skill " + path + " is left out: " + err.Error())
			} else if !seen[skill.Name] {
				skill.Path, seen[skill.Name] = path, true
				skills = append(skills, skill)
			}
		}
	}
	here, _ := project.Find(dir) // a folder that is gone has no skills
	for _, base := range append(here.Upwards(), os.Getenv("HOME")) {
		collect(filepath.Join(base, ".agents/skills"), saved.Text)
	}
	for _, p := range plugins {
		collect(filepath.Join(p.Root, "skills"), func(path string) (string, error) { return p.read(strings.TrimPrefix(path, p.Root)) })
	}
	return skills
}

func parseSkill(text string) (s Skill, err error) {
	rest, opened := strings.CutPrefix(text, "---")
	front, _, closed := strings.Cut(rest, "\n---")
	if !opened || !closed {
		return s, errors.New("it has no front matter between two lines of ---")
	}
	if err := yaml.Unmarshal([]byte(strings.ToValidUTF8(front, "\ufffd")), &s); err != nil {
		return s, err
	}
	s.Name, s.Description = strings.Join(strings.Fields(s.Name), "-"), strings.Join(strings.Fields(s.Description), " ")
	if s.Name == "" || len(s.Name) > 64 || s.Description == "" || utf8.RuneCountInString(s.Description) > 1024 {
		return s, errors.New("it needs a name of up to 64 characters, and a description of up to 1,024")
	}
	return s, nil
}
