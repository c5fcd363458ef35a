package worker

import (
	"math"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"
)

const frameHeaderBytes = 5

// The setup request replaces these limits.
var maxBytes, maxValues, maxDepth = 1 << 10, 0, 10

// void is the result of a function without results.
type void struct{}

type encoder struct{ bytes []byte }

func encodeEvent(items []any) []byte {
	return encodeFrame("!", items)
}

func encodeFrame(prefix string, value any) []byte {
	e := encoder{append(make([]byte, 0, 64), "s\x00\x00\x00\x00"+prefix...)}
	e.writeAny(value, 0)
	e.checkLimits(0)
	e.patchHeader(frameHeaderBytes, len(e.bytes)-frameHeaderBytes)
	return e.bytes
}

func (e *encoder) checkLimits(depth int) {
	if depth > maxDepth || len(e.bytes) > maxBytes+frameHeaderBytes {
		panic(event{"result_too_large"})
	}
}

func (e *encoder) writeUint(number uint64, byteCount int) {
	for index := 0; index < byteCount; index++ {
		e.bytes = append(e.bytes, byte(number>>(8*index)))
	}
}

// writeHeader returns the header's end offset, for patchHeader.
func (e *encoder) writeHeader(tag byte, number int) int {
	e.bytes = append(e.bytes, tag)
	e.writeUint(uint64(number), 4)
	return len(e.bytes)
}

func (e *encoder) patchHeader(headerEnd, number int) {
	(&encoder{e.bytes[:headerEnd-4]}).writeUint(uint64(number), 4)
}

func (e *encoder) writeText(tag byte, text string) {
	e.writeHeader(tag, len(text))
	e.bytes = append(e.bytes, text[:min(len(text), maxBytes)]...)
}

// writeInteger takes an optional sign and binary digits.
func (e *encoder) writeInteger(text string) {
	if number, err := strconv.ParseInt(text, 2, 32); err == nil {
		e.writeHeader('i', int(number))
		return
	}
	bits, isNegative := strings.CutPrefix(text, "-")
	digitCount := (len(bits) + digitBits - 1) / digitBits
	if isNegative {
		digitCount = -digitCount
	}
	e.writeHeader('l', digitCount)
	for end := len(bits); end > 0; end -= digitBits {
		digit, _ := strconv.ParseUint(bits[max(end-digitBits, 0):end], 2, 16)
		e.writeUint(digit, 2)
	}
}

func (e *encoder) writeAny(value any, depth int) {
	e.checkLimits(depth)
	switch value := value.(type) {
	case void:
		e.writeUint('U', 1)
	case object:
		e.writeValue(value.Value, value.hint, depth)
	case bigInteger:
		digits := strings.TrimLeft(string(value), "-0b")
		e.writeInteger(string(value[:strings.Index(string(value), "0b")]) + digits)
	case []any:
		e.writeAny(container{'[', value}, depth)
	case container:
		if value.tag == '{' {
			e.writeUint('{', 1)
			for _, pair := range value.items {
				e.writeAny(getItems(pair)[0], depth+1)
				e.writeAny(getItems(pair)[1], depth+1)
			}
			e.writeUint('0', 1)
			return
		}
		e.writeHeader(value.tag, len(value.items))
		for _, item := range value.items {
			e.writeAny(item, depth+1)
		}
	default:
		e.writeValue(reflect.ValueOf(value), nil, depth)
	}
}

// getItemHint returns the hint for the item at index. In a mapping's hint, the key has the index 0 and the value 1.
func getItemHint(hint any, index int) any {
	parent, _ := hint.(container)
	if len(parent.items) == 0 {
		return nil
	} else if parent.tag == '{' {
		return getItems(parent.items[0])[min(index, 1)]
	}
	return parent.items[min(index, len(parent.items)-1)]
}

func isCharacter(kind reflect.Kind) bool {
	return kind == reflect.Uint8 || kind == reflect.Int32
}

func appendCharacter(text []byte, character reflect.Value) []byte {
	if character.CanUint() {
		return append(text, byte(character.Uint()))
	}
	return utf8.AppendRune(text, rune(character.Int()))
}

func (e *encoder) writeValue(value reflect.Value, hint any, depth int) {
	e.checkLimits(depth)
	if name, isConstant := findConstantName(value); isConstant {
		e.writeText('E', name)
	}
	_, isText := hint.(string)
	switch kind := value.Kind(); {
	case !value.IsValid() || (kind == reflect.Pointer || kind == reflect.Interface) && value.IsNil():
		e.writeUint('N', 1)
	case kind == reflect.Pointer || kind == reflect.Interface:
		if value = value.Elem(); value.Kind() == reflect.Pointer {
			depth++
		}
		e.writeValue(value, hint, depth)
	case kind == reflect.Bool && value.Bool():
		e.writeUint('T', 1)
	case kind == reflect.Bool:
		e.writeUint('F', 1)
	case kind == reflect.String:
		e.writeText('u', value.String())
	case isText && isCharacter(kind):
		e.writeText('u', string(appendCharacter(nil, value)))
	case value.CanInt() && value.Int() == int64(int32(value.Int())):
		e.writeHeader('i', int(value.Int()))
	case value.CanInt():
		e.writeInteger(strconv.FormatInt(value.Int(), 2))
	case value.CanUint():
		e.writeInteger(strconv.FormatUint(value.Uint(), 2))
	case value.CanFloat():
		number := value.Float()
		if kind == reflect.Float32 { // Through the decimal form, so that float32(0.1) becomes 0.1.
			number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', -1, 32), 64)
		}
		e.writeUint('g', 1)
		e.writeUint(math.Float64bits(number), 8)
	case (kind == reflect.Slice || kind == reflect.Array) && isText && isCharacter(value.Type().Elem().Kind()):
		var text []byte
		for index := 0; index < value.Len(); index++ {
			text = appendCharacter(text, value.Index(index))
		}
		e.writeText('u', string(text))
	case kind == reflect.Slice || kind == reflect.Array:
		e.writeHeader('[', value.Len())
		for index := 0; index < value.Len(); index++ {
			e.writeValue(value.Index(index), getItemHint(hint, index), depth+1)
		}
	case kind == reflect.Map:
		e.writeMap(value, hint, depth)
	case kind == reflect.Struct:
		e.writeStruct(makeAddressable(value), hint, depth)
	case (kind == reflect.Chan || kind == reflect.Func) && value.Type().CanSeq() && !value.IsNil():
		headerEnd, count := e.writeHeader('*', 0), 0
		for item := range value.Seq() {
			e.writeValue(item, getItemHint(hint, count), depth+1)
			count++
		}
		e.patchHeader(headerEnd, count)
	default:
		e.writeText('?', "<a "+formatType(value.Type())+">")
	}
}

func (e *encoder) writeMap(value reflect.Value, hint any, depth int) {
	itemType := value.Type().Elem()
	if parent, _ := hint.(container); isUnit(itemType) || itemType.Kind() == reflect.Bool && parent.tag == '<' {
		headerEnd, count := e.writeHeader('<', 0), 0
		for key, item := range value.Seq2() {
			if isUnit(itemType) || item.Bool() {
				e.writeValue(key, getItemHint(hint, 0), depth+1)
				count++
			}
		}
		e.patchHeader(headerEnd, count)
		return
	}
	e.writeUint('{', 1)
	for key, item := range value.Seq2() {
		e.writeValue(key, getItemHint(hint, 0), depth+1)
		e.writeValue(item, getItemHint(hint, 1), depth+1)
	}
	e.writeUint('0', 1)
}

func (e *encoder) writeStruct(value reflect.Value, hint any, depth int) {
	if isBigInt(value.Type()) {
		e.writeInteger(value.Addr().Interface().(interface{ Text(int) string }).Text(2))
	} else if !isSolutionType(value.Type()) || value.NumField() == 0 {
		e.writeText('?', "<a "+formatType(value.Type())+">")
	} else if shape := findNodeShape(value.Type(), "result"); shape != nil {
		e.writeAny(shape.listValues(value, getItemHint(hint, 0)), depth)
	} else {
		e.writeText('R', formatType(value.Type()))
		e.writeUint('{', 1)
		for index := 0; index < value.NumField(); index++ {
			hintIndex := index
			if parent, _ := hint.(container); parent.tag == '{' {
				hintIndex = 1
			}
			e.writeText('u', value.Type().Field(index).Name)
			e.writeValue(getField(value, index), getItemHint(hint, hintIndex), depth+1)
		}
		e.writeUint('0', 1)
	}
}
