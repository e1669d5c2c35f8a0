package caller

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"time"
)

const patience = 1500 * time.Millisecond

var (
	errMissing   = errors.New("there is no such function")
	errUnsettled = errors.New("the call did not return")
	errRefused   = errors.New("the last result is false")
)

type call struct {
	Module, Unexported string
	Steps              []struct {
		Get  string
		Call []any
	}
}

// invocation is one chain of look-ups and calls, with the values that JSON cannot carry filled in.
type invocation struct {
	call
	request  *http.Request
	response http.ResponseWriter
	// The function that the chain ends in or last called.
	function *Function
	results  []reflect.Value
	// What the last call was given to write to or to fill.
	outputs []reflect.Value
	// Where the chain has begun to listen.
	port int
}

// run gives the chain's value. A chain that listens goes on in the background.
func (self *invocation) run() (value reflect.Value, err error) {
	self.port, err = watched(func() (err error) { value, err = self.walk(); return err })
	// Only the program's start would have set a variable that is still nil.
	if err != nil && strings.Contains(err.Error(), "nil") && fillVariables() {
		return self.run()
	}
	return value, err
}

func (self *invocation) walk() (value reflect.Value, err error) {
	owner := ""
	if self.Unexported != "" {
		value = self.lookUp("", self.Unexported)
	}
	for index, step := range self.Steps {
		switch {
		case step.Get == "prototype":
			owner = self.Steps[index-1].Get
		case step.Get == "":
			value, err = self.invoke(value, step.Call)
		case self.results == nil:
			value = self.lookUp(owner, step.Get)
		default:
			value = self.method(value, step.Get)
		}
		if err != nil {
			return value, err
		}
	}
	return value, nil
}

// lookUp gives a method with a receiver that is made up.
func (self *invocation) lookUp(owner, name string) reflect.Value {
	self.function = find(func(each *Function) bool {
		return each.Owner == owner && each.Name == name && (isBeside(each.File, self.Module) || self.Module == "." && each.Public)
	})
	switch {
	case self.function == nil:
		return reflect.Value{}
	case owner == "":
		return reflect.ValueOf(self.function.Value)
	}
	return self.function.bound(self.receiverFor(self.function.receiver()))
}

// A fix may move a function to another file of its package.
func isBeside(file, other string) bool {
	return other != "." && file[:strings.LastIndex(file, "/")+1] == other[:strings.LastIndex(other, "/")+1]
}

func (self *invocation) method(owner reflect.Value, name string) reflect.Value {
	if !owner.IsValid() {
		return owner
	}
	for _, function := range methodsOf(owner.Type()) {
		if function.Name != name {
			continue
		}
		if self.function = function; function.receiver() != owner.Type() {
			pointer := reflect.New(owner.Type())
			pointer.Elem().Set(owner)
			owner = pointer
		}
		return function.bound(owner)
	}
	return reflect.Value{}
}

// invoke counts an error, and a `false` that follows another result, as the call's refusal.
func (self *invocation) invoke(function reflect.Value, given []any) (value reflect.Value, err error) {
	if function.Kind() != reflect.Func || len(given) != function.Type().NumIn() {
		return value, errMissing
	}
	self.outputs = nil
	arguments := make([]reflect.Value, len(given))
	for index, each := range given {
		if arguments[index], err = self.revive(each, function.Type().In(index)); err != nil {
			return value, err
		}
	}
	self.results = []reflect.Value{}
	for index, result := range apply(function, arguments) {
		if failure, ok := result.Interface().(error); ok {
			return value, failure
		}
		if index > 0 && index == function.Type().NumOut()-1 && result.Kind() == reflect.Bool && !result.Bool() {
			return value, errRefused
		}
		if result.Type() != errorType {
			self.results = append(self.results, result)
		}
	}
	if len(self.results) > 0 {
		value = self.results[0]
	}
	if value.Kind() == reflect.Interface {
		value = value.Elem()
	}
	return value, nil
}

// answer is the results, and what the call wrote to its arguments.
func (self *invocation) answer() any {
	values := []any{}
	for _, value := range append(self.results, self.outputs...) {
		if written, ok := value.Interface().(*bytes.Buffer); ok {
			values = append(values, written.String())
		} else {
			values = append(values, plain(value, 0))
		}
	}
	if len(values) == 1 {
		return values[0]
	}
	return values
}

// watched runs work until it returns, panics, exits, listens or takes too long.
func watched(work func() error) (port int, err error) {
	for len(listening) > 0 || len(exits) > 0 {
		select {
		case <-listening:
		case <-exits:
		}
	}
	ended := make(chan error, 1)
	go func() { ended <- recovering(work) }()
	select {
	case err = <-ended:
	case port = <-listening:
	case code := <-exits:
		err = code.outcome()
	case <-time.After(patience):
		err = errUnsettled
	}
	return port, err
}

func recovering(work func() error) (err error) {
	defer func() {
		switch reason := recover().(type) {
		case nil:
		case exit:
			err = reason.outcome()
		default:
			err = fmt.Errorf("panic: %v", reason)
		}
	}()
	return work()
}
