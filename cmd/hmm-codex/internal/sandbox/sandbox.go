// Package sandbox turns a turn's mode into Codex settings that hold, whatever
// the user's config, profile, rules or earlier turns say.
package sandbox

import (
	"strings"

	"github.com/pelletier/go-toml/v2"

	"hmm/cmd/hmm-codex/internal/codex"
	"hmm/pipeline/cli"
	"hmm/pipeline/turn"
	"hmm/pipeline/writable"
)

// profilesHoldRules is the first version seen to keep a command that a rule
// allows inside the sandbox, which it does under a profile that denies a path.
var profilesHoldRules = codex.Version{0, 177, 4}

const deniedPath = "/nonexistent/hmm"

// Access is what a profile grants for a path.
type Access string

// The kinds of access.
const (
	None  Access = "none"
	Read  Access = "read"
	Write Access = "write"
)

// Profile is one of Codex's permission profiles.
type Profile struct {
	Filesystem map[string]Access `toml:"filesystem" json:"filesystem"`
	Network    struct {
		Enabled bool `toml:"enabled" json:"enabled"`
	} `toml:"network" json:"network"`
}

// Workspace is Codex's table for workspace-write. All of it is always given,
// because what is left out comes from the config or sticks from an earlier turn.
type Workspace struct {
	Roots         []string `toml:"writable_roots" json:"writable_roots"`
	Network       bool     `toml:"network_access" json:"network_access"`
	ExcludeTmp    bool     `toml:"exclude_slash_tmp" json:"exclude_slash_tmp"`
	ExcludeTmpdir bool     `toml:"exclude_tmpdir_env_var" json:"exclude_tmpdir_env_var"`
}

// Plan is how one turn is confined.
type Plan struct {
	Mode      turn.Mode
	Workspace Workspace
	// Profile replaces Codex's plain sandbox modes where those would not hold.
	// It is the exception, since it binds later resumes of the thread to name a sandbox.
	Profile     *Profile
	ProfileName string
	// DropRules says that the user's rules could let a command out, and must be ignored.
	DropRules bool
	// NoRules says that none were found, so ignoring them costs nothing and
	// covers a place where a later Codex might keep them.
	NoRules bool
	// Config is the user's -c settings, less those that went into Workspace.
	Config  []string
	Warning string

	writable []string
}

// New plans a turn in dir. It calls version only if the answer matters.
func New(o *turn.Options, dir string, version func() codex.Version) (*Plan, error) {
	p := &Plan{Mode: o.LocalMode(), Workspace: Workspace{Roots: []string{}}}
	if err := p.takeConfig(o); err != nil {
		return nil, err
	}
	if p.Mode == turn.Danger {
		return p, nil
	}

	profile := &Profile{Filesystem: map[string]Access{":root": Read}}
	if p.Mode == turn.Write {
		w := p.Workspace
		profile.Network.Enabled, p.writable = w.Network, writable.Roots(dir, w.Roots, !w.ExcludeTmp, !w.ExcludeTmpdir)
		if exposed := profile.open(p.writable); exposed {
			p.Profile = profile
		}
	}
	switch rules := findRules(dir); {
	case !rules.exist:
		p.NoRules = true
	case o.Codex.IgnoreRules || !rules.mayAllow:
	case version().AtLeast(profilesHoldRules):
		profile.Filesystem[deniedPath] = None
		p.Profile = profile
	default:
		p.DropRules = true
		if rules.mayForbid {
			p.Warning = "this Codex runs what your rules allow outside the sandbox, so they are all ignored, " +
				"the forbidden ones too; to keep those, run `" + codex.Install + "`"
		}
	}
	// A table of the same name in the user's config would merge into ours.
	p.ProfileName = "hmm-" + codex.Unique()
	return p, nil
}

func (p *Plan) takeConfig(o *turn.Options) error {
	for _, setting := range o.Codex.Config {
		if !strings.HasPrefix(strings.TrimLeft(setting, " \t\"'"), turn.WorkspaceTable) {
			p.Config = append(p.Config, setting)
			continue
		}
		document := struct {
			Workspace *Workspace `toml:"sandbox_workspace_write"`
		}{&p.Workspace}
		if err := toml.NewDecoder(strings.NewReader(setting)).DisallowUnknownFields().Decode(&document); err != nil {
			return cli.Usagef("--config %s: expected writable_roots=[\"DIR\"], or true or false for "+
				"network_access, exclude_slash_tmp or exclude_tmpdir_env_var", setting)
		}
	}
	p.Workspace.Roots = append(p.Workspace.Roots, o.AddDirs...)
	for i, root := range p.Workspace.Roots {
		p.Workspace.Roots[i] = writable.Resolve(root)
	}
	return nil
}

// open makes roots writable, except for hmm's own folders. It reports whether
// those are exposed, which the plain workspace-write mode could not prevent.
func (p *Profile) open(roots []string) (exposed bool) {
	paths, exposed := writable.Open(roots)
	for path, open := range paths {
		if p.Filesystem[path] = Read; open {
			p.Filesystem[path] = Write
		}
	}
	return exposed
}
