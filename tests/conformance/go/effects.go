package effects

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

type Color int

const (
	Red Color = iota
	DarkGreen
)

type point struct{ x, y int }

func ReverseInPlace(items []int) { slices.Reverse(items) }

func SumItems[T int | float64](items ...T) (sum T) {
	for _, item := range items {
		sum += item
	}
	return sum
}

func PrintGreeting(count int) {
	var name string
	fmt.Print("Name? ")
	fmt.Scanln(&name)
	fmt.Print(strings.Repeat("Hello, "+name+"\n", count))
}

func CopyUpper(source, destination string) error {
	bytes, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	return os.WriteFile(destination, []byte(strings.ToUpper(string(bytes))), 0o644)
}

func reverseList(head *ListNode) (result *ListNode) {
	for ; head != nil; head = head.Next {
		result = &ListNode{head.Val, result}
	}
	return result
}

func mirrorTree(root *TreeNode) *TreeNode {
	if root == nil {
		return nil
	}
	return &TreeNode{Val: root.Val, Left: mirrorTree(root.Right), Right: mirrorTree(root.Left)}
}

func ToggleColor(color Color) Color { return DarkGreen - color }

func TranslatePoint(p point) point { return point{p.x + 1, p.y + 2} }
