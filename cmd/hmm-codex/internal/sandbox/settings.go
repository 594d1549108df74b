package sandbox

import (
	"path/filepath"
	"slices"

	"hmm/cmd/hmm-codex/internal/codex"
	"hmm/pipeline/rollout"
	"hmm/pipeline/turn"
	"hmm/pipeline/writable"
)

// Config is the part of Codex's config that a plan sets.
type Config struct {
	Workspace *Workspace          `json:"sandbox_workspace_write,omitempty"`
	Default   string              `json:"default_permissions,omitempty"`
	Profiles  map[string]*Profile `json:"permissions,omitempty"`
}

// Settings returns Codex's sandbox mode and config for the plan. With a
// profile the mode is empty, since it would override that.
func (p *Plan) Settings() (mode string, config *Config) {
	switch {
	case p.Mode == turn.Danger:
		return "danger-full-access", nil
	case p.Profile != nil:
		return "", &Config{Default: p.ProfileName, Profiles: map[string]*Profile{p.ProfileName: p.Profile}}
	case p.Mode == turn.Write:
		return "workspace-write", &Config{Workspace: &p.Workspace}
	default:
		return "read-only", nil
	}
}

// Args returns the settings as flags of `codex exec`. They go after the user's own.
func (p *Plan) Args() []string {
	if p.Mode == turn.Danger {
		return []string{"--dangerously-bypass-approvals-and-sandbox"}
	}
	mode, config := p.Settings()
	args := []string{"--sandbox", mode}
	if mode == "" {
		args = slices.Concat(codex.Setting("default_permissions", config.Default), codex.Setting("permissions."+config.Default, p.Profile))
	} else if config != nil {
		args = append(args, codex.Setting(turn.WorkspaceTable, config.Workspace)...)
	}
	// Otherwise an automatic reviewer in the config could approve a way out.
	return append(args, "-c", `approval_policy="never"`)
}

// Matches reports whether the sandbox that an app-server describes grants no more than the plan.
func (p *Plan) Matches(kind string, roots []string, network bool) bool {
	switch p.Mode {
	case turn.Danger:
		return kind == "dangerFullAccess"
	case turn.ReadOnly:
		return kind == "readOnly" && !network
	}
	// Codex 0.130 adds its own memories to every workspace.
	granted := append([]string{writable.Resolve(filepath.Join(rollout.Home(), "memories"))}, p.writable...)
	return kind == "workspaceWrite" && network == p.Workspace.Network && !slices.ContainsFunc(roots, func(root string) bool {
		return !writable.Within(writable.Resolve(root), granted...)
	})
}
