//go:build ignore

package hosts

import (
	fixtrialCaller "fixtrial/caller"
	fixtrialFiber "github.com/gofiber/fiber/v2"
	fixtrialHTTP "net/http"
	fixtrialReflect "reflect"
)

func init() {
	fixtrialCaller.Hosts[fixtrialReflect.TypeFor[fixtrialFiber.Handler]()] = func(handler any, route string) fixtrialHTTP.Handler {
		application := fixtrialFiber.New()
		if route == "" {
			route = "/*"
		}
		application.All(route, handler.(fixtrialFiber.Handler))
		return fixtrialCaller.Relay(application)
	}
}
