package group

import (
	"os"
	"strconv"
)

func environment(pid int) []byte {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return data
}
