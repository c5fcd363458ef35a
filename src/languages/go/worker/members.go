package worker

import (
	"fmt"
	"reflect"
	"unicode"
)

// Definition is a row of the table that the grader generates, since reflection cannot list a package or reach an
// unexported method.
type Definition struct {
	// Kind is "function", "constructor", "static", "method", "variable", "constant" or "class".
	Kind, Name string
	// Owner is the type's name, for a static function.
	Owner string
	// Value is a function or a method expression, a variable's address, a constant, or a nil pointer to a type. It is
	// nil for a definition that the table cannot refer to.
	Value any
}

// member is a definition, or a field, of the struct that the embedded fields at path lead to.
type member struct {
	Definition
	path []int
}

// class is a type as the receiver of its static functions.
type class struct{ Name string }

// binding is the grader's choice among members, for one operation.
type binding struct {
	members  []member
	attempts []any
	failure  any
	// resultHint and isOptional describe the result that the kata declares.
	resultHint any
	isOptional bool
}

type bindingKey struct {
	operation, name string
	argumentCount   int
	// owner is nil for the top level, a class, or the receiver's reflect.Type.
	owner any
}

var (
	definitions     []Definition
	constants       = map[reflect.Type][]Definition{}
	bindings        = map[bindingKey]*binding{}
	normalizedNames = map[string]string{}
	errorType       = reflect.TypeFor[error]()
)

func normalizeName(name string) string {
	if _, isCached := normalizedNames[name]; !isCached {
		normalizedNames[name] = sendQuery("normalize", name)[0].(string)
	}
	return normalizedNames[name]
}

// registerDefinitions also takes the constants of each named integer or string type as an enum.
func registerDefinitions(table []Definition) {
	definitions = table
	for _, definition := range table {
		value := reflect.ValueOf(definition.Value)
		if definition.Kind == "constant" && value.IsValid() && value.Type().PkgPath() == "main" && !value.CanFloat() {
			constants[value.Type()] = append(constants[value.Type()], definition)
		}
	}
}

func findConstant(t reflect.Type, text string) (reflect.Value, bool) {
	var match reflect.Value
	for _, constant := range constants[t] {
		if value := reflect.ValueOf(constant.Value); t.Kind() == reflect.String && value.String() == text {
			return value, true
		} else if constant.Name == text || !match.IsValid() && normalizeName(constant.Name) == normalizeName(text) {
			match = value
		}
	}
	return match, match.IsValid()
}

func findConstantName(value reflect.Value) (string, bool) {
	if len(constants) > 0 && value.IsValid() {
		for _, constant := range constants[value.Type()] {
			if value.Equal(reflect.ValueOf(constant.Value)) {
				return constant.Name, true
			}
		}
	}
	return "", false
}

// listGlobals returns the top level, with the static functions of className first.
func listGlobals(className string) (members []member) {
	constructedNames := map[string]bool{}
	for _, definition := range definitions {
		constructedNames[definition.Name] = constructedNames[definition.Name] || definition.Kind == "constructor"
		if definition.Kind == "static" && definition.Owner == className {
			members = append(members, member{Definition: definition})
		}
	}
	for _, definition := range definitions {
		if definition.Kind != "static" && definition.Kind != "method" {
			members = append(members, member{Definition: definition})
		}
		if definition.Kind == "class" && definition.Value != nil && !constructedNames[definition.Name] {
			members = append(members, listLiteralConstructors(definition.Name, reflect.TypeOf(definition.Value).Elem())...)
		}
	}
	return members
}

// listLiteralConstructors returns functions for the zero value of t, and for a literal with every field.
func listLiteralConstructors(name string, t reflect.Type) (members []member) {
	parameterLists := [][]reflect.Type{nil, {t}}
	if t.Kind() == reflect.Struct {
		parameterLists[1] = nil
		for index := 0; index < t.NumField(); index++ {
			parameterLists[1] = append(parameterLists[1], t.Field(index).Type)
		}
	}
	for _, parameters := range parameterLists {
		function := reflect.MakeFunc(reflect.FuncOf(parameters, []reflect.Type{t}, false), func(arguments []reflect.Value) []reflect.Value {
			result := reflect.New(t).Elem()
			for index, argument := range arguments {
				if t.Kind() != reflect.Struct {
					return arguments
				}
				getField(result, index).Set(argument)
			}
			if t.Kind() == reflect.Map {
				result.Set(reflect.MakeMap(t))
			}
			return []reflect.Value{result}
		})
		members = append(members, member{Definition: Definition{Kind: "constructor", Name: name, Value: function.Interface()}})
	}
	return members
}

// listMembers returns the methods and fields of t, and then those that its embedded fields promote.
func listMembers(t reflect.Type, path []int) (members []member) {
	for _, definition := range definitions {
		if definition.Kind == "method" && definition.Value != nil && reflect.TypeOf(definition.Value).In(0).Elem() == t {
			members = append(members, member{definition, path})
		}
	}
	var promotedMembers []member
	for index := 0; t.Kind() == reflect.Struct && isSolutionType(t) && index < t.NumField(); index++ {
		field, fieldPath := t.Field(index), append(path[:len(path):len(path)], index)
		members = append(members, member{Definition{Kind: "field", Name: field.Name}, fieldPath})
		if field.Type.Kind() == reflect.Pointer {
			field.Type = field.Type.Elem()
		}
		if field.Anonymous && len(path) < maxEmbeddingDepth {
			promotedMembers = append(promotedMembers, listMembers(field.Type, fieldPath)...)
		}
	}
	return append(members, promotedMembers...)
}

// maxEmbeddingDepth ends the recursion for a struct that embeds a pointer to itself.
const maxEmbeddingDepth = 8

func (m member) describeMember() []any {
	kind, visibility, parameterCount := m.Kind, "public", -1
	switch kind {
	case "function", "static":
		kind = "method"
	case "variable", "constant":
		kind = "field"
	}
	if m.Kind != "constructor" && !unicode.IsUpper([]rune(m.Name + " ")[0]) {
		visibility = "internal"
	}
	if t := reflect.TypeOf(m.Value); t != nil && t.Kind() == reflect.Func && !t.IsVariadic() {
		if parameterCount = t.NumIn(); m.Kind == "method" {
			parameterCount--
		}
	}
	return []any{m.Name, kind, "", visibility, parameterCount}
}

func bindMember(key bindingKey) *binding {
	if bindings[key] != nil {
		return bindings[key]
	}
	var b binding
	receiverClass, _ := key.owner.(class)
	if t, isType := key.owner.(reflect.Type); isType {
		b.members, receiverClass.Name = listMembers(t, nil), formatType(t)
	} else {
		b.members = listGlobals(receiverClass.Name)
	}
	var descriptions []any
	for _, m := range b.members {
		descriptions = append(descriptions, m.describeMember())
	}
	answer := sendQuery("member", key.operation, key.name, key.argumentCount, receiverClass.Name, descriptions)
	result := sendQuery("result_hint", key.name)
	b.attempts, b.failure, b.resultHint, b.isOptional = getItems(answer[0]), answer[1], result[0], result[1].(bool)
	bindings[key] = &b
	return &b
}

// invokeMember uses the first member that accepts values. Each literal that a call can change becomes its argument.
func (b *binding) invokeMember(receiver reflect.Value, values []any) any {
	if len(b.attempts) == 0 {
		panic(event(getItems(b.failure)))
	}
	var mismatch string
	for _, attempt := range b.attempts {
		m, c := b.members[getItems(attempt)[0].(int)], converter{getItems(attempt)[1].(bool)}
		target := receiver
		for _, index := range m.path {
			target = getField(dereference(target), index)
		}
		value := reflect.ValueOf(m.Value)
		switch {
		case m.Kind == "class":
			return class{m.Name}
		case m.Kind == "field":
			return b.accessVariable(target, values)
		case !value.IsValid():
			replyFile.Write(encodeEvent([]any{"unsupported", "the grader cannot instantiate or refer to `" + m.Name + "`"}))
			panic(event{"signature_mismatch", "`" + m.Name + "` cannot be used"})
		case m.Kind == "constant":
			return b.accessVariable(copyValue(value), nil)
		case m.Kind == "variable":
			return b.accessVariable(value.Elem(), values)
		}
		var arguments []reflect.Value
		if m.Kind == "method" {
			arguments = append(arguments, getAddress(target))
		}
		result, message := b.callFunction(value, c, arguments, values)
		if message == "" {
			return result
		} else if mismatch == "" && c.isLenient {
			mismatch = "in `" + m.Name + "`, " + message
		}
	}
	panic(event{"signature_mismatch", mismatch})
}

func (b *binding) accessVariable(variable reflect.Value, values []any) any {
	if len(values) == 0 {
		return object{variable, b.resultHint}
	}
	assignOrPanic(variable, values[0])
	return nil
}

// callFunction appends values to arguments and calls function, or returns a message on the one that does not fit.
func (b *binding) callFunction(function reflect.Value, c converter, arguments []reflect.Value, values []any) (any, string) {
	t, receiverCount, call := function.Type(), len(arguments), function.Call
	parameterCount, givenValues := t.NumIn()-receiverCount, values
	if t.IsVariadic() {
		call = function.CallSlice
		lastIndex := parameterCount - 1
		if len(values) > lastIndex && (len(values) > parameterCount || !c.assignValue(reflect.New(t.In(t.NumIn()-1)).Elem(), values[lastIndex])) {
			values = append(values[:lastIndex:lastIndex], container{'[', values[lastIndex:]})
		}
	}
	if len(values) > parameterCount {
		return nil, fmt.Sprintf("the function has %d parameter(s), but the case passes %d argument(s)", parameterCount, len(values))
	}
	for index := 0; index < parameterCount; index++ {
		argument, value, problem := reflect.New(t.In(receiverCount+index)).Elem(), any(nil), "but the case omits that argument"
		if index < len(values) {
			value = values[index]
		}
		if !c.assignValue(argument, value) {
			if index < len(values) {
				problem = "which does not accept " + describeValue(value)
			}
			return nil, fmt.Sprintf("parameter %d has the type `%s`, %s", index+1, formatType(argument.Type()), problem)
		}
		arguments = append(arguments, argument)
	}
	for index, value := range values {
		_, isContainer := value.(container)
		_, isText := value.(string)
		// For spread arguments, values is a copy, and givenValues keeps its literals.
		if argument := arguments[receiverCount+index]; &values[0] == &givenValues[0] && (isContainer || isText && argument.Kind() == reflect.Slice) {
			values[index] = object{argument, value}
		}
	}
	return b.combineResults(call(arguments), t), ""
}

// combineResults raises a last result of the type error, and makes several others a tuple.
func (b *binding) combineResults(results []reflect.Value, function reflect.Type) any {
	if lastIndex := len(results) - 1; lastIndex >= 0 && function.Out(lastIndex) == errorType {
		if !results[lastIndex].IsNil() {
			panic(results[lastIndex].Interface())
		}
		results = results[:lastIndex]
	}
	if b.isOptional && len(results) == 2 && results[1].Kind() == reflect.Bool && getItemHint(b.resultHint, 1) != true {
		if !results[1].Bool() {
			return nil
		}
		results = results[:1]
	}
	switch len(results) {
	case 0:
		return void{}
	case 1:
		if kind := results[0].Kind(); b.isOptional && (kind == reflect.Slice || kind == reflect.Map) && results[0].IsNil() {
			return nil
		}
		return object{makeAddressable(results[0]), b.resultHint}
	}
	items := make([]any, len(results))
	for index, result := range results {
		items[index] = object{makeAddressable(result), getItemHint(b.resultHint, index)}
	}
	return container{'(', items}
}

// dereference follows pointers and interfaces. The result is addressable, or invalid after a nil.
func dereference(value reflect.Value) reflect.Value {
	for value.Kind() == reflect.Pointer || value.Kind() == reflect.Interface {
		value = value.Elem()
	}
	if !value.IsValid() {
		return value
	}
	return makeAddressable(value)
}

// getAddress returns a method's receiver, which may be a nil pointer.
func getAddress(receiver reflect.Value) reflect.Value {
	if value := dereference(receiver); value.IsValid() {
		return value.Addr()
	}
	return receiver
}
