//go:build ignore

package hosts

import (
	fixtrialCaller "fixtrial/caller"
	fixtrialEcho "github.com/labstack/echo"
	fixtrialHTTP "net/http"
	fixtrialReflect "reflect"
)

func init() {
	fixtrialCaller.Hosts[fixtrialReflect.TypeFor[fixtrialEcho.HandlerFunc]()] = func(handler any, route string) fixtrialHTTP.Handler {
		server := fixtrialEcho.New()
		if route == "" {
			route = "/*"
		}
		server.Any(route, handler.(fixtrialEcho.HandlerFunc))
		return server
	}
}
