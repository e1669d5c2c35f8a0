// Package caller is a loopback server through which the oracle calls the functions of one package.
// It is compiled into projects as they are, so it uses nothing newer than Go 1.16.
package caller

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"reflect"
	"strings"
)

// Function is a function or a method of the package, with its parameters' names.
type Function struct {
	Name       string
	Value      interface{}
	Parameters []string
	// Whether other modules can call it.
	Public bool
}

type call struct {
	Module string
	Steps  []struct {
		Get  string
		Call []json.RawMessage
	}
}

type object = map[string]interface{}

// Serve never returns. `folder` is the module's, where its programs expect to run.
func Serve(folder string, functions []Function) {
	if err := os.Chdir(folder); err != nil {
		panic(err)
	}
	panic(http.ListenAndServe("127.0.0.1:0", http.HandlerFunc(func(writer http.ResponseWriter, request *http.Request) {
		var asked call
		if json.NewDecoder(request.Body).Decode(&asked) != nil {
			http.NotFound(writer, request)
			return
		}
		result := object{"ending": "missing", "value": nil, "error": "", "writable": false, "callables": []object{}}
		if len(asked.Steps) == 0 {
			result["ending"], result["callables"] = "returned", describe(functions, asked.Module == ".")
		}
		for _, function := range functions {
			if len(asked.Steps) != 2 || function.Name != asked.Steps[0].Get || len(function.Parameters) != len(asked.Steps[1].Call) {
				continue
			}
			if values, err := invoke(reflect.ValueOf(function.Value), asked.Steps[1].Call); err != nil {
				result["ending"], result["error"] = "threw", err.Error()
			} else {
				result["ending"], result["value"] = "returned", values
			}
		}
		_ = json.NewEncoder(writer).Encode(result)
	})))
}

func describe(functions []Function, publicOnly bool) []object {
	callables := []object{}
	for _, function := range functions {
		if publicOnly && !function.Public {
			continue
		}
		parameters := []object{}
		for index, name := range function.Parameters {
			hint := strings.Replace(reflect.TypeOf(function.Value).In(index).String(), "[]uint8", "bytes", 1)
			parameters = append(parameters, object{"name": name, "hint": hint})
		}
		steps := []object{{"get": function.Name}}
		callables = append(callables, object{"steps": steps, "source": "", "isClass": false, "parameters": parameters})
	}
	return callables
}

// invoke counts a panic, an error and a last result of `false` as the call's refusal.
func invoke(function reflect.Value, given []json.RawMessage) (values []interface{}, err error) {
	defer func() {
		if reason := recover(); reason != nil {
			values, err = nil, fmt.Errorf("panic: %v", reason)
		}
	}()
	arguments := make([]reflect.Value, len(given))
	for index, raw := range given {
		if arguments[index], err = revive(raw, function.Type().In(index)); err != nil {
			return nil, err
		}
	}
	apply := function.Call
	if function.Type().IsVariadic() {
		apply = function.CallSlice
	}
	results := apply(arguments)
	for index, result := range results {
		if failure, ok := result.Interface().(error); ok {
			return nil, failure
		}
		if index > 0 && index == len(results)-1 && result.Kind() == reflect.Bool && !result.Bool() {
			return nil, errors.New("not ok")
		}
		values = append(values, plain(result, 0))
	}
	return values, nil
}
