package shop

import (
	"fmt"
	needle "example.com/needle"
)

// Limit is the most.
const Limit = 10

const (
	// Red comes first.
	Red Color = iota
	green
)

var width, Height int
var _ = func() { var local int }

// Cart holds a needle.
type Cart[T any] struct {
	*base.Store
	Lines []T `json:"needle"`
	x, y  int
	Owner struct {
		Name string
	}
}

type (
	Color int
	ID    = string
)

type Priced interface {
	fmt.Stringer
	Price(count int) float64
}

// Add adds.
func (c *Cart[T]) Add(a, b T, rest ...string) error {
	const local = 1
	rows := []struct{ hidden int }{}
	return needle.Check("needle")
}

func helper(options interface{ Hidden() }) {}
