// Package plugin loads Agent Plugins and skills, and runs their hooks. Hooks and
// servers run outside the sandbox, so they come only from folders that the person named.
package plugin

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"hmm/pipeline/saved"
	"hmm/pipeline/state"
	"hmm/pipeline/writable"
)

const schemas = "https://agent-plugins.org/schemas/1.0.0/"

// Plugin is a folder that has been loaded.
type Plugin struct {
	Name       string
	Root, Data string
	Servers    []Server

	hooks map[Event][]hookGroup
}

// Load loads the plugins in a colon-separated list. One that is broken is an
// error, since a turn without its hooks might do what they are there to prevent.
func Load(list string, warn func(string)) (plugins []*Plugin, err error) {
	for _, dir := range filepath.SplitList(list) {
		if dir == "" {
			continue
		}
		if !filepath.IsAbs(dir) && !strings.HasPrefix(dir, "~/") {
			return nil, fmt.Errorf("plugin %s: give its full path, so that no working directory can supply it", dir)
		}
		p := &Plugin{Root: writable.Resolve(dir)}
		if slices.ContainsFunc(plugins, func(other *Plugin) bool { return other.Root == p.Root }) {
			continue
		}
		if err := p.load(func(message string) { warn("plugin " + dir + ": " + message) }); err != nil {
			return nil, fmt.Errorf("plugin %s: %w", dir, err)
		}
		plugins = append(plugins, p)
	}
	return plugins, nil
}

func (p *Plugin) load(warn func(string)) error {
	text, err := p.read("plugin.json")
	if err == nil {
		p.Name, err = parseManifest(text, warn)
	}
	if err != nil {
		return fmt.Errorf("plugin.json: %w", err)
	}
	if p.Data, err = state.Path("plugins", fmt.Sprintf("%s-%.4x", p.Name, sha256.Sum256([]byte(p.Root)))); err != nil {
		return err
	}
	p.Data = writable.Resolve(p.Data)

	if text, err = p.read("mcp.json"); err == nil {
		p.Servers, err = p.parseServers(text, warn)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		warn("mcp.json is left out: " + err.Error())
	}
	if text, err = p.read("hooks/hooks.json"); err == nil {
		p.hooks, err = parseHooks(text, warn)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("hooks/hooks.json: %w", err)
	}
	return nil
}

func (p *Plugin) read(name string) (string, error) {
	path, err := inside(p.Root, filepath.Join(p.Root, name))
	if err != nil {
		return "", err
	}
	return saved.Text(path)
}

func inside(root, path string) (string, error) {
	if resolved := writable.Resolve(path); writable.Within(resolved, root) {
		return resolved, nil
	}
	return "", fmt.Errorf("%s leads out of %s", path, root)
}

func parseManifest(text string, warn func(string)) (name string, err error) {
	var fields map[string]json.RawMessage
	var manifest struct {
		Schema                                              string `json:"$schema"`
		Name                                                string
		Version, Description, Homepage, Repository, License string
		Author                                              struct{ Name, Email, URL string }
		Keywords                                            []string
	}
	if err := json.Unmarshal([]byte(text), &fields); err != nil {
		return "", err
	}
	if err := json.Unmarshal([]byte(text), &manifest); err != nil {
		return "", err
	}
	known := strings.Fields("$schema name version description author homepage repository license keywords extensions")
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(known, field) {
			warn(fmt.Sprintf("plugin.json has an unknown field %q", field))
		}
	}
	switch name = manifest.Name; {
	case manifest.Schema != schemas+"plugin.schema.json":
		return "", errors.New(`"$schema" must be "` + schemas + `plugin.schema.json"`)
	case !regexp.MustCompile(`^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$`).MatchString(name) || len(name) > 64 ||
		strings.Contains(name, "--") || strings.Contains(name, ".."):
		return "", errors.New(`"name" must be up to 64 lowercase letters and digits, with single hyphens or periods between`)
	}
	return name, nil
}

// Environment makes the plugin's data folder, and returns the variables of its processes.
func (p *Plugin) Environment() []string {
	_ = state.MakeDir(p.Data) // a plugin that needs it will say that it is missing
	return []string{"PLUGIN_ROOT=" + p.Root, "PLUGIN_DATA=" + p.Data, "CLAUDE_PLUGIN_ROOT=" + p.Root, "CLAUDE_PLUGIN_DATA=" + p.Data}
}
