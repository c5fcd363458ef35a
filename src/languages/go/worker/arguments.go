package worker

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// object is an addressable value of the solution's. Its hint is a literal with the shape that the kata gives it,
// because a type does not tell a rune from an int32, or a map to bool from a set.
type object struct {
	reflect.Value
	hint any
}

// converter converts literals and objects to the solution's types. If it is lenient, a value may change its kind.
type converter struct{ isLenient bool }

var anyType = reflect.TypeFor[any]()

func makeAddressable(value reflect.Value) reflect.Value {
	if value.CanAddr() {
		return value
	}
	return copyValue(value)
}

func copyValue(value reflect.Value) reflect.Value {
	copiedValue := reflect.New(value.Type()).Elem()
	copiedValue.Set(value)
	return copiedValue
}

// getField returns a field of an addressable struct, which can be read and set even if it is not exported.
func getField(owner reflect.Value, index int) reflect.Value {
	field := owner.Field(index)
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}

func isUnit(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() == 0
}

// isBigInt compares names, because importing math/big would slow the linking of every solution.
func isBigInt(t reflect.Type) bool {
	return t.PkgPath() == "math/big" && t.Name() == "Int"
}

func isSolutionType(t reflect.Type) bool {
	return t.PkgPath() == "" || t.PkgPath() == "main"
}

func formatType(t reflect.Type) string {
	return strings.ReplaceAll(t.String(), "main.", "")
}

func describeValue(value any) string {
	switch value := value.(type) {
	case nil:
		return "nil"
	case string:
		return "the given string"
	case bigInteger:
		return "an integer of over 63 bits"
	case object:
		return "a value of the type `" + formatType(value.Type()) + "`"
	case container:
		if value.tag == '{' {
			return "the given mapping"
		}
		return "the given list"
	}
	return fmt.Sprint(value)
}

// assignOrPanic ends the step if value does not fit target.
func assignOrPanic(target reflect.Value, value any) reflect.Value {
	convertedValue := reflect.New(target.Type()).Elem()
	if !(converter{true}).assignValue(convertedValue, value) {
		panic(event{"signature_mismatch", "the type `" + formatType(target.Type()) + "` does not accept " + describeValue(value)})
	}
	target.Set(convertedValue)
	return target
}

// assignValue sets target, which is a zero value, and reports whether value fits its type.
func (c converter) assignValue(target reflect.Value, value any) bool {
	t, kind := target.Type(), target.Kind()
	if value, isObject := value.(object); isObject {
		return c.assignObject(target, value)
	}
	literal, isContainer := value.(container)
	switch {
	case value == nil:
		return kind == reflect.Pointer || kind == reflect.Interface || kind == reflect.Slice || kind == reflect.Map || kind == reflect.Func
	case kind == reflect.Interface:
		convertedValue := reflect.New(getDefaultType(value)).Elem()
		return convertedValue.Type().Implements(t) && c.assignValue(convertedValue, value) && setValue(target, convertedValue)
	case kind == reflect.Pointer:
		if isContainer && t.Elem().Kind() == reflect.Struct {
			if shape := c.findShapeForLiteral(t.Elem(), literal); shape != nil {
				return shape.linkNodes(target, literal.items)
			}
		}
		target.Set(reflect.New(t.Elem()))
		return c.assignValue(target.Elem(), value)
	case isContainer:
		return c.assignContainer(target, literal)
	}
	switch value := value.(type) {
	case bool:
		return kind == reflect.Bool && setValue(target, reflect.ValueOf(value))
	case string:
		return c.assignText(target, value)
	case float64:
		if target.CanFloat() {
			return setValue(target, reflect.ValueOf(value))
		}
		return c.isLenient && value == math.Trunc(value) && math.Abs(value) < 1<<63 && c.assignValue(target, int(value))
	case int:
		if target.CanInt() && !target.OverflowInt(int64(value)) {
			target.SetInt(int64(value))
			return true
		}
		if target.CanUint() && value >= 0 && !target.OverflowUint(uint64(value)) || target.CanFloat() && c.isLenient {
			return setValue(target, reflect.ValueOf(value))
		}
	case bigInteger:
		if number, err := strconv.ParseUint(string(value), 0, 64); err == nil && target.CanUint() {
			return !target.OverflowUint(number) && setValue(target, reflect.ValueOf(number))
		}
	}
	return isBigInt(t) && target.Addr().Interface().(interface{ UnmarshalText([]byte) error }).UnmarshalText(fmt.Append(nil, value)) == nil
}

func setValue(target, value reflect.Value) bool {
	target.Set(value.Convert(target.Type()))
	return true
}

// getDefaultType returns the type that a literal has as an `any`.
func getDefaultType(value any) reflect.Type {
	literal, isContainer := value.(container)
	if !isContainer {
		return reflect.TypeOf(value)
	} else if literal.tag != '{' {
		return reflect.TypeFor[[]any]()
	}
	for _, pair := range literal.items {
		if _, isText := getItems(pair)[0].(string); !isText {
			return reflect.TypeFor[map[any]any]()
		}
	}
	return reflect.TypeFor[map[string]any]()
}

// assignObject passes the object itself, its address or what it points to, or else a conversion of its contents.
func (c converter) assignObject(target reflect.Value, value object) bool {
	dynamicValue := value.Value
	if value.Kind() == reflect.Interface {
		dynamicValue = value.Elem()
	}
	for _, candidate := range []reflect.Value{dynamicValue, value.Addr(), reflect.Indirect(dynamicValue)} {
		if candidate.IsValid() && candidate.Type().AssignableTo(target.Type()) {
			return setValue(target, candidate)
		}
	}
	switch contents := reflect.Indirect(dynamicValue); {
	case !contents.IsValid():
		return c.assignValue(target, nil)
	case contents.Kind() == reflect.String:
		return c.assignValue(target, contents.String())
	case contents.CanInt():
		return c.assignValue(target, int(contents.Int()))
	case contents.CanUint():
		return contents.Uint() <= math.MaxInt && c.assignValue(target, int(contents.Uint()))
	case contents.CanFloat():
		return c.assignValue(target, contents.Float())
	case contents.Kind() == reflect.Slice:
		items := make([]any, contents.Len())
		for index := range items {
			items[index] = object{contents.Index(index), nil}
		}
		return c.assignValue(target, container{'[', items})
	}
	return false
}

func (c converter) assignText(target reflect.Value, text string) bool {
	if constant, isFound := findConstant(target.Type(), text); isFound {
		return setValue(target, constant)
	}
	switch kind := target.Kind(); {
	case kind == reflect.String || c.isLenient && kind == reflect.Slice && isCharacter(target.Type().Elem().Kind()):
		return reflect.ValueOf(text).CanConvert(target.Type()) && setValue(target, reflect.ValueOf(text))
	case c.isLenient && isCharacter(kind):
		runes := []rune(text)
		return len(runes) == 1 && (kind == reflect.Int32 || len(text) == 1) && setValue(target, reflect.ValueOf(runes[0]))
	}
	return false
}

func (c converter) assignContainer(target reflect.Value, literal container) bool {
	t, items := target.Type(), literal.items
	getItem := target.Index
	switch t.Kind() {
	case reflect.Map:
		return c.assignMap(target, literal)
	case reflect.Slice:
		target.Set(reflect.MakeSlice(t, len(items), len(items)))
	case reflect.Array:
		if t.Len() != len(items) {
			return false
		}
	case reflect.Struct:
		if !isSolutionType(t) || t.NumField() != len(items) {
			return false
		}
		getItem = func(index int) reflect.Value { return getField(target, index) }
		if literal.tag == '{' {
			if items = orderValuesByField(t, items); len(items) != t.NumField() {
				return false
			}
		}
	default:
		return false
	}
	for index, item := range items {
		if !c.assignValue(getItem(index), item) {
			return false
		}
	}
	return true
}

func orderValuesByField(t reflect.Type, pairs []any) (values []any) {
	for index := 0; index < t.NumField(); index++ {
		for _, pair := range pairs {
			if key, isText := getItems(pair)[0].(string); isText && normalizeName(key) == normalizeName(t.Field(index).Name) {
				values = append(values, getItems(pair)[1])
				break
			}
		}
	}
	return values
}

// assignMap also takes the items of a set, as the keys of a map to bool or to struct{}.
func (c converter) assignMap(target reflect.Value, literal container) bool {
	t := target.Type()
	if literal.tag != '{' && !isUnit(t.Elem()) && t.Elem().Kind() != reflect.Bool {
		return false
	}
	target.Set(reflect.MakeMapWithSize(t, len(literal.items)))
	for _, entry := range literal.items {
		key, item, pair := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem(), []any{entry, true}
		if literal.tag == '{' {
			pair = getItems(entry)
		}
		if !c.assignValue(key, pair[0]) || !key.Comparable() || !(isUnit(t.Elem()) || c.assignValue(item, pair[1])) {
			return false
		}
		target.SetMapIndex(key, item)
	}
	return true
}
