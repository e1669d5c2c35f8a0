//go:build ignore

package hosts

import (
	fixtrialCaller "fixtrial/caller"
	fixtrialChi "github.com/go-chi/chi"
	fixtrialHTTP "net/http"
)

func init() {
	fixtrialCaller.Router = func(route string, handler fixtrialHTTP.Handler) fixtrialHTTP.Handler {
		router := fixtrialChi.NewRouter()
		if route == "" {
			route = "/*"
		}
		router.Handle(route, handler)
		return router
	}
}
