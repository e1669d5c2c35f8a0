package sensor

import (
	"net/http"
	"reflect"
	"strings"
)

// watchRequests reports a server's routes, and the fields that the program looks for in a request.
func watchRequests() {
	Before(func(p Parameters) { Ask("query."+*p[1].(*string), "field") },
		"url.Values.Get", "url.Values.Has", "http.Request.FormValue")
	Before(func(p Parameters) { Ask("body."+*p[1].(*string), "field") }, "http.Request.PostFormValue")
	Before(func(p Parameters) { NoteRoute(*p[len(p)-2].(*string), nil) },
		"http.ServeMux.Handle", "http.ServeMux.HandleFunc", "http.Handle", "http.HandleFunc")
	Before(func(p Parameters) { NoteRoutesOf((*p[0].(**http.Server)).Handler, "") }, "http.Server.Serve")
}

// NoteRoute takes a pattern as ServeMux does: perhaps with a method first, and with a slash at the end for all below it.
func NoteRoute(pattern string, more Event) {
	words := strings.Fields(pattern)
	if len(words) == 0 || IsAtWork {
		return
	}
	paths := []string{strings.TrimSuffix(words[len(words)-1], "{$}")}
	if strings.HasSuffix(pattern, "/") {
		paths = append(paths, paths[0]+":name")
	}
	for _, path := range paths {
		route := Event{"type": "route", "methods": words[:len(words)-1], "path": path}
		for key, value := range more {
			route[key] = value
		}
		Report(route)
	}
}

// NoteRoutesOf asks a router of Gin, Echo, chi or Fiber for its routes.
func NoteRoutesOf(router any, prefix string) {
	routes := reflect.ValueOf(member(router, "Routes"))
	if all, ok := router.(interface{ HandlersCount() uint32 }); ok {
		routes = reflect.ValueOf(member(all, "GetRoutes"))
	}
	for index := 0; routes.Kind() == reflect.Slice && index < routes.Len(); index++ {
		route := routes.Index(index).Interface()
		pattern, _ := member(route, "Pattern").(string)
		if path, ok := member(route, "Path").(string); ok {
			method, _ := member(route, "Method").(string)
			NoteRoute(method+" "+path, nil)
		} else if inner := member(route, "SubRoutes"); inner != nil {
			NoteRoutesOf(inner, prefix+strings.TrimSuffix(pattern, "/*"))
		} else if handlers, ok := member(route, "Handlers").(map[string]http.Handler); ok {
			for _, method := range []string{"GET", "POST", "PUT", "PATCH", "DELETE"} {
				if handlers[method] != nil {
					NoteRoute(method+" "+prefix+pattern, nil)
				}
			}
		}
	}
}
