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
