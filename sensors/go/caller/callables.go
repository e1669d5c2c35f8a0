package caller

import (
	"cmp"
	"go/token"
	"net/http"
	"reflect"
)

// callablesIn lists the functions of one file, or with `.` those that other modules can call.
func callablesIn(module string) []object {
	found := []object{}
	for _, function := range functions {
		if function.File != module && (module != "." || !function.Public || function.Owner != "") {
			continue
		}
		callable := describe(function, get(function.Name))
		switch {
		case function.Owner != "":
			callable["steps"] = get(function.Owner, "prototype", function.Name)
		case !token.IsExported(function.Name):
			callable["steps"], callable["unexported"] = get(), function.Name
		}
		if function.Name == "main" {
			callable["serves"] = "application"
		}
		found = append(found, callable)
	}
	return found
}

// callablesOf lists what can be done with a call's result. Only the project itself has its unexported methods.
func callablesOf(result reflect.Value, isInside bool) []object {
	found := []object{}
	if !result.IsValid() {
		return found
	}
	if result.Kind() == reflect.Func || handlerOf(result, "") != nil {
		itself := object{"steps": get(), "source": "", "isClass": false, "serves": "application"}
		if result.Kind() == reflect.Func {
			itself = describe(&Function{Value: result.Interface(), Parameters: make([]string, result.Type().NumIn())}, get())
		}
		found = append(found, itself)
	}
	for _, function := range methodsOf(result.Type()) {
		if isInside || token.IsExported(function.Name) {
			found = append(found, describe(function, get(function.Name)))
		}
	}
	return found
}

// What the caller of a library does with a client that it has made.
var clientGet = &Function{Owner: "Client", Name: "Get", Value: (*http.Client).Get, Parameters: []string{"url"}}

func methodsOf(owner reflect.Type) (methods []*Function) {
	for _, function := range append(functions[:len(functions):len(functions)], clientGet) {
		if receiver := function.receiver(); receiver == owner || receiver == reflect.PointerTo(owner) {
			methods = append(methods, function)
		}
	}
	return methods
}

func describe(function *Function, steps []object) object {
	signature := function.signature()
	parameters := []object{}
	for index := range function.Parameters {
		parameters = append(parameters, object{"name": function.parameter(index), "hint": hintFor(signature.In(index))})
	}
	callable := object{"steps": steps, "source": function.Words, "isClass": false, "parameters": parameters}
	if isHandlerType(signature) {
		callable["serves"] = "handler"
	}
	return callable
}

func (function *Function) parameter(index int) string {
	return cmp.Or(function.Parameters[index], "argument"+string(rune('0'+index)))
}

func hintFor(wanted reflect.Type) string {
	switch kind := wanted.Kind(); {
	case wanted == requestType:
		return "request"
	case wanted == responseType:
		return "response"
	case kind == reflect.String || wanted == urlType || wanted == reflect.TypeFor[any]():
		return "text"
	case kind == reflect.Bool:
		return "flag"
	case kind <= reflect.Float64:
		return "number"
	case holdsBytes(wanted):
		return "bytes"
	case kind == reflect.Slice && wanted.Elem().Kind() == reflect.String:
		return "list"
	}
	return "object"
}

func get(names ...string) []object {
	steps := []object{}
	for _, name := range names {
		steps = append(steps, object{"get": name})
	}
	return steps
}
