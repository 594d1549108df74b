package manual

import (
	"strings"
	"testing"
)

func TestALongPageIsCutToTheOptionsInUse(t *testing.T) {
	page := "NAME tar\n" + strings.Repeat("       Some words about archives.\n", 500) + `
       -c, --create
              Make one.

       -x, --extract
              Unpack one.

              Really.

       --strip-components=N
              Drop folders.
TAR 1.34`
	_, options := pageNames("tar", strings.Fields("tar xf a.tar --strip-components=1"))
	got := excerpt(page, options)
	for text, want := range map[string]bool{"NAME tar": true, "Unpack one.": true, "Really.": true, "Drop folders.": true, "TAR 1.34": true, "Make one.": false} {
		if strings.Contains(got, text) != want {
			t.Errorf("%q: want it kept = %t, in:\n%s", text, want, got)
		}
	}
}

func FuzzPages(f *testing.F) {
	f.Add("tar", "tar xf a.tar --strip-components=1", "  -x, --extract\n      Unpack one.\n")
	f.Add("/bin/git", "git commit -m ../x", "  -m <text>\n")
	f.Fuzz(func(t *testing.T, program, command, entry string) {
		names, options := pageNames(program, strings.Fields(command))
		for _, name := range names {
			if strings.HasPrefix(name, "-") || strings.Contains(name, "/") {
				t.Fatalf("man would take %q for an option or a file", name)
			}
		}
		if got := excerpt(strings.Repeat("words\n", wholePage/5)+entry+"\nVERSION", options); !strings.HasSuffix(got, "\nVERSION") {
			t.Fatalf("the version is lost: %q", got)
		}
	})
}
