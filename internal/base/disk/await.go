package disk

import "context"

// Await returns what read gives, or ctx's error as soon as that ends. A read
// from a pipe or a terminal cannot be cancelled, so it is then left behind.
func Await[T any](ctx context.Context, read func() (T, error)) (T, error) {
	type answer struct {
		value T
		err   error
	}
	done := make(chan answer, 1)
	go func() {
		value, err := read()
		done <- answer{value: value, err: err}
	}()

	select {
	case got := <-done:
		return got.value, got.err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}
