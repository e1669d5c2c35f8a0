package caller

import (
	"encoding/json"
	"errors"
	"fixtrial/sensor"
	"io"
	"net/http"
	"reflect"
	"strings"
)

// Hosts has, for the type of a framework's handlers, what mounts one at a route of that framework.
var Hosts = map[reflect.Type]func(handler any, route string) http.Handler{
	reflect.TypeFor[func(http.ResponseWriter, *http.Request)](): func(handler any, route string) http.Handler {
		return Router(route, http.HandlerFunc(handler.(func(http.ResponseWriter, *http.Request))))
	},
}

// Router mounts a plain handler. The project's router decides which paths get to it, and how they are decoded.
var Router = func(route string, handler http.Handler) http.Handler {
	router := http.NewServeMux()
	if route != "" && route != "/" {
		router.Handle(route, handler)
	}
	router.Handle("/", handler)
	return router
}

func isHandlerType(signature reflect.Type) bool {
	for hosted := range Hosts {
		if signature.ConvertibleTo(hosted) {
			return true
		}
	}
	return false
}

// handlerOf is nil for a value that answers no requests.
func handlerOf(value reflect.Value, route string) (handler http.Handler) {
	if !value.IsValid() {
		return nil
	}
	for hosted, mount := range Hosts {
		if value.CanConvert(hosted) {
			unsensed(func() { handler = mount(value.Convert(hosted).Interface(), route) })
			return handler
		}
	}
	switch host := value.Interface().(type) {
	case http.Handler:
		return host
	case *http.Server:
		return host.Handler
	case Tester:
		return Relay(host)
	}
	return nil
}

// Tester is an application of Fiber, which has no use for Go's own server.
type Tester interface {
	Test(*http.Request, ...int) (*http.Response, error)
}

func Relay(application Tester) http.Handler {
	return http.HandlerFunc(func(writer http.ResponseWriter, request *http.Request) {
		response, err := application.Test(request)
		if err != nil {
			panic(err)
		}
		for name, values := range response.Header {
			writer.Header()[name] = values
		}
		writer.WriteHeader(response.StatusCode)
		_, _ = io.Copy(writer, response.Body)
	})
}

// serve gives the port on which a chain's value answers. Where an input can give a part of it, it is made anew for each.
func serve(first *invocation) (int, error) {
	steps, _ := json.Marshal(first.Steps)
	if strings.Contains(string(steps), `"$fixtrial":"re`) {
		return serveEach(first.call, nil), nil
	}
	if first.Unexported == "main" {
		first.Steps = append(first.Steps, struct {
			Get  string
			Call []any
		}{})
	}
	value, err := first.run()
	if err != nil || first.port != 0 {
		return first.port, err
	}
	handler := handlerOf(value, first.route())
	if handler == nil {
		return 0, errors.New("it does not answer requests")
	}
	sensor.NoteRoutesOf(value.Interface(), "")
	if function := first.function; value.Kind() == reflect.Func {
		sensor.NoteRoute(function.Route, sensor.Event{"file": "/" + function.File, "handler": function.Name})
	}
	if strings.Contains(string(steps), `"stand-in"`) || strings.Contains(string(steps), `"prototype"`) {
		handler = nil
	}
	return serveEach(first.call, handler), nil
}

// route is without the method, since the search tries each.
func (self *invocation) route() string {
	if self.function == nil {
		return ""
	}
	return self.function.Route[strings.LastIndex(self.function.Route, " ")+1:]
}

func serveEach(asked call, lasting http.Handler) int {
	listener := listen()
	server := &http.Server{MaxHeaderBytes: 1 << 18}
	server.Handler = http.HandlerFunc(func(writer http.ResponseWriter, request *http.Request) {
		each := &invocation{call: asked, request: request, response: writer}
		err := recovering(func() error { return each.respond(lasting) })
		if err != nil && strings.Contains(err.Error(), "nil") && fillVariables() {
			err = recovering(func() error { return each.respond(lasting) })
		}
		if err != nil {
			// Its text is no part of what the project would answer.
			println(err.Error())
			writer.WriteHeader(http.StatusInternalServerError)
		}
	})
	go func() { _ = server.Serve(listener) }()
	return portOf(listener)
}

func (self *invocation) respond(handler http.Handler) error {
	if handler == nil {
		self.results = nil
		value, err := self.walk()
		if err != nil {
			return err
		}
		handler = handlerOf(value, self.route())
	}
	if handler != nil {
		handler.ServeHTTP(self.response, self.request)
	} else if len(self.results) > 0 {
		return json.NewEncoder(self.response).Encode(self.answer())
	}
	return nil
}
