// Package caller is a loopback server through which the oracle calls a module's functions and has its handlers served.
package caller

import (
	"reflect"
	"slices"
	"strings"
)

// Function is a function or a method of the project. Go cannot look one up by its name, so each is listed.
type Function struct {
	// From the module's folder.
	File string
	// A method's type, without the star.
	Owner      string
	Name       string
	Value      any
	Parameters []string
	// The words of its source, by which the search tells how near it is to a line.
	Words string
	// The pattern under which the project registers it as a handler.
	Route string
	// Whether other modules can call it.
	Public bool
}

var (
	functions []*Function
	// Pointers to the variables that the project declares without a value, by name.
	variables = map[string]any{}
	// For each interface of the project's, a struct whose methods ask the input what to answer.
	standInTypes = map[reflect.Type]reflect.Type{}
	// The fields that the code near the line names, and the keys that it looks up.
	fields, keys []string
)

func Register(listed ...*Function) { functions = append(functions, listed...) }

func RegisterVariable(name string, pointer any) { variables[name] = pointer }

func RegisterStandIn(wanted, standIn any) {
	standInTypes[reflect.TypeOf(wanted).Elem()] = reflect.TypeOf(standIn)
}

func RegisterNames(named, lookedUp string) {
	fields, keys = strings.Fields(named), strings.Fields(lookedUp)
}

func find(matches func(*Function) bool) *Function {
	if index := slices.IndexFunc(functions, matches); index >= 0 {
		return functions[index]
	}
	return nil
}

// receiver is nil for a function that is no method.
func (function *Function) receiver() reflect.Type {
	if function.Owner == "" {
		return nil
	}
	return reflect.TypeOf(function.Value).In(0)
}

// bound gives the method as a function of its parameters alone. Reflection does that only for exported ones.
func (function *Function) bound(receiver reflect.Value) reflect.Value {
	method := reflect.ValueOf(function.Value)
	return reflect.MakeFunc(function.signature(), func(arguments []reflect.Value) []reflect.Value {
		return apply(method, append([]reflect.Value{receiver}, arguments...))
	})
}

// signature is its type without the receiver.
func (function *Function) signature() reflect.Type {
	whole := reflect.TypeOf(function.Value)
	var in, out []reflect.Type
	for index := whole.NumIn() - len(function.Parameters); index < whole.NumIn(); index++ {
		in = append(in, whole.In(index))
	}
	for index := range whole.NumOut() {
		out = append(out, whole.Out(index))
	}
	return reflect.FuncOf(in, out, whole.IsVariadic())
}

// apply takes a list as the last argument of a variadic function.
func apply(function reflect.Value, arguments []reflect.Value) []reflect.Value {
	if function.Type().IsVariadic() {
		return function.CallSlice(arguments)
	}
	return function.Call(arguments)
}
