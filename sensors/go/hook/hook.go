// Package hook is all that Go's own library is made to import. Any change to it recompiles that library.
package hook

// Watcher gets a function's name and pointers to its receiver and parameters, and gives what to run as it returns.
var Watcher func(name string, parameters []any) func()

func nothing() {}

// Enter does nothing in a program that has no sensor.
func Enter(name string, parameters ...any) func() {
	if Watcher != nil {
		if leave := Watcher(name, parameters); leave != nil {
			return leave
		}
	}
	return nothing
}
