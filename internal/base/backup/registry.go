package backup

import (
	"fmt"
	"reflect"
)

// adapters holds, for each type of public store, a func that makes a [Store] of it.
var adapters = map[reflect.Type]any{}

// Register says how a public store takes part in a backup, which is no part of
// its public API. Its package calls this from init.
func Register[T any](adapt func(*T) Store) {
	adapters[reflect.TypeFor[T]()] = adapt
}

// StoreOf returns the backup's view of a public store.
func StoreOf[T any](owner *T) Store {
	adapt, ok := adapters[reflect.TypeFor[T]()].(func(*T) Store)
	if !ok {
		panic(fmt.Sprintf("backup: %T is not registered", owner))
	}
	return adapt(owner)
}
