//go:build ignore

package hosts

import (
	fixtrialCaller "fixtrial/caller"
	fixtrialGin "github.com/gin-gonic/gin"
	fixtrialHTTP "net/http"
	fixtrialReflect "reflect"
)

func init() {
	fixtrialGin.SetMode(fixtrialGin.ReleaseMode)
	fixtrialCaller.Hosts[fixtrialReflect.TypeFor[fixtrialGin.HandlerFunc]()] = func(handler any, route string) fixtrialHTTP.Handler {
		engine := fixtrialGin.New()
		if route == "" {
			route = "/*path"
		}
		engine.Any(route, handler.(fixtrialGin.HandlerFunc))
		return engine
	}
}
