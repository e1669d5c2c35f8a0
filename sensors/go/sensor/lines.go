package sensor

import (
	"fmt"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
)

const (
	maxTexts              = 4
	maxOperands           = 12
	operandsPerComparison = 8
	maxDepth              = 4
	maxEntries            = 50
	around                = 300
)

var (
	// Requests, writers and contexts hold every input, whichever the line uses.
	opaque = regexp.MustCompile(`^(net/http|net|context|bufio|database/sql)$|/(gin|echo|fiber|middleware)(/v\d+)?$`)
	blocks sync.Map
)

// Block reports that a block runs. While the tests are recorded, it reports a function's arguments instead.
func Block(id int, arguments ...any) {
	if recording {
		if len(arguments) > 0 && arePlain(arguments) && MayReport(fmt.Sprint("arguments ", id)) {
			Report(Event{"type": "arguments", "id": id, "values": arguments})
		}
		return
	}
	_, hasRun := blocks.LoadOrStore(id, true)
	if isDetailed := Current().Detailed; (isDetailed && mayReportUpTo(fmt.Sprint("block ", id), 1)) || (!isDetailed && !hasRun) {
		Report(Event{"type": "block", "id": id})
	}
}

// Line reports the texts in a value on a watched line, and hands the value back.
func Line[Value any](id int, value Value) Value {
	if recording || !MayReport(fmt.Sprint("line ", id)) {
		return value
	}
	marked, others := []string{}, []string{}
	for _, text := range textsIn(value) {
		if at := strings.Index(text, Mark); at >= 0 {
			marked = append(marked, excerpt(text, at))
		} else {
			others = append(others, excerpt(text, 0))
		}
	}
	texts := append(marked, others...)
	event := Event{"type": "line", "id": id, "values": texts[:min(len(texts), maxTexts)]}
	if Current().Detailed && mayReportUpTo(fmt.Sprint("stack ", id), 1) {
		event["stack"] = strings.Join(callers(), ",")
	}
	Report(event)
	return value
}

// Operand reports one side of a comparison, and hands it back. The other side comes along where it is constant.
func Operand[Value any](id int, value Value, constants ...any) Value {
	if recording || !Current().Detailed || !mayReportUpTo(fmt.Sprint("operand ", id), operandsPerComparison) {
		return value
	}
	for _, side := range []any{value, constants}[:1+min(len(constants), 1)] {
		texts := textsIn(side)
		Report(Event{"type": "operand", "id": id, "texts": texts[:min(len(texts), maxOperands)]})
	}
	return value
}

// callers gives the functions above the sensor, up to the first that a framework or the caller of modules runs.
func callers() []string {
	counters := make([]uintptr, 30)
	frames := runtime.CallersFrames(counters[:runtime.Callers(3, counters)])
	places := []string{}
	for frame, more := frames.Next(); more && !strings.HasPrefix(frame.Function, "reflect."); frame, more = frames.Next() {
		if place := fmt.Sprint(frame.File, ":", frame.Line); !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	return places
}

func excerpt(text string, at int) string {
	text = text[max(0, at-around):]
	return text[:min(len(text), 2*around)]
}

func textsIn(value any) []string {
	texts := []string{}
	visitTexts(reflect.ValueOf(value), 0, func(text string) { texts = append(texts, text) })
	return texts
}

// visitTexts calls no method of the program's. It leaves maps alone: reading one while it is written ends the process.
func visitTexts(value reflect.Value, depth int, visit func(string)) {
	switch kind := value.Kind(); {
	case depth > maxDepth:
	case kind == reflect.String:
		visit(value.String())
	case value.CanInt():
		visit(fmt.Sprint(value.Int()))
	case value.CanUint():
		visit(fmt.Sprint(value.Uint()))
	case kind == reflect.Slice && value.Type().Elem().Kind() == reflect.Uint8:
		visit(string(value.Bytes()))
	case kind == reflect.Slice || kind == reflect.Array:
		for index := 0; index < value.Len() && index < maxEntries; index++ {
			visitTexts(value.Index(index), depth+1, visit)
		}
	case kind == reflect.Struct && value.Type().PkgPath() == "net/http" && value.Type().Name() == "Request":
		// A request that the program made itself, to send it, has no RequestURI.
		if value.FieldByName("RequestURI").String() == "" {
			visitTexts(value.FieldByName("URL"), depth, visit)
		}
	case kind == reflect.Struct && !opaque.MatchString(value.Type().PkgPath()):
		for index := range value.NumField() {
			visitTexts(value.Field(index), depth+1, visit)
		}
	case kind == reflect.Pointer || kind == reflect.Interface:
		visitTexts(value.Elem(), depth+1, visit)
	}
}

func arePlain(arguments []any) bool {
	return !slices.ContainsFunc(arguments, func(argument any) bool {
		kind := reflect.ValueOf(argument).Kind()
		return kind != reflect.String && (kind == reflect.Invalid || kind > reflect.Float64)
	})
}
