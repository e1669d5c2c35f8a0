package caller

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fixtrial/sensor"
	"io"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Makers has the values that are of no use when they are only allocated.
var Makers = map[reflect.Type]func() any{
	reflect.TypeFor[context.Context]():   func() any { return context.Background() },
	reflect.TypeFor[*sql.DB]():           func() any { return Database() },
	reflect.TypeFor[*sql.Tx]():           func() any { begun, _ := Database().Begin(); return begun },
	reflect.TypeFor[*http.Client]():      func() any { return &http.Client{} },
	reflect.TypeFor[http.RoundTripper](): func() any { return http.DefaultTransport },
	reflect.TypeFor[*log.Logger]():       func() any { return log.Default() },
	reflect.TypeFor[*slog.Logger]():      func() any { return slog.Default() },
	reflect.TypeFor[*regexp.Regexp]():    func() any { return regexp.MustCompile(`^standin$`) },
	reflect.TypeFor[time.Time]():         func() any { return time.Time{} },
	reflect.TypeFor[time.Duration]():     func() any { return time.Minute },
	reflect.TypeFor[os.FileMode]():       func() any { return os.FileMode(0o755) },
	reflect.TypeFor[http.FileSystem]():   func() any { return http.Dir(textOf(object{"$fixtrial": "folder"})) },
	reflect.TypeFor[http.Handler]():      func() any { return http.HandlerFunc(next) },
	reflect.TypeFor[http.HandlerFunc]():  func() any { return next },
}

// next is the handler behind a middleware.
func next(writer http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(writer, "Passed on") }

// standIn makes a value from what the input gives under its name, and under the names of its parts.
func (self *invocation) standIn(wanted reflect.Type, name string, depth int) reflect.Value {
	value := reflect.New(wanted).Elem()
	switch kind := wanted.Kind(); {
	case depth > maxDepth || wanted == errorType:
	case wanted == requestType:
		value.Set(reflect.ValueOf(self.request))
		if self.request == nil {
			value.Set(reflect.ValueOf(httptest.NewRequest("GET", "/", nil)))
		}
	case wanted == responseType && self.response != nil:
		value.Set(reflect.ValueOf(self.response))
	case wanted == responseType:
		value.Set(reflect.ValueOf(httptest.NewRecorder()))
	case Makers[wanted] != nil:
		value.Set(reflect.ValueOf(Makers[wanted]()).Convert(wanted))
	case standInTypes[wanted] != nil:
		made := reflect.New(standInTypes[wanted]).Elem()
		settable(made.Field(0)).SetString(name)
		for index := 1; index < made.NumField(); index++ {
			settable(made.Field(index)).Set(self.standIn(made.Field(index).Type(), name, depth+1))
		}
		value.Set(made)
	case kind == reflect.Slice && wanted.Elem().Kind() == reflect.Func:
	case hintFor(wanted) != "object" || kind == reflect.Slice:
		return self.asked(wanted, name)
	case kind == reflect.Interface && reflect.TypeFor[*bytes.Buffer]().Implements(wanted):
		value.Set(reflect.ValueOf(&bytes.Buffer{}))
		self.outputs = append(self.outputs, value)
	case kind == reflect.Pointer:
		value.Set(reflect.New(wanted.Elem()))
		value.Elem().Set(self.standIn(wanted.Elem(), name, depth+1))
	case kind == reflect.Struct:
		self.fill(value, name, depth)
	case kind == reflect.Map:
		value.Set(reflect.MakeMap(wanted))
		if wanted.Key().Kind() == reflect.String {
			self.fillKeys(value, name)
		}
	case kind == reflect.Chan && wanted.ChanDir() == reflect.BothDir:
		value.Set(reflect.MakeChan(wanted, maxEntries))
	case kind == reflect.Func:
		value.Set(reflect.MakeFunc(wanted, func(arguments []reflect.Value) []reflect.Value {
			return resultsFor(name, arguments, wanted)
		}))
	}
	return value
}

// asked is zero, or 1 for a number, where the input gives nothing that fits.
func (self *invocation) asked(wanted reflect.Type, name string) reflect.Value {
	// The search gives a text or a list at once, and a flag only when it is steering.
	use := map[string]string{"flag": "call", "number": "read", "list": "list", "object": "list"}[hintFor(wanted)]
	if use == "" {
		use = "text"
	}
	given, isGiven := sensor.Ask(name, use)
	if text, isText := given.(string); isText && use == "read" && strings.Trim(text, "-0123456789.") != "" || !isGiven && use == "read" {
		given = 1.0
	}
	if value, err := self.revive(given, wanted); err == nil {
		return value
	}
	return reflect.Zero(wanted)
}

// fill gives a value to each empty field that the code near the line names, and to those that hold other fields.
func (self *invocation) fill(value reflect.Value, name string, depth int) {
	for index := range value.NumField() {
		field, member := value.Type().Field(index), settable(value.Field(index))
		isWanted := field.Anonymous || slices.Contains(fields, field.Name) || member.Kind() == reflect.Map
		if isWanted && member.IsZero() && !isMachinery(value.Type().PkgPath()) {
			member.Set(self.standIn(field.Type, name+"."+field.Name, depth+1))
		}
	}
}

func (self *invocation) fillKeys(table reflect.Value, name string) {
	item := table.Type().Elem()
	if !slices.Contains(fields, name[strings.LastIndex(name, ".")+1:]) && strings.Contains(name, ".") {
		return
	}
	if hint := hintFor(item); hint != "text" && hint != "list" {
		return
	}
	for _, key := range keys {
		if given, isGiven := sensor.Ask(name+"."+key, "text"); isGiven {
			if value, err := self.revive(given, item); err == nil {
				table.SetMapIndex(reflect.ValueOf(key).Convert(table.Type().Key()), value)
			}
		}
	}
}

// receiverFor prefers the project's constructor, which sets the fields that a fix may have added.
func (self *invocation) receiverFor(wanted reflect.Type) reflect.Value {
	constructor := find(func(each *Function) bool {
		signature := reflect.TypeOf(each.Value)
		makes := signature.NumOut() > 0 && (signature.Out(0) == wanted || signature.Out(0) == wanted.Elem())
		return makes && each.Owner == "" && strings.HasPrefix(strings.ToLower(each.Name), "new")
	})
	if constructor == nil {
		return self.standIn(wanted, "this", 0)
	}
	var given []any
	for index := range constructor.Parameters {
		given = append(given, object{"$fixtrial": "stand-in", "name": "this." + constructor.parameter(index)})
	}
	var made reflect.Value
	inner := &invocation{request: self.request, response: self.response}
	err := recovering(func() (err error) { made, err = inner.invoke(reflect.ValueOf(constructor.Value), given); return err })
	if err != nil || !made.IsValid() || made.IsZero() && made.Kind() == reflect.Pointer {
		return self.standIn(wanted, "this", 0)
	}
	if made.Type() != wanted {
		pointer := reflect.New(made.Type())
		pointer.Elem().Set(made)
		made = pointer
	}
	self.complete(made, "this", 0)
	return made
}

// complete asks for the texts that a constructor has left empty, as it does with settings that the program sets later.
func (self *invocation) complete(value reflect.Value, name string, depth int) {
	if value = reflect.Indirect(value); value.Kind() != reflect.Struct || depth > maxDepth || isMachinery(value.Type().PkgPath()) {
		return
	}
	for index := range value.NumField() {
		field, member := value.Type().Field(index), settable(value.Field(index))
		if !slices.Contains(fields, field.Name) {
			continue
		}
		if member.Kind() == reflect.String && member.IsZero() {
			member.Set(self.asked(field.Type, name+"."+field.Name))
		}
		self.complete(member, name+"."+field.Name, depth+1)
	}
}

var hasFilledVariables bool

// fillVariables gives stand-ins to the project's variables that are nil, and says whether it had yet to do so.
func fillVariables() bool {
	if hasFilledVariables {
		return false
	}
	hasFilledVariables = true
	for name, pointer := range variables {
		if value := reflect.ValueOf(pointer).Elem(); value.IsZero() && hintFor(value.Type()) == "object" {
			value.Set(new(invocation).standIn(value.Type(), name, 0))
		}
	}
	return true
}

// Answer is the body of each method of a stand-in for an interface. `results` point to the method's own.
func Answer(name string, arguments []any, results ...any) {
	var given []reflect.Value
	for _, argument := range arguments {
		given = append(given, reflect.ValueOf(argument))
	}
	var types []reflect.Type
	for _, result := range results {
		types = append(types, reflect.TypeOf(result).Elem())
	}
	for index, value := range resultsFor(name, given, reflect.FuncOf(nil, types, false)) {
		reflect.ValueOf(results[index]).Elem().Set(value)
	}
}

func resultsFor(name string, arguments []reflect.Value, signature reflect.Type) (results []reflect.Value) {
	if sensor.MayReport("stand-in") {
		given := []any{}
		for _, argument := range arguments {
			given = append(given, plain(argument, 1))
		}
		sensor.Report(sensor.Event{"type": "import", "name": name})
		sensor.Report(sensor.Event{"type": "stand-in", "name": name, "given": given})
	}
	for index := range signature.NumOut() {
		wanted := signature.Out(index)
		result := reflect.New(wanted).Elem()
		if wanted != errorType {
			result = new(invocation).standIn(wanted, name+"()"+strings.Repeat(".next", index), 0)
		} else if fails(name + "()#0") {
			result.Set(reflect.ValueOf(failure()))
		}
		results = append(results, result)
	}
	return results
}

// fails says whether the input has something fail under this name.
func fails(name string) bool {
	given, _ := sensor.Ask(name, "try")
	special, _ := given.(object)
	return special["$fixtrial"] == "failure"
}

// failure is an error whose text the oracle knows again, wherever it turns up.
func failure() error { return errors.New(sensor.Mark + "-failure") }
