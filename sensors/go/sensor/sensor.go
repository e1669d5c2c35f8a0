// Package sensor is what instrumented Go source calls. It reports raw events and judges nothing.
package sensor

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
	"sync"
)

const (
	// A line in a hot loop must not flood the file.
	eventsPerKind = 60
	maxTexts      = 4
	maxDepth      = 4
	maxEntries    = 50
	context       = 300
)

type event map[string]any

var (
	mark      = os.Getenv("FIXTRIAL_MARK")
	recording = os.Getenv("FIXTRIAL_RECORDING") == "1"
	// Without the variable there is no file, and writing to it does nothing.
	events, _ = os.OpenFile(os.Getenv("FIXTRIAL_EVENTS"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)

	// Requests, writers and contexts hold every input, whichever the line uses.
	opaque = regexp.MustCompile(`^(net/http|net|context|bufio)$|/(gin|echo|fiber|middleware)(/v\d+)?$`)

	blocks sync.Map
	lock   sync.Mutex
	size   int64
	spent  = map[string]int{}
)

// Block reports a block's first run. While the tests are recorded, it reports a function's arguments instead.
func Block(id int, arguments ...any) {
	if !recording {
		if _, seen := blocks.LoadOrStore(id, true); !seen {
			report(event{"type": "block", "id": id})
		}
	} else if len(arguments) > 0 && arePlain(arguments) && mayReport(fmt.Sprint("arguments ", id)) {
		report(event{"type": "arguments", "id": id, "values": arguments})
	}
}

// Line reports the texts in a value on a watched line, and hands the value back.
func Line[Value any](id int, value Value) Value {
	if recording || !mayReport(fmt.Sprint("line ", id)) {
		return value
	}
	marked, others := []string{}, []string{}
	visitTexts(reflect.ValueOf(value), 0, func(text string) {
		if at := strings.Index(text, mark); at >= 0 {
			marked = append(marked, excerpt(text, at))
		} else {
			others = append(others, excerpt(text, 0))
		}
	})
	texts := append(marked, others...)
	if len(texts) > maxTexts {
		texts = texts[:maxTexts]
	}
	report(event{"type": "line", "id": id, "values": texts})
	return value
}

func excerpt(text string, at int) string {
	if at > context {
		text = text[at-context:]
	}
	if len(text) > 2*context {
		return text[:2*context]
	}
	return text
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
	case kind == reflect.Struct && !opaque.MatchString(value.Type().PkgPath()):
		for index := 0; index < value.NumField(); index++ {
			visitTexts(value.Field(index), depth+1, visit)
		}
	case kind == reflect.Pointer || kind == reflect.Interface:
		visitTexts(value.Elem(), depth+1, visit)
	}
}

func arePlain(arguments []any) bool {
	for _, argument := range arguments {
		if kind := reflect.ValueOf(argument).Kind(); kind != reflect.String && (kind == reflect.Invalid || kind > reflect.Float64) {
			return false
		}
	}
	return true
}

func report(what event) {
	line, err := json.Marshal(what)
	if err != nil {
		return
	}
	lock.Lock()
	defer lock.Unlock()
	written, _ := events.Write(append(line, '\n'))
	size += int64(written)
}

func mayReport(kind string) bool {
	lock.Lock()
	defer lock.Unlock()
	// The agent adds a blank line before each action, which renews the allowance.
	if info, err := events.Stat(); err == nil && !recording && info.Size() != size {
		size, spent = info.Size(), map[string]int{}
	}
	spent[kind]++
	return spent[kind] <= eventsPerKind
}
