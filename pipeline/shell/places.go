package shell

import (
	"path"
	"slices"
	"strings"
)

const systemFolders = `/ /bin /boot /dev /etc /home /lib /lib32 /lib64 /opt /proc /root /sbin /srv /sys /usr /var
	/usr/bin /usr/lib /usr/lib64 /usr/local /usr/sbin /usr/share /var/lib
	/Applications /Library /System /Users /Volumes /private /private/etc /private/var`

// cutContents takes off the globs that mean all that is in a folder.
func cutContents(name string, glob bool) (folder string, contents bool) {
	for glob && strings.Contains(path.Base(name), "*") && only(path.Base(name), "*?.[!^]") {
		name, contents = path.Dir(name), true
	}
	return name, contents
}

func isSystem(name string, glob bool) bool {
	return slices.ContainsFunc(strings.Fields(systemFolders), func(folder string) bool {
		matches, _ := path.Match(name, folder)
		return name == folder || glob && matches
	})
}

func isVital(name string, glob bool) bool {
	return isSystem(name, glob) || path.Dir(name) == "/home" || path.Dir(name) == "/Users"
}

func isDisk(name string) bool {
	device, ok := strings.CutPrefix(name, "/dev/")
	if !ok || isSink(name) || strings.HasPrefix(device, "shm/") {
		return false
	}
	// LVM names a volume /dev/GROUP/NAME, so the folders that hold no disks are listed instead.
	if folder, _, nested := strings.Cut(device, "/"); nested {
		return !slices.Contains([]string{"tcp", "udp", "mqueue", "input", "snd", "net", "bus", "usb", "serial", "dri"}, folder)
	}
	return slices.ContainsFunc(strings.Fields("sd hd vd xvd nvme mmcblk md dm- disk rdisk ada da nbd rbd root"),
		func(prefix string) bool { return strings.HasPrefix(device, prefix) })
}

// isSink reports whether writing to a name overwrites nothing.
func isSink(name string) bool {
	return slices.Contains([]string{"/dev/null", "/dev/zero", "/dev/stdout", "/dev/stderr", "/dev/tty"}, name) ||
		strings.HasPrefix(name, "/dev/fd/") || strings.HasPrefix(name, "/dev/pts/")
}
