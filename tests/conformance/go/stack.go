package stack

import (
	"errors"
	"fmt"
	"slices"
)

type Stack struct {
	capacity int
	items    []int
}

func NewStack(capacity int) *Stack { return &Stack{capacity: capacity} }
func StackOf(items []int) Stack    { return Stack{len(items), items} }

func (s *Stack) Capacity() int           { return s.capacity }
func (s *Stack) Push(item int)           { s.items = append(s.items, item) }
func (s *Stack) pushAll(other Stack)     { s.items = append(s.items, other.items...) }
func (s Stack) IsEmpty() bool            { return len(s.items) == 0 }
func (s Stack) ToList() []int            { return s.items }
func (s Stack) Len() int                 { return len(s.items) }
func (s Stack) At(index int) int         { return s.items[index] }
func (s Stack) String() string           { return fmt.Sprint("Stack of ", len(s.items)) }
func (s *Stack) Equal(other *Stack) bool { return slices.Equal(s.items, other.items) }

func (s *Stack) Pop() (int, error) {
	if s.IsEmpty() {
		return 0, errors.New("the stack is empty")
	}
	item := s.items[len(s.items)-1]
	s.items = s.items[:len(s.items)-1]
	return item, nil
}
