package values

import (
	"errors"
	"math/big"
)

type Row struct {
	Name  string
	count int
}

func EchoInteger(value int64) *big.Int { return big.NewInt(value) }

func EchoFloats(values []float64) []float64 { return values }

func echoText(text []rune) []rune { return text }

func EchoOptional(value *bool) *bool { return value }

func EchoRecords(rows []Row) []Row { return rows }

func EchoMatrix[T any](rows [][]T) [][]T { return rows }

func EchoSetMap(groups map[string]map[int]bool) map[string]map[int]bool { return groups }

func EchoIntegerMap(names map[int8]string) map[int8]string { return names }

func CheckedHalf(number int) (int, error) {
	if number%2 != 0 {
		return 0, errors.New("an odd number")
	}
	return number / 2, nil
}
