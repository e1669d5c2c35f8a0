package caller

import (
	"bytes"
	"errors"
	"fixtrial/sensor"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"
	"time"
)

const asProgram = "FIXTRIAL_AS_PROGRAM"

var (
	listening = make(chan int, 16)
	exits     = make(chan exit, 16)
)

// exit is the code with which the program wanted to end.
type exit int

func (code exit) outcome() error {
	if code == 0 {
		return nil
	}
	return fmt.Errorf("exit %d", code)
}

// adaptProcess gives a package what it expects of the process around it, where it runs alone.
func adaptProcess() {
	standInForDatabases()
	sensor.Before(func(p sensor.Parameters) {
		// Nothing would recover from a panic in a goroutine that the program has started.
		if code := exit(*p[0].(*int)); bytes.Contains(debug.Stack(), []byte("fixtrial/caller.recovering")) {
			panic(code)
		} else {
			exits <- code
		}
		runtime.Goexit()
	}, "os.Exit")
	// Whatever port it asks for may be taken, by an earlier call or by another program.
	sensor.Watchers["net.ListenConfig.Listen"] = func(p sensor.Parameters) func() {
		if !strings.HasPrefix(*p[2].(*string), "tcp") {
			return nil
		}
		free := listen()
		port := portOf(free)
		_ = free.Close()
		*p[3].(*string) = fmt.Sprint("127.0.0.1:", port)
		return func() { listening <- port }
	}
	sensor.Watchers["os.Getenv"], sensor.Watchers["os.LookupEnv"] = askForSetting, askForSetting
}

func askForSetting(p sensor.Parameters) func() {
	name := *p[0].(*string)
	// Above the hook and the function of `os` is whoever reads it.
	if _, file, _, _ := runtime.Caller(4); find(func(each *Function) bool { return strings.HasSuffix(file, "/"+each.File) }) == nil {
		return nil
	}
	value, _ := sensor.Ask("env."+name, "setting")
	text, isGiven := value.(string)
	if !isGiven {
		return nil
	}
	*p[0].(*string) = "FIXTRIAL_GIVEN"
	_ = os.Setenv("FIXTRIAL_GIVEN", text)
	return nil
}

func listen() *net.TCPListener {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		panic(err)
	}
	return listener
}

func portOf(listener net.Listener) int { return listener.Addr().(*net.TCPAddr).Port }

// runAsProgram runs `main` in a process of its own, since a program's flags can be declared only once.
func runAsProgram(asked call) (string, error) {
	if find(func(each *Function) bool { return each.Name == "main" && isBeside(each.File, asked.Module) }) == nil {
		return "", errMissing
	}
	command := exec.Command(sensor.Itself)
	words, _ := asked.Steps[0].Call[0].([]any)
	for _, word := range words {
		command.Args = append(command.Args, textOf(word))
	}
	command.Env = append(os.Environ(), asProgram+"=1")
	timer := time.AfterFunc(patience, func() { _ = command.Process.Kill() })
	output, err := command.CombinedOutput()
	// A help text may come with any exit code.
	_, _ = os.Stderr.Write(output)
	if !timer.Stop() {
		return "", errUnsettled
	}
	if err != nil {
		return "", errors.New(string(output))
	}
	return string(output), nil
}
