// Package ops is each operation as the command line and MCP both offer it: from
// arguments to a plan, which can be shown to a person, and then to its reply.
package ops

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hmm/cmd/hmm-proc/internal/api"
	"hmm/cmd/hmm-proc/internal/daemon"
	"hmm/cmd/hmm-proc/internal/manifest"
	"hmm/pipeline/cli"
	"hmm/pipeline/project"
)

// Plan is an operation that is ready to run. All that it would launch was read
// when it was made, so a later edit of the manifest does not change it.
type Plan struct {
	api.Request
	// Manifest and EnvFiles are where a launch's definitions and environment came from.
	Manifest *manifest.Manifest
	EnvFiles []manifest.EnvFile

	project      project.Project
	manifestPath string
}

// Prepare makes a plan. It changes nothing.
func Prepare(ctx context.Context, op api.Op, a Args) (*Plan, error) {
	r, err := a.request(op)
	if err != nil {
		return nil, err
	}
	p := &Plan{Request: r}
	if err := p.locate(a); err != nil {
		return nil, err
	}
	if op.Launches() {
		err = p.prepareLaunch(ctx, a)
	} else if a.Manifest != "" {
		err = p.load()
	}
	return p, err
}

// Do prepares an operation and runs it.
func Do(ctx context.Context, op api.Op, a Args) (api.Reply, error) {
	p, err := Prepare(ctx, op, a)
	if err != nil {
		return api.Reply{}, err
	}
	return p.Run(ctx)
}

func (p *Plan) locate(a Args) (err error) {
	if a.Scope == Global && (a.ProjectRoot != "" || a.Manifest != "" || p.Op == api.Up) {
		return api.BadRequest.Errorf("the global scope has no project and no manifest")
	}
	if a.Scope == Global || p.Op == api.Shutdown {
		return nil
	}
	dir := cmp.Or(a.ProjectRoot, ".")
	if p.project, err = project.Find(dir); err != nil {
		return api.BadRequest.Errorf("cannot use the folder %s: %v", dir, cli.Reason(err))
	}
	p.Root, p.manifestPath = p.project.Root, a.Manifest
	if a.Manifest == "" {
		p.manifestPath = p.project.Manifest()
		return nil
	}
	if !filepath.IsAbs(a.Manifest) {
		p.manifestPath = filepath.Join(p.project.Dir, a.Manifest)
	}
	// The same folder by another name would look like a changed cwd.
	if parent, err := filepath.EvalSymlinks(filepath.Dir(p.manifestPath)); err == nil {
		p.manifestPath = filepath.Join(parent, filepath.Base(p.manifestPath))
	}
	return nil
}

// load reads the manifest, if there is one.
func (p *Plan) load() (err error) {
	if p.Manifest == nil && p.manifestPath != "" {
		p.Manifest, err = manifest.Load(p.Root, p.manifestPath)
	}
	return err
}

func (p *Plan) prepareLaunch(ctx context.Context, a Args) error {
	if err := p.load(); err != nil {
		return err
	}
	if p.Op == api.Up {
		if err := p.widen(); err != nil {
			return err
		}
	}
	declared := slices.ContainsFunc(p.Names, func(name string) bool { return p.Manifest.Find(name) != nil })
	if err := p.prepareEnvironment(declared); err != nil {
		return err
	}
	for _, name := range p.Names {
		spec, err := p.spec(ctx, name, a)
		if err == nil && declared && spec.Again {
			err = api.BadRequest.Errorf("%s is not in the manifest, and has another environment; %s it on its own", name, p.Op)
		}
		if err = cmp.Or(err, spec.Check()); err != nil {
			return err
		}
		p.Specs = append(p.Specs, spec)
	}
	return nil
}

// widen gives up all that it is to start: the whole manifest, or the names and their prerequisites.
func (p *Plan) widen() error {
	if p.Manifest == nil {
		return api.NoManifest.Errorf("no hum.yaml in %s; write one, or start a process with `hmm-proc run NAME -- COMMAND`", p.Root)
	}
	for _, name := range p.Names {
		if p.Manifest.Find(name) == nil {
			return api.NotFound.Errorf("%s declares no process named %s", p.Manifest.Path, name)
		}
	}
	if p.Names == nil {
		for _, spec := range p.Manifest.Specs {
			p.Names = append(p.Names, spec.Name)
		}
	}
	p.Names = p.Manifest.WithPrerequisites(p.Names)
	return nil
}

func (p *Plan) prepareEnvironment(declared bool) (err error) {
	env := os.Environ()
	if declared {
		if p.EnvFiles, err = p.Manifest.Environment(); !p.Manifest.Inherit {
			env = nil
		}
	}
	for _, file := range p.EnvFiles {
		for _, v := range file.Variables {
			env = append(env, v.Name+"="+v.Value)
		}
	}
	p.Env = []byte(strings.Join(env, "\x00"))
	return err
}

// spec defines a name: by the command line, by the manifest, or as it last ran.
func (p *Plan) spec(ctx context.Context, name string, a Args) (api.Spec, error) {
	declared := p.Manifest.Find(name)
	switch {
	case declared != nil && (a.Argv != nil || a.TTY):
		return api.Spec{}, api.BadRequest.Errorf("%s already defines %s; use `start %[2]s`, or another name", p.Manifest.Path, name)
	case declared != nil:
		return *declared, nil
	case a.Argv != nil:
		cwd := p.project.Dir
		var err error
		if cwd == "" {
			cwd, err = os.Getwd()
		}
		return api.Spec{Definition: api.AdHoc(name, a.Argv, cwd, a.TTY)}, err
	}
	last, err := p.Current(ctx, name)
	if err == nil && last.Manifest != "" {
		err = api.NotFound.Errorf("%s came from %s, and the manifest in use does not declare it; select that file, or `remove` it", name, last.Manifest)
	}
	return api.Spec{Definition: api.AdHoc(name, last.Argv, last.Cwd, last.TTY), Again: true}, err
}

// Current returns a process of the plan's scope as it is now.
func (p *Plan) Current(ctx context.Context, name string) (api.Process, error) {
	reply, err := daemon.Call(ctx, api.Request{Op: api.List, Root: p.Root, Names: []string{name}})
	if err != nil || len(reply.Processes) == 0 {
		return api.Process{}, cmp.Or(err, api.Unknown(p.Root, name))
	}
	return reply.Processes[0], nil
}
