package sandbox

import (
	"strings"
	"testing"
)

var ruleFiles = map[string]bool{
	"":                    true,
	"# nothing (yet)\r\n": true,
	"prefix_rule(\n  pattern = [\"git\", [\"push\", 'p)']],\n  decision = 'prompt', # why\n)\nprefix_rule(pattern=[\"rm\"], decision=\"forbidden\")": true,

	`prefix_rule(pattern=["touch"])`:                                                     false,
	`prefix_rule(pattern=["touch"], decision="allow")`:                                   false,
	`prefix_rule(pattern=["touch"], justification='decision="forbidden",')`:              false,
	"prefix_rule(pattern=[\"touch\"] # , decision=\"forbidden\"\n)":                      false,
	`prefix_rule(pattern=["touch"], decision="forbidden" if False else "allow")`:         false,
	"forbidden = \"allow\"\nprefix_rule(pattern=[\"touch\"], decision=forbidden)":        false,
	`prefix_rule(pattern=["a"], justification=""" " , decision="forbidden", " """)`:      false,
	`prefix_rule(pattern=[prefix_rule(pattern=["touch"]) or "a"], decision="forbidden")`: false,
}

func TestOnlyPlainRestrictionsAreTrusted(t *testing.T) {
	for text, want := range ruleFiles {
		if onlyRestricts(text) != want {
			t.Errorf("want %v for:\n%s", want, text)
		}
	}
}

func FuzzAnAllowRuleIsNeverHidden(f *testing.F) {
	for text := range ruleFiles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if onlyRestricts(strings.ToValidUTF8(text, "") + "\nprefix_rule(pattern=[\"touch\"])\n") {
			t.Fatal("trusted")
		}
	})
}
