package config

import (
	"cmp"
	"net/url"
	"strings"

	"hmm/pipeline/cli"
)

// Value is a setting in force.
type Value struct {
	Key    string `json:"key"`
	Value  string `json:"value"`
	Source string `json:"source"`
}

// Values returns every setting and where it came from, with secrets masked.
func Values(app *cli.App) (values []Value) {
	const mask = "********"
	for _, s := range app.Settings() {
		value := strings.Join(s.Current(), ", ")
		if address, err := url.Parse(value); err == nil && address.Host != "" && (address.User != nil || address.RawQuery != "") {
			value = address.Scheme + "://" + mask + "@" + address.Host + address.Path
		}
		if s.Secret() && value != "" {
			value = mask
		}
		values = append(values, Value{s.Key(), value, cmp.Or(s.Source, "default")})
	}
	return values
}
