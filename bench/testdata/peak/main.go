// Command peak runs a program and prints its peak resident memory in kB. A
// child's figure starts from its parent's, so the parent must be this small.
package main

import (
	"os"
	"runtime"
	"strconv"
	"syscall"
)

func main() {
	child, err := os.StartProcess(os.Args[1], os.Args[1:], &os.ProcAttr{Files: []*os.File{os.Stdin, os.Stderr, os.Stderr}})
	if err != nil {
		panic(err)
	}
	state, err := child.Wait()
	if err != nil || !state.Success() {
		os.Exit(1)
	}
	peak := int(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		peak /= 1024
	}
	os.Stdout.WriteString(strconv.Itoa(peak))
}
