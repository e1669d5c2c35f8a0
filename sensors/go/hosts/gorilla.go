//go:build ignore

package hosts

import (
	fixtrialCaller "fixtrial/caller"
	fixtrialMux "github.com/gorilla/mux"
	fixtrialHTTP "net/http"
)

func init() {
	fixtrialCaller.Router = func(route string, handler fixtrialHTTP.Handler) fixtrialHTTP.Handler {
		router := fixtrialMux.NewRouter()
		if route != "" {
			router.Handle(route, handler)
		}
		router.PathPrefix("/").Handler(handler)
		return router
	}
}
