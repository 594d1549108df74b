package proc

import "slices"

// Living returns the process table without its zombies.
func Living() []Process {
	return slices.DeleteFunc(table(), func(p Process) bool { return p.Zombie })
}
