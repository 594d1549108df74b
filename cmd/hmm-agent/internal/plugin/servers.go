package plugin

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// Server is an entry of mcp.json, with its paths and placeholders resolved.
type Server struct {
	Name string `json:"-"`
	Type string

	Command string
	Args    []string
	Env     map[string]string
	Cwd     string

	URL     string
	Headers map[string]string
}

func decodeStrictly[T any](text string, target *T) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(target)
}

func (p *Plugin) parseServers(text string, warn func(string)) (servers []Server, err error) {
	var file struct {
		Schema  string                     `json:"$schema"`
		Servers map[string]json.RawMessage `json:"mcpServers"`
	}
	if err := decodeStrictly(text, &file); err != nil {
		return nil, err
	}
	if file.Schema != schemas+"mcp.schema.json" {
		return nil, errors.New(`"$schema" must be "` + schemas + `mcp.schema.json"`)
	}
	for _, name := range slices.Sorted(maps.Keys(file.Servers)) {
		s := Server{Name: name}
		switch err = decodeStrictly(string(file.Servers[name]), &s); {
		case err != nil:
		case s.Type == "stdio" && s.URL == "" && s.Headers == nil:
			err = p.resolve(&s)
		case s.Type == "streamable-http" && s.Command+s.Cwd == "" && s.Args == nil && s.Env == nil:
			err = checkURL(s.URL)
		default:
			err = errors.New(`expected the type "stdio" with a command, or "streamable-http" with a url`)
		}
		if err != nil {
			warn(fmt.Sprintf("server %s is left out: %v", name, err))
		} else {
			servers = append(servers, s)
		}
	}
	return servers, nil
}

func (p *Plugin) resolve(s *Server) (err error) {
	switch {
	case strings.HasPrefix(s.Command, "./"):
		if s.Command, err = inside(p.Root, filepath.Join(p.Root, s.Command)); err != nil {
			return err
		}
	case s.Command == "" || strings.Contains(s.Command, "/"):
		return errors.New("its command must be a bare name, or start with ./")
	}
	expand := strings.NewReplacer("${PLUGIN_ROOT}", p.Root, "${PLUGIN_DATA}", p.Data).Replace
	for i, arg := range s.Args {
		s.Args[i] = expand(arg)
	}
	for name, value := range s.Env {
		if name == "PLUGIN_ROOT" || name == "PLUGIN_DATA" {
			return errors.New("its env may not set " + name)
		}
		s.Env[name] = expand(value)
	}
	first, rest, _ := strings.Cut(cmp.Or(s.Cwd, "./"), "/")
	base := map[string]string{".": p.Root, "${PLUGIN_ROOT}": p.Root, "${PLUGIN_DATA}": p.Data}[first]
	if base == "" {
		return errors.New("its cwd must start with ./, ${PLUGIN_ROOT} or ${PLUGIN_DATA}")
	}
	s.Cwd, err = inside(base, filepath.Join(base, expand(rest)))
	return err
}

func checkURL(address string) error {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.User != nil || u.Fragment != "" {
		return errors.New("its url must be absolute, with no user or fragment")
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	if u.Scheme == "https" || u.Scheme == "http" && (u.Hostname() == "localhost" || ip.IsLoopback()) {
		return nil
	}
	return errors.New("its url must be https, unless it is on this machine")
}
