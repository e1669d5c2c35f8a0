//go:build ignore

package hosts

import (
	fixtrialCaller "fixtrial/caller"
	fixtrialGorm "gorm.io/gorm"
	fixtrialCallbacks "gorm.io/gorm/callbacks"
	fixtrialDialect "gorm.io/gorm/utils/tests"
	fixtrialReflect "reflect"
)

func init() {
	fixtrialCaller.Makers[fixtrialReflect.TypeFor[*fixtrialGorm.DB]()] = func() any {
		database, _ := fixtrialGorm.Open(fixtrialDialect.DummyDialector{}, &fixtrialGorm.Config{ConnPool: fixtrialCaller.Database()})
		// Older releases leave this to the real dialects.
		if database.Callback().Query().Get("gorm:query") == nil {
			fixtrialCallbacks.RegisterDefaultCallbacks(database, &fixtrialCallbacks.Config{})
		}
		return database
	}
}
