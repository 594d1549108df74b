// Package health is the form of a finding of `hmm /doctor`, which hmm and its
// stages each contribute to.
package health

// Verdict is how a check went.
type Verdict string

// The verdicts. Only Fail keeps a turn from working.
const (
	Pass Verdict = "PASS"
	Warn Verdict = "WARN"
	Fail Verdict = "FAIL"
)

// Finding is one row of the report.
type Finding struct {
	Check   string  `json:"check"`
	Verdict Verdict `json:"status"`
	Detail  string  `json:"detail"`
	Fix     string  `json:"fix,omitempty"`
}

// Check is the name of something that is examined.
type Check string

// Pass returns the finding that all is well.
func (c Check) Pass(detail string) Finding { return Finding{string(c), Pass, detail, ""} }

// Warn returns the finding that something is worth mending.
func (c Check) Warn(detail, fix string) Finding { return Finding{string(c), Warn, detail, fix} }

// Fail returns the finding that something must be mended.
func (c Check) Fail(detail, fix string) Finding { return Finding{string(c), Fail, detail, fix} }
