// Command summary reads `go test -json`. It prints the output of the tests that
// fail or are skipped, and then counts them all.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

type report struct{ Action, Package, Test, Output string }

func main() {
	outputs, counts := map[report]string{}, map[string]int{}
	broken := false
	for reports := json.NewDecoder(os.Stdin); ; {
		var r report
		if reports.Decode(&r) != nil {
			break
		}
		switch test := (report{Package: r.Package, Test: r.Test}); r.Action {
		case "build-output":
			fmt.Print(r.Output)
		case "output":
			if !strings.HasPrefix(r.Output, "=== ") && r.Output != "PASS\n" && !strings.Contains(r.Output, "no tests to run") {
				outputs[test] += r.Output
			}
		case "pass", "fail", "skip":
			if r.Test != "" {
				counts[r.Action]++
			}
			if r.Action == "fail" || (r.Action == "skip") == (r.Test != "") {
				fmt.Print(outputs[test])
			}
			broken = broken || r.Action == "fail"
			delete(outputs, test)
		}
	}
	for _, unfinished := range outputs {
		fmt.Print(unfinished)
		broken = true
	}
	fmt.Printf("%d passed, %d failed, %d skipped\n", counts["pass"], counts["fail"], counts["skip"])
	if broken || counts["pass"] == 0 || counts["skip"] > 0 && os.Getenv("CI") == "true" {
		os.Exit(1)
	}
}
