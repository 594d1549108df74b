package term

import "golang.org/x/sys/unix"

const getModes, setModes, setModesAndFlush = unix.TCGETS, unix.TCSETS, unix.TCSETSF
