package sensor

import (
	"database/sql/driver"
	"fixtrial/hook"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

const maxStderr = 2000

// Parameters are pointers to a function's receiver and parameters.
type Parameters = []any

// Watchers has, for a function of Go's own library, what runs before it. That may give what runs after it.
var Watchers = map[string]func(Parameters) func(){}

// Senses are those that the trial asks for.
var senses = strings.Split(os.Getenv("FIXTRIAL_SENSES"), ",")

func init() {
	for sense, watch := range map[string]func(){
		"files": watchFiles, "processes": watchProcesses, "sql": watchSQL, "network": watchNetwork, "crypto": watchCrypto,
		"randomness": watchRandomness, "configuration": watchConfiguration,
	} {
		if slices.Contains(senses, sense) {
			watch()
		}
	}
	if !recording {
		watchRequests()
	}
	hook.Watcher = func(name string, parameters Parameters) func() {
		if watcher := Watchers[name]; watcher != nil {
			return watcher(parameters)
		}
		return nil
	}
}

// Before has each of these functions' parameters seen, and perhaps changed, before it runs.
func Before(see func(Parameters), names ...string) {
	for _, name := range names {
		Watchers[name] = func(parameters Parameters) func() { see(parameters); return nil }
	}
}

func watchFiles() {
	Before(func(p Parameters) { noteFile("open", p[0], *p[1].(*int)&(os.O_WRONLY|os.O_RDWR) != 0) }, "os.OpenFile")
	Before(func(p Parameters) { noteFile("stat", p[0], false) }, "os.Stat", "os.Lstat")
	Before(func(p Parameters) { noteFile("readdir", p[0], false) }, "os.ReadDir")
	Before(func(p Parameters) { noteFile("mkdir", p[0], true) }, "os.Mkdir")
	Before(func(p Parameters) { noteFile("remove", p[0], true) }, "os.Remove", "os.RemoveAll")
	Before(func(p Parameters) { noteFile("symlink", p[1], true) }, "os.Symlink")
	Before(func(p Parameters) { noteFile("move", p[0], false); noteFile("move", p[1], true) }, "os.Rename", "os.Link")
}

// IsAtWork is set while the caller of modules uses files itself.
var IsAtWork bool

func noteFile(operation string, name any, writes bool) {
	if IsAtWork || !MayReport("file") {
		return
	}
	path := *name.(*string)
	if !filepath.IsAbs(path) {
		// os.Getwd would look at files itself.
		folder, _ := syscall.Getwd()
		path = filepath.Join(folder, path)
	}
	needed := filepath.Clean(path)
	if writes {
		needed = filepath.Dir(needed)
	}
	missing := Current().Detailed && syscall.Access(needed, 0) == syscall.ENOENT
	Report(Event{"type": "file", "operation": operation, "path": filepath.Clean(path), "writes": writes, "missing": missing})
}

func watchProcesses() {
	Watchers["exec.Cmd.Start"] = func(p Parameters) func() {
		command := *p[0].(**exec.Cmd)
		if command.Path == Itself {
			return nil
		}
		Report(Event{"type": "spawn", "argv": command.Args})
		return func() {
			if command.Process == nil {
				Report(Event{"type": "exit", "stderr": "", "failed": true, "started": false})
			}
		}
	}
	Watchers["exec.Cmd.Wait"] = func(p Parameters) func() {
		command := *p[0].(**exec.Cmd)
		return func() {
			var stderr []byte
			if kept, ok := command.Stderr.(interface{ Bytes() []byte }); ok {
				stderr = kept.Bytes()
			}
			if state := command.ProcessState; state != nil && command.Path != Itself {
				Report(Event{"type": "exit", "stderr": string(stderr[:min(len(stderr), maxStderr)]), "failed": !state.Success()})
			}
		}
	}
}

// Itself is the path by which the caller of modules runs a main function in a process of its own.
const Itself = "/proc/self/exe"

func watchSQL() {
	Before(func(parameters Parameters) {
		statement := Event{"type": "sql"}
		for _, parameter := range parameters {
			switch known := parameter.(type) {
			case *string:
				statement["text"] = *known
			case *[]driver.NamedValue:
				values := []string{}
				for _, bound := range *known {
					values = append(values, textsIn(bound.Value)...)
				}
				statement["values"] = values
			}
		}
		statement["driver"] = SQLDriver
		if MayReport("sql") {
			Report(statement)
		}
	}, "sql.ctxDriverPrepare", "sql.ctxDriverExec", "sql.ctxDriverQuery")
	Before(func(p Parameters) { SQLDriver = *p[0].(*string) }, "sql.Open")
}

// SQLDriver is the name under which the program last opened a database.
var SQLDriver string
