package worker

import (
	"io"
	"math"
	"os"
	"strconv"
	"strings"
)

const (
	callsRequest = 1
	stepsRequest = 2
	digitBits    = 15
)

// container is a literal list, tuple, set, linked list or tree, by its tag. The items of a mapping are pairs.
type container struct {
	tag   byte
	items []any
}

// bigInteger is a literal that does not fit an int, as a binary literal with a sign.
type bigInteger string

// event ends a step with a reply other than a value. It is raised as a panic.
type event []any

var requestFile, replyFile = os.NewFile(3, "requests"), os.NewFile(4, "replies")

func getItems(value any) []any {
	return value.(container).items
}

func sendEvent(items ...any) {
	replyFile.Write(encodeEvent(items))
	notifyGrader()
}

func notifyGrader() {
	requestFile.WriteString(".")
}

// sendQuery waits for the grader's answer.
func sendQuery(items ...any) []any {
	requestFile.Write(encodeFrame("", items))
	_, _, tuples := readRequest()
	return getItems(tuples[0])
}

// readRequest returns the request's kind, the index of the first tuple to run, and the tuples to run.
func readRequest() (kind, start int, tuples []any) {
	header := decoder{bytes: readBytes(16)}
	kind, payload := header.readInt32(), decoder{bytes: readBytes(header.readInt32())}
	start, end := header.readInt32(), header.readInt32()
	tuples = getItems(payload.readValue())
	if kind == callsRequest || kind == stepsRequest {
		tuples = tuples[start:end]
	}
	return kind, start, tuples
}

func readBytes(count int) []byte {
	bytes := make([]byte, count)
	if _, err := io.ReadFull(requestFile, bytes); err != nil {
		os.Exit(1)
	}
	return bytes
}

// decoder reads the grader's values, which are trusted.
type decoder struct {
	bytes           []byte
	internedStrings []string
}

func (d *decoder) readUint(byteCount int) (number uint64) {
	for index, octet := range d.bytes[:byteCount] {
		number |= uint64(octet) << (8 * index)
	}
	d.bytes = d.bytes[byteCount:]
	return number
}

func (d *decoder) readInt32() int {
	return int(int32(d.readUint(4)))
}

func (d *decoder) readValue() any {
	switch tag := byte(d.readUint(1)); tag {
	case 'T', 'F':
		return tag == 'T'
	case 'i':
		return d.readInt32()
	case 'l':
		return d.readLargeInteger()
	case 'g':
		return math.Float64frombits(d.readUint(8))
	case 'u', 0xf4:
		length := d.readInt32()
		text := string(d.bytes[:length])
		d.bytes = d.bytes[length:]
		if tag != 'u' {
			d.internedStrings = append(d.internedStrings, text)
		}
		return text
	case 'r':
		return d.internedStrings[d.readInt32()]
	case '[', '(', '<', '>':
		items := make([]any, d.readInt32())
		for index := range items {
			items[index] = d.readValue()
		}
		if tag == '>' {
			tag = '<'
		}
		return container{tag, items}
	case '{':
		var pairs []any
		for d.bytes[0] != '0' {
			pairs = append(pairs, container{'(', []any{d.readValue(), d.readValue()}})
		}
		d.readUint(1)
		return container{tag, pairs}
	}
	return nil
}

func (d *decoder) readLargeInteger() any {
	prefix, digitCount := "0b0", d.readInt32()
	if digitCount < 0 {
		prefix, digitCount = "-0b0", -digitCount
	}
	digits := make([]string, digitCount)
	for index := digitCount - 1; index >= 0; index-- {
		digits[index] = strconv.FormatUint(d.readUint(2)|1<<digitBits, 2)[1:]
	}
	text := prefix + strings.Join(digits, "")
	if number, err := strconv.ParseInt(text, 0, 0); err == nil {
		return int(number)
	}
	return bigInteger(text)
}
