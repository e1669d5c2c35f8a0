package caller

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fixtrial/sensor"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"time"
	"unsafe"
)

const (
	maxDepth   = 5
	maxEntries = 100
	maxBytes   = 4096
)

var (
	requestType  = reflect.TypeFor[*http.Request]()
	responseType = reflect.TypeFor[http.ResponseWriter]()
	urlType      = reflect.TypeFor[*url.URL]()
	errorType    = reflect.TypeFor[error]()
	agentFolder  = os.Getenv("FIXTRIAL_AGENT_FOLDER")
)

type reader struct{ *bytes.Reader }

func (reader) Close() error { return nil }

// What can be made of a document, by the type that a function takes it as.
var fromBytes = map[reflect.Type]func([]byte) (any, error){
	reflect.TypeFor[[]byte]():      func(content []byte) (any, error) { return content, nil },
	reflect.TypeFor[*tar.Reader](): func(content []byte) (any, error) { return tar.NewReader(bytes.NewReader(content)), nil },
	reflect.TypeFor[*zip.Reader](): func(content []byte) (any, error) {
		return zip.NewReader(bytes.NewReader(content), int64(len(content)))
	},
	reflect.TypeFor[*os.File](): func(content []byte) (any, error) { return os.Open(written("argument", content)) },
}

func holdsBytes(wanted reflect.Type) bool {
	isReader := wanted.Kind() == reflect.Interface && wanted.NumMethod() > 0 && reflect.TypeFor[reader]().Implements(wanted)
	return isReader || fromBytes[wanted] != nil
}

// revive makes a value of the wanted type. A number may come as text, since JSON's own are not exact to 64 bits.
func (self *invocation) revive(given any, wanted reflect.Type) (value reflect.Value, err error) {
	special, _ := given.(object)
	value = reflect.New(wanted).Elem()
	var made any
	switch kind := wanted.Kind(); {
	case special["$fixtrial"] == "stand-in":
		// Otherwise the search would take an object that has no named parts for a text.
		if hintFor(wanted) == "object" {
			sensor.Ask(textOf(special["name"]), "call")
		}
		return self.standIn(wanted, textOf(special["name"]), 0), nil
	case given == nil || special["$fixtrial"] == "undefined":
		return value, nil
	case wanted == requestType || wanted == responseType:
		return self.standIn(wanted, "", 0), nil
	case special["$fixtrial"] == "request-path" && self.request != nil:
		return self.revive(self.request.URL.Path, wanted)
	case fromBytes[wanted] != nil:
		unsensed(func() { made, err = fromBytes[wanted](bytesOf(given)) })
	case holdsBytes(wanted):
		made = reader{bytes.NewReader(bytesOf(given))}
	case wanted == urlType:
		made, err = url.Parse(textOf(given))
	case kind == reflect.Bool:
		made = given != false && given != "" && given != 0.0
	case kind == reflect.String && isText(given):
		made = textOf(given)
	case kind <= reflect.Float64:
		err = json.Unmarshal([]byte(textOf(given)), value.Addr().Interface())
	case kind == reflect.Pointer:
		inner, err := self.revive(given, wanted.Elem())
		value = reflect.New(wanted.Elem())
		value.Elem().Set(inner)
		return value, err
	case kind == reflect.Slice:
		return self.reviveList(given, wanted)
	default:
		text, _ := json.Marshal(given)
		err = json.Unmarshal(text, value.Addr().Interface())
	}
	if made != nil && err == nil {
		value.Set(reflect.ValueOf(made).Convert(wanted))
	}
	return value, err
}

func (self *invocation) reviveList(given any, wanted reflect.Type) (reflect.Value, error) {
	items, isList := given.([]any)
	if !isList {
		items = []any{given}
	}
	list := reflect.MakeSlice(wanted, 0, len(items))
	for _, item := range items {
		value, err := self.revive(item, wanted.Elem())
		if err != nil {
			return list, err
		}
		list = reflect.Append(list, value)
	}
	return list, nil
}

func isText(given any) bool {
	special, isObject := given.(object)
	_, isList := given.([]any)
	return !isList && (!isObject || special["$fixtrial"] != nil)
}

// textOf gives the path of a file or of the sample folder, which it makes.
func textOf(given any) (text string) {
	special, _ := given.(object)
	switch special["$fixtrial"] {
	case "file":
		unsensed(func() { text = written(textOf(special["name"]), bytesOf(given)) })
	case "folder":
		unsensed(func() { text = sampleFolder() })
	case nil:
		if text, isText := given.(string); isText {
			return text
		}
		encoded, _ := json.Marshal(given)
		return string(encoded)
	default:
		return string(bytesOf(given))
	}
	return text
}

func bytesOf(given any) []byte {
	special, _ := given.(object)
	switch special["$fixtrial"] {
	case "file":
		return bytesOf(special["content"])
	case "bytes":
		content, _ := base64.StdEncoding.DecodeString(textOf(special["base64"]))
		return content
	case nil:
		return []byte(textOf(given))
	}
	text, _ := special["text"].(string)
	return []byte(text)
}

func written(name string, content []byte) string {
	path := filepath.Join(agentFolder, "tmp", name)
	_ = os.WriteFile(path, content, 0o644)
	return path
}

// The year of the time that the agent gives a marker.
const plantedYear = 2001

func sampleFolder() string {
	folder := filepath.Join(agentFolder, "samples", "served")
	clearFolder(folder)
	_ = os.MkdirAll(filepath.Join(folder, "folder"), 0o755)
	for _, file := range []string{"sample.txt", "folder/inner.txt"} {
		_ = os.WriteFile(filepath.Join(folder, file), []byte("Text of "+file+"\n"), 0o644)
	}
	return folder
}

// clearFolder removes all but the markers that were planted in it.
func clearFolder(path string) {
	info, err := os.Lstat(path)
	if err != nil || (!info.IsDir() && info.ModTime().UTC().Year() == plantedYear) {
		return
	}
	if info.IsDir() {
		_ = os.Chmod(path, 0o755)
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			clearFolder(filepath.Join(path, entry.Name()))
		}
	}
	_ = os.Remove(path)
}

// settable also reaches a field that its package does not export.
func settable(field reflect.Value) reflect.Value {
	return reflect.NewAt(field.Type(), unsafe.Pointer(field.UnsafeAddr())).Elem()
}

// plain shows unexported fields too, integers as exact text, and says where it cuts.
func plain(value reflect.Value, depth int) any {
	switch kind := value.Kind(); {
	case kind == reflect.Invalid || kind == reflect.Func || kind == reflect.Chan:
		return nil
	case depth > maxDepth:
		return object{"$fixtrial": "cut"}
	case kind == reflect.String:
		return value.String()
	case value.CanInt():
		return fmt.Sprint(value.Int())
	case kind <= reflect.Complex128:
		return fmt.Sprint(value)
	case value.CanInterface() && value.Type() == reflect.TypeFor[*http.Response]() && !value.IsNil():
		response := value.Interface().(*http.Response)
		body, _ := io.ReadAll(io.LimitReader(response.Body, maxBytes))
		return []any{response.StatusCode, string(body)}
	case kind == reflect.Pointer || kind == reflect.Interface:
		return plain(value.Elem(), depth)
	case kind == reflect.Slice && value.Type().Elem().Kind() == reflect.Uint8 && value.Len() <= maxBytes:
		return string(value.Bytes())
	case kind == reflect.Slice || kind == reflect.Array:
		items := []any{}
		for index := range min(value.Len(), maxEntries) {
			items = append(items, plain(value.Index(index), depth+1))
		}
		if value.Len() > maxEntries {
			items = append(items, object{"$fixtrial": "cut", "more": value.Len() - maxEntries})
		}
		return items
	case value.Type() == reflect.TypeFor[time.Time]() || isMachinery(value.Type().PkgPath()):
		return nil
	}
	members := object{}
	for index := 0; value.Kind() == reflect.Struct && index < value.NumField(); index++ {
		// An empty field says nothing, and the fix may add or drop one.
		if field := value.Field(index); !field.IsZero() {
			members[value.Type().Field(index).Name] = plain(field, depth+1)
		}
	}
	if value.Kind() == reflect.Map {
		for entries := value.MapRange(); entries.Next(); {
			members[fmt.Sprint(entries.Key())] = plain(entries.Value(), depth+1)
		}
	}
	return members
}

// isMachinery tells the packages whose values hold connections and locks, which differ from run to run.
func isMachinery(path string) bool {
	switch path {
	case "sync", "sync/atomic", "context", "net", "os", "log", "database/sql", "fixtrial/caller":
		return true
	}
	return false
}
