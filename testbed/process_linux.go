package testbed

import (
	"os/exec"
	"syscall"
)

// dieWithParent has the kernel stop a server when a panic or a timeout ends the tests before Close.
func dieWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
