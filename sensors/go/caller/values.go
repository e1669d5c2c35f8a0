package caller

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
)

const (
	maxDepth   = 5
	maxEntries = 100
	maxBytes   = 4096
)

// revive makes an argument of the wanted type. A number may come as text, since JSON's own are not exact to 64 bits.
func revive(raw json.RawMessage, wanted reflect.Type) (reflect.Value, error) {
	var text string
	isText := json.Unmarshal(raw, &text) == nil
	if !isText {
		text = string(raw)
	}
	if wanted.Kind() == reflect.String || wanted == reflect.TypeOf([]byte{}) {
		return reflect.ValueOf(text).Convert(wanted), nil
	}
	if wanted.Kind() == reflect.Interface && wanted.NumMethod() > 0 {
		for _, standIn := range []interface{}{context.Background(), bytes.NewBufferString(text)} {
			if reflect.TypeOf(standIn).Implements(wanted) {
				return reflect.ValueOf(standIn), nil
			}
		}
		return reflect.Zero(wanted), nil
	}
	if isText && wanted.Kind() <= reflect.Float64 {
		raw = json.RawMessage(text)
	}
	value := reflect.New(wanted)
	if isText && (wanted.Kind() == reflect.Struct || wanted.Kind() == reflect.Ptr) {
		raw = json.RawMessage("{}")
	}
	err := json.Unmarshal(raw, value.Interface())
	return value.Elem(), err
}

// plain shows unexported fields too, integers as exact text, and of a long slice its length.
func plain(value reflect.Value, depth int) interface{} {
	switch kind := value.Kind(); {
	case depth > maxDepth || kind == reflect.Invalid:
		return nil
	case kind == reflect.String:
		return value.String()
	case kind >= reflect.Int && kind <= reflect.Int64:
		return fmt.Sprint(value.Int())
	case kind <= reflect.Complex128:
		return fmt.Sprint(value)
	case kind == reflect.Ptr || kind == reflect.Interface:
		return plain(value.Elem(), depth+1)
	case kind == reflect.Slice && value.Type().Elem().Kind() == reflect.Uint8 && value.Len() <= maxBytes:
		return string(value.Bytes())
	case kind == reflect.Slice || kind == reflect.Array:
		items := []interface{}{value.Len()}
		for index := 0; index < value.Len() && index < maxEntries; index++ {
			items = append(items, plain(value.Index(index), depth+1))
		}
		return items
	}
	fields := object{}
	for index := 0; value.Kind() == reflect.Struct && index < value.NumField(); index++ {
		fields[value.Type().Field(index).Name] = plain(value.Field(index), depth+1)
	}
	if value.Kind() == reflect.Map {
		for entries := value.MapRange(); entries.Next(); {
			fields[fmt.Sprint(entries.Key())] = plain(entries.Value(), depth+1)
		}
	}
	return fields
}
