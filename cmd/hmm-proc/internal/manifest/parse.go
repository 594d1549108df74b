package manifest

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"hmm/cmd/hmm-proc/internal/api"
)

type parser struct {
	reader
	m     *Manifest
	after map[string][]field // for the lines in errors about order
}

func parse(root, path, text string) (*Manifest, error) {
	p := parser{reader{path: path}, &Manifest{Path: path, Inherit: true, root: root}, map[string][]field{}}
	top, err := p.document(text)
	if err != nil {
		return nil, err
	}
	var hasVersion, hasProcesses bool
	p.mapping(top, func(key string, f field) {
		switch key {
		case "version":
			if hasVersion = true; p.text(f) != "1" {
				p.fail(f, "expected 1")
			}
		case "environment":
			p.environment(f)
		case "processes":
			hasProcesses = true
			p.mapping(f, p.process)
		}
	}, "version", "environment", "processes")
	if !hasVersion {
		p.fail(top, "`version: 1` is missing")
	}
	if !hasProcesses {
		p.fail(top, "`processes` is missing")
	}
	if p.checkOrder(); p.err != nil {
		return nil, p.err
	}
	return p.m, nil
}

func (p *parser) environment(f field) {
	p.mapping(f, func(key string, f field) {
		if key == "inherit" {
			p.m.Inherit = p.boolean(f)
			return
		}
		for i, item := range p.list(f) {
			if i == maxEnvFiles {
				p.fail(item, "more than %d files", maxEnvFiles)
				return
			}
			p.m.envFiles = append(p.m.envFiles, envFile{p.place(item), item.line})
		}
	}, "inherit", "files")
}

// place resolves a path against the manifest's folder.
func (p *parser) place(f field) string {
	path := filepath.Join(filepath.Dir(p.path), p.text(f))
	if filepath.IsAbs(f.Value) {
		p.fail(f, "expected a path relative to the manifest")
	} else if err := inside(p.m.root, path); err != nil {
		p.fail(f, "%.200q: %v", f.Value, err)
	}
	return path
}

func (p *parser) process(name string, f field) {
	if err := api.CheckName(name); err != nil {
		p.fail(field{line: f.line}, "%v", err)
	}
	if len(p.m.Specs) == maxProcesses {
		p.fail(f, "more than %d processes", maxProcesses)
	}
	spec := api.Spec{Definition: api.AdHoc(name, nil, filepath.Dir(p.path), false)}
	spec.Manifest = p.path
	p.mapping(f, func(key string, f field) {
		switch key {
		case "argv":
			spec.Argv = p.argv(f)
		case "cwd":
			spec.Cwd = p.place(f)
		case "env":
			spec.Env = p.variables(f)
		case "after":
			p.after[name] = p.list(f)
			for _, item := range p.after[name] {
				spec.After = append(spec.After, p.text(item))
			}
			slices.Sort(spec.After)
			spec.After = slices.Compact(spec.After)
		case "restart":
			if spec.Restart = api.Policy(p.text(f)); spec.Restart != api.Never && spec.Restart != api.OnFailure {
				p.fail(f, "expected never or on-failure")
			}
		case "stop_grace":
			spec.Grace = p.duration(f, 0)
		case "tty":
			spec.TTY = p.boolean(f)
		case "ready":
			spec.Ready = p.check(f)
		}
	}, "argv", "cwd", "env", "after", "ready", "restart", "stop_grace", "tty")
	if spec.Argv == nil {
		p.fail(f, "argv is missing")
	}
	p.m.Specs = append(p.m.Specs, spec)
}

func (p *parser) variables(env field) (all []api.Variable) {
	p.mapping(env, func(name string, f field) {
		switch {
		case !isVariable(name): // it may be a whole NAME=value, so it is not quoted
			p.fail(field{name: env.name, line: f.line}, "expected NAME: value, where %s", variableRule)
		case f.null():
			all = append(all, api.Variable{Name: name, Unset: true})
		default:
			all = append(all, api.Variable{Name: name, Value: p.text(f)})
		}
	})
	return all
}

func (p *parser) check(ready field) api.Check {
	c := api.Check{Timeout: api.DefaultTimeout}
	p.mapping(ready, func(key string, f field) {
		switch key {
		case "timeout":
			c.Timeout = p.duration(f, time.Millisecond)
		case "interval":
			c.Interval = p.duration(f, time.Millisecond)
		default:
			if c.Method != "" {
				p.fail(f, "a process has one check, and this one has %s", c.Method)
			}
			c.Method = api.Method(key)
			p.target(&c, f)
		}
	}, "match", "exec", "http", "tcp", "exit", "timeout", "interval")
	if c.Method == "" {
		p.fail(ready, "expected one of match, exec, http, tcp, exit")
	}
	if c.Interval != 0 && (c.Method == api.ByMatch || c.Method == api.ByExit) {
		p.fail(ready, "interval is only for exec, http and tcp")
	}
	c.Interval = cmp.Or(c.Interval, time.Second)
	return c
}

func (p *parser) target(c *api.Check, f field) {
	if c.Method == api.ByExec {
		c.Argv = p.argv(f)
		return
	}
	switch c.Target = p.text(f); c.Method {
	case api.ByMatch:
		if pattern, err := api.Pattern(c.Target); err != nil {
			p.fail(f, "%s", strings.TrimPrefix(err.Error(), "match: "))
		} else if pattern == nil {
			p.fail(f, "expected a regular expression")
		}
	case api.ByHTTP:
		u, err := url.Parse(c.Target)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || !isTarget(u.Hostname(), cmp.Or(u.Port(), "80")) {
			p.fail(f, "expected a URL at localhost or a literal address, such as http://127.0.0.1:3000/health")
		}
	case api.ByTCP:
		if host, port, err := net.SplitHostPort(c.Target); err != nil || !isTarget(host, port) {
			p.fail(f, "expected localhost or a literal address with a port, such as 127.0.0.1:5432")
		}
	default:
		if c.Target != "0" {
			p.fail(f, "expected 0")
		}
	}
}

func isTarget(host, port string) bool {
	_, hostErr := netip.ParseAddr(host)
	number, portErr := strconv.ParseUint(port, 10, 16)
	return (hostErr == nil || host == "localhost") && portErr == nil && number > 0
}

func (p *parser) checkOrder() {
	checks, done := map[string]api.Method{}, map[string]bool{}
	for _, spec := range p.m.Specs {
		checks[spec.Name] = spec.Ready.Method
	}
	var visit func(chain []string)
	visit = func(chain []string) {
		name := chain[len(chain)-1]
		for _, f := range p.after[name] {
			if p.err != nil || done[name] {
				return
			}
			if method, declared := checks[f.Value]; !declared {
				p.fail(f, "no process is named %.80q", f.Value)
			} else if method == "" {
				p.fail(f, "%s has no `ready`, so nothing can wait for it", f.Value)
			} else if done[f.Value] {
				continue
			} else if at := slices.Index(chain, f.Value); at >= 0 {
				p.fail(f, "a cycle: %s after %s", strings.Join(chain[at:], " after "), f.Value)
			}
			visit(append(chain, f.Value))
		}
		done[name] = true
	}
	for _, spec := range p.m.Specs {
		visit([]string{spec.Name})
	}
}
