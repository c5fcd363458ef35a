package worker

import (
	"fmt"
	"reflect"
)

var (
	variables     = map[string]any{}
	containerTags = map[string]byte{"list": '[', "tuple": '(', "fraction": '(', "set": '<', "linked_list": 'L', "tree": 'B'}
)

func callTarget(arguments []any) any {
	return bindMember(bindingKey{"function", targetNames[0].(string), len(arguments), nil}).invokeMember(reflect.Value{}, arguments)
}

// runStep interprets instructions. docs/protocol.md lists the operations.
func runStep(instructions []any) any {
	variables[""] = void{}
	for _, item := range instructions {
		instruction := getItems(item)
		operands, variableIndices := getItems(instruction[3]), getItems(instruction[4])
		values := append([]any(nil), operands...)
		for _, index := range variableIndices {
			value := variables[operands[index.(int)].(string)]
			if _, isVoid := value.(void); isVoid {
				value = nil
			}
			values[index.(int)] = value
		}
		result := runInstruction(instruction[0].(string), instruction[2].(string), values, func() {
			for _, index := range variableIndices {
				variables[operands[index.(int)].(string)] = values[index.(int)]
			}
		})
		variables[instruction[1].(string)] = result
	}
	return variables[""]
}

// runInstruction calls storeOperands even if the solution panics, since it may have changed its arguments first.
func runInstruction(operation, name string, values []any, storeOperands func()) any {
	defer storeOperands()
	switch operation {
	case "reset":
		variables = map[string]any{"": void{}}
		return nil
	case "copy":
		return values[0]
	case "list", "tuple", "fraction", "set", "linked_list", "tree":
		return container{containerTags[operation], values}
	case "dict":
		pairs := container{tag: '{'}
		for index := 0; index < len(values); index += 2 {
			pairs.items = append(pairs.items, container{'(', values[index : index+2]})
		}
		return pairs
	case "get", "call":
		if name == "" {
			return callTarget(values)
		}
		return detachValue(bindMember(bindingKey{operation, name, len(values), nil}).invokeMember(reflect.Value{}, values))
	}
	if receiver, isClass := values[0].(class); isClass {
		return detachValue(bindMember(bindingKey{operation, name, len(values) - 1, receiver}).invokeMember(reflect.Value{}, values[1:]))
	}
	receiver, isObject := values[0].(object)
	if !isObject {
		receiver = object{assignOrPanic(reflect.New(anyType).Elem(), values[0]), values[0]}
		if _, isContainer := values[0].(container); isContainer && operation == "set_item" {
			values[0] = receiver
		}
	}
	return detachValue(runReceiverOperation(operation, name, receiver, values[1:]))
}

// detachValue copies a variable or an item, so that a later assignment to it does not change the result. A struct
// stays in place, so that a step can set a field of a field.
func detachValue(result any) any {
	if value, isObject := result.(object); isObject && value.Kind() != reflect.Struct {
		return object{copyValue(value.Value), value.hint}
	}
	return result
}

func runReceiverOperation(operation, name string, receiver object, values []any) any {
	value, t := dereference(receiver.Value), receiver.Type()
	if value.IsValid() {
		t = value.Type()
	} else if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	b, kind := bindMember(bindingKey{operation, name, len(values), t}), value.Kind()
	if kind == reflect.String {
		value = reflect.ValueOf([]rune(value.String()))
		receiver.hint = container{'[', []any{""}}
	}
	isSequence := kind == reflect.Slice || kind == reflect.Array || kind == reflect.String
	switch {
	case len(b.attempts) > 0:
	case operation == "equals":
		other, isObject := values[0].(object)
		isEqual := isObject && receiver.Type() == other.Type() && receiver.Comparable() && receiver.Equal(other.Value)
		return isEqual || sendQuery("equals", receiver, values[0], false)[0].(bool)
	case operation == "str":
		return fmt.Sprint(receiver.Interface())
	case operation == "len" && (isSequence || kind == reflect.Map):
		return value.Len()
	case operation == "call_value" && kind == reflect.Func:
		result, message := b.callFunction(value, converter{true}, nil, values)
		if message != "" {
			panic(event{"signature_mismatch", message})
		}
		return result
	case operation == "get_item" && isSequence:
		index := findIndex(value.Len(), values[0])
		return object{value.Index(index), getItemHint(receiver.hint, index)}
	case operation == "set_item" && isSequence:
		return b.accessVariable(value.Index(findIndex(value.Len(), values[0])), values[1:])
	case operation == "get_item" && kind == reflect.Map:
		keys, keyObjects := value.MapKeys(), []any{}
		for _, key := range keys {
			keyObjects = append(keyObjects, object{key, getItemHint(receiver.hint, 0)})
		}
		return object{copyValue(value.MapIndex(keys[findIndex(keyObjects, values[0])])), getItemHint(receiver.hint, 1)}
	case operation == "set_item" && kind == reflect.Map:
		value.SetMapIndex(assignOrPanic(reflect.New(t.Key()).Elem(), values[0]), assignOrPanic(reflect.New(t.Elem()).Elem(), values[1]))
		return nil
	}
	return b.invokeMember(receiver.Value, values)
}

// findIndex takes a sequence's length or a mapping's keys as its domain.
func findIndex(domain, key any) int {
	answer := sendQuery("index", domain, key)
	if answer[0] == nil {
		panic(event(getItems(answer[1])))
	}
	return answer[0].(int)
}
