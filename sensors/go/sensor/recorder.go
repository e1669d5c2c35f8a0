package sensor

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"reflect"
	"strings"
	"sync"
)

const maxBody = 32768

// The requests that an outer handler records already, by their headers, which copies of a request share.
var underWay sync.Map

// Handler writes down a request of the project's tests. The function that it returns adds the reply.
func Handler(arguments ...any) func() {
	request, isRequest := find[*http.Request](arguments, "Request")
	writer, isWriter := find[http.ResponseWriter](arguments, "Writer", "Response")
	if !recording || !isRequest || !isWriter || request == nil || request.URL == nil {
		return func() {}
	}
	key := reflect.ValueOf(request.Header).Pointer()
	if _, nested := underWay.LoadOrStore(key, true); nested {
		return func() {}
	}
	var body []byte
	if request.Body != nil {
		body, _ = io.ReadAll(io.LimitReader(request.Body, maxBody))
		request.Body = struct {
			io.Reader
			io.Closer
		}{io.MultiReader(bytes.NewReader(body), request.Body), request.Body}
	}
	url := request.RequestURI
	if url == "" {
		url = request.URL.RequestURI()
	}
	exchange := Event{"type": "exchange", "process": os.Getpid(), "method": request.Method, "url": url}
	exchange["headers"], exchange["body"] = joined(request.Header), string(body)
	return func() {
		underWay.Delete(key)
		exchange["reply"] = replyOf(writer)
		Report(exchange)
	}
}

// find gives the argument of this type, or the one that a router's context holds in a field or behind a method.
func find[Wanted any](arguments []any, names ...string) (found Wanted, ok bool) {
	for _, argument := range arguments {
		if found, ok = argument.(Wanted); ok {
			return found, true
		}
		for _, name := range names {
			if found, ok = member(argument, name).(Wanted); ok {
				return found, true
			}
		}
	}
	return found, false
}

func member(owner any, name string) any {
	// A test may pass a context that is only half made.
	defer func() { _ = recover() }()
	if method := reflect.ValueOf(owner).MethodByName(name); method.IsValid() {
		return method.Call(nil)[0].Interface()
	}
	return reflect.Indirect(reflect.ValueOf(owner)).FieldByName(name).Interface()
}

// replyOf can read the status and the body only from httptest's recorder. Status 0 says that they were not seen.
func replyOf(writer http.ResponseWriter) Event {
	reply := Event{"status": 0, "headers": joined(writer.Header()), "text": ""}
	for depth := 0; depth < maxDepth; depth++ {
		if body, ok := member(writer, "Body").(*bytes.Buffer); ok {
			reply["status"], reply["text"] = member(writer, "Code"), body.String()
		}
		writer, _ = find[http.ResponseWriter]([]any{member(writer, "ResponseWriter"), member(writer, "Unwrap")})
	}
	return reply
}

func joined(header http.Header) map[string]string {
	headers := map[string]string{}
	for name, values := range header {
		headers[strings.ToLower(name)] = strings.Join(values, "\n")
	}
	return headers
}
