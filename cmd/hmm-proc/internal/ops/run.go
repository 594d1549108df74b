package ops

import (
	"cmp"
	"context"
	"slices"

	"hmm/cmd/hmm-proc/internal/api"
	"hmm/cmd/hmm-proc/internal/daemon"
)

// Run carries the plan out.
func (p *Plan) Run(ctx context.Context) (api.Reply, error) {
	switch {
	case p.Op == api.Stop || p.Op == api.Remove:
		return p.stop(ctx)
	case (p.Op == api.Status || p.Op == api.List) && p.Port == 0:
		return p.list(ctx, p.Request)
	}
	return daemon.Call(ctx, p.Request)
}

// list adds what the manifest declares to what the daemon knows. A manifest that
// is being edited must not hide what is running, so then its error is a warning.
func (p *Plan) list(ctx context.Context, r api.Request) (api.Reply, error) {
	loaded := make(chan error, 1)
	go func() { loaded <- p.load() }()
	reply, err := daemon.Call(ctx, r)
	bad := <-loaded
	if err != nil || bad != nil && len(reply.Processes) == 0 {
		return reply, cmp.Or(err, bad)
	}
	if bad != nil {
		reply.Warning = bad.Error()
	}
	known := map[string]bool{}
	for _, process := range reply.Processes {
		known[process.Name] = known[process.Name] || process.Root == p.Root
	}
	if p.Manifest != nil {
		for _, spec := range p.Manifest.Specs {
			if !known[spec.Name] && (r.Names == nil || slices.Contains(r.Names, spec.Name)) {
				known[spec.Name], reply.Processes = true, append(reply.Processes, api.Describe(p.Root, spec.Definition))
			}
		}
	}
	for _, name := range r.Names {
		if !known[name] {
			return api.Reply{}, cmp.Or(bad, api.Unknown(p.Root, name))
		}
	}
	slices.SortFunc(reply.Processes, func(a, b api.Process) int { return cmp.Or(cmp.Compare(a.Root, b.Root), cmp.Compare(a.Name, b.Name)) })
	return reply, nil
}

// stop looks first, so that a misspelt name stops nothing, and one that is only declared is no error.
func (p *Plan) stop(ctx context.Context) (api.Reply, error) {
	before, err := p.list(ctx, api.Request{Op: api.List, Root: p.Root, Names: p.Names})
	if err != nil {
		return before, err
	}
	reply, err := daemon.Call(ctx, p.Request)
	for _, process := range before.Processes {
		if process.State == api.NotStarted {
			reply.Results = append(reply.Results, api.Result{Name: process.Name, Outcome: api.WasNotRunning})
		}
	}
	return reply, err
}
