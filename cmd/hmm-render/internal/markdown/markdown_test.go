package markdown

import (
	"regexp"
	"strings"
	"testing"

	"hmm/pipeline/term"
)

var sgr = regexp.MustCompile("\x1b\\[[0-9;]+m")

func plain(text string, width int) string {
	return sgr.ReplaceAllString(strings.Join(Render(text, width), "\n"), "")
}

func TestLayout(t *testing.T) {
	for _, c := range []struct {
		name       string
		width      int
		text, want string
	}{
		{"marks go, line breaks stay", 0, "# Title\n*a* **b** ~~c~~ `d`\ne \\* &amp;", "Title\n\na b ~~c~~ d\ne * &"},
		{"prose wraps by cells", 12, "東京 東京 東京 one two three", "東京 東京\n東京 one two\nthree"},
		{"unspaced scripts wrap too", 12, "はいはいはいはいはい", "はいはいはい\nはいはい"},
		{"inline code and URLs stay whole", 12, "run `tar -czf a.tgz .` or https://example.com/a/b", "run\ntar -czf a.tgz .\nor\nhttps://example.com/a/b"},
		{"lists hang", 16, "9. nine nine nine nine\n10. ten\n    - [x] done", " 9. nine nine\n    nine nine\n10. ten\n    • [x] done"},
		{"quotes nest", 0, "> a\n>\n> > b", "│ a\n│\n│ │ b"},
		{"a link shows where it leads", 0, "[bank](http://evil.test) <http://a.test> [r]\n\n[r]: /x", "bank (http://evil.test) http://a.test r (/x)\n\n[r]: /x"},
		{"placeholders are not HTML", 0, "cp <src> <dst>\n\n<div>\nx\n</div>", "cp <src> <dst>\n\n<div>\nx\n</div>"},
		{"code is at column 0", 12, "> - ```\n>   a\tvery long line of code\n>     b\n>   ```", "│ • \na\tvery long line of code\n  b"},
		{"entities cannot smuggle controls", 0, "a&#27;[2J&#x202e;&#13;&#10;b", `a\x1b[2J\u202e b`},
		{"tables align", 0, "| a | n |\n|---|--:|\n| 東京 | 1 |\n| `x\\|y` | 100 |", "a       n\n────  ───\n東京    1\nx|y   100"},
		{"tables wrap", 20, "| k | text |\n|-|-|\n| 1 | one two three four five |", "k  text\n─  ─────────────────\n1  one two three\n   four five"},
		{"wide tables become records", 16, "| first | second | third |\n|-|-|-|\n| a | b | c |", "first: a\nsecond: b\nthird: c"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := plain(c.text, c.width); got != c.want {
				t.Errorf("got\n%s\nwant\n%s\nas %q", got, c.want, Render(c.text, c.width))
			}
		})
	}
}

func TestShellIsHighlighted(t *testing.T) {
	got := Render("```sh\nls 'a\nb' | wc $x # n\n```", 0)
	want := "\x1b[32mls\x1b[0m \x1b[33m'a\x1b[0m\n\x1b[33mb'\x1b[0m \x1b[35m|\x1b[0m \x1b[32mwc\x1b[0m \x1b[36m$x\x1b[0m \x1b[2m# n\x1b[0m"
	if strings.Join(got, "\n") != want {
		t.Errorf("got %q", got)
	}
}

func TestCodeIsTheBlocksAlone(t *testing.T) {
	for text, want := range map[string]string{
		"a `b`\n```sh\nc\n```\nd\n~~~\ne\n~~~": "c\ne\n",
		"````\n```\nf\n```\n````":              "```\nf\n```\n",
		"1. ```\n   g\r\n     h\n   ```":       "g\n  h\n",
		"only `inline`\n```\n```":              "",
	} {
		if got, found := Code(text); got != want || found != (want != "") {
			t.Errorf("Code(%q) = %q, %v", text, got, found)
		}
	}
}

func TestWhatIsTooIntricateIsPrintedAsWritten(t *testing.T) {
	for _, unit := range []string{"> ", "- ", "1. >", "[a](", strings.Repeat("*a* ", 11)} {
		text := strings.Repeat(unit, 100_000) + "x"
		if got := Render(text, 80); len(got) != 1 || got[0] != text {
			t.Errorf("a long run of %q was changed", unit)
		}
	}
}

func FuzzRender(f *testing.F) {
	f.Add("# a\n> - **b** [c](d)\n\n```sh\necho \"$(e)\" <<F\ng\nF\n```\n\n|h|i|\n|-|-|\n|&#27;|東|", uint8(20))
	f.Fuzz(func(t *testing.T, text string, width uint8) {
		for _, line := range Render(text, int(width)) {
			if bare := sgr.ReplaceAllString(line, ""); term.Safe(bare) != bare || strings.Contains(bare, "\n") {
				t.Fatalf("not a safe line: %q", line)
			}
			if styles := sgr.FindAllString(line, -1); len(styles) > 0 && styles[len(styles)-1] != "\x1b[0m" {
				t.Fatalf("a style runs past the line: %q", line)
			}
		}
		if code, _ := Code(text); term.Safe(code) != code {
			t.Fatalf("unsafe code: %q", code)
		}
	})
}
