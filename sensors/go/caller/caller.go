package caller

import (
	"encoding/json"
	"errors"
	"fixtrial/sensor"
	"net/http"
	"os"
	"reflect"
)

type object = map[string]any

// Serve never returns. It runs in the last `init` of a main package, so that the project's own `main` does not.
func Serve() {
	if os.Getenv(asProgram) != "" {
		standInForDatabases()
		return
	}
	adaptProcess()
	panic(http.Serve(listen(), http.HandlerFunc(func(writer http.ResponseWriter, request *http.Request) {
		var asked call
		if json.NewDecoder(request.Body).Decode(&asked) != nil {
			http.NotFound(writer, request)
			return
		}
		_ = json.NewEncoder(writer).Encode(answer(asked, request.Header.Get("X-Fixtrial-Call")))
	})))
}

func answer(asked call, purpose string) object {
	result := object{"ending": "returned", "value": nil, "error": "", "writable": false, "callables": []object{}}
	invocation := &invocation{call: asked}
	var err error
	switch {
	case purpose == "serve":
		result["port"], err = serve(invocation)
	case asked.Unexported == "__main__":
		result["value"], err = runAsProgram(asked)
	case asked.Unexported == "" && len(asked.Steps) == 0:
		result["callables"] = callablesIn(asked.Module)
	default:
		var value reflect.Value
		if value, err = invocation.run(); err == nil {
			result["value"], result["listens"] = invocation.answer(), invocation.port != 0
		}
		if err == nil && purpose == "describe" {
			result["callables"] = callablesOf(value, asked.Module != ".")
		}
	}
	if err != nil {
		result["ending"], result["error"], result["unsettled"] = "threw", err.Error(), errors.Is(err, errUnsettled)
	}
	if errors.Is(err, errMissing) {
		result["ending"] = "missing"
	}
	return result
}

// unsensed runs work that is none of the program's doing.
func unsensed(work func()) {
	defer func(before bool) { sensor.IsAtWork = before }(sensor.IsAtWork)
	sensor.IsAtWork = true
	work()
}
