package worker

import "reflect"

// nodeShape gives the roles of a struct's fields in a linked list or a tree.
type nodeShape struct {
	tag         byte
	valueIndex  int
	linkIndices []any
}

type nodeShapeKey struct {
	nodeType reflect.Type
	usage    string
}

var nodeShapes = map[nodeShapeKey]*nodeShape{}

// findNodeShape returns nil unless the grader finds t to be a node for usage, as a `node` query defines that.
func findNodeShape(t reflect.Type, usage string) *nodeShape {
	shape, isCached := nodeShapes[nodeShapeKey{t, usage}]
	if !isCached {
		var fields []any
		for index := 0; index < t.NumField(); index++ {
			fields = append(fields, []any{normalizeName(t.Field(index).Name), t.Field(index).Type == reflect.PointerTo(t)})
		}
		if answer := sendQuery("node", usage, []any{[]any{t.Name(), fields}}); len(answer) > 0 {
			shape = &nodeShape{answer[1].(string)[0], answer[2].(int), getItems(answer[3])}
		}
		nodeShapes[nodeShapeKey{t, usage}] = shape
	}
	return shape
}

func (c converter) findShapeForLiteral(t reflect.Type, literal container) *nodeShape {
	if literal.tag == 'L' || literal.tag == 'B' {
		return findNodeShape(t, string(rune(literal.tag)))
	} else if literal.tag == '[' && c.isLenient {
		return findNodeShape(t, "")
	}
	return nil
}

// linkNodes points root to nodes that hold values, which are in level order for a tree.
func (shape *nodeShape) linkNodes(root reflect.Value, values []any) bool {
	links := []reflect.Value{root}
	for index := 0; index < min(len(values), len(links)); index++ {
		if values[index] == nil && shape.tag == 'B' {
			continue
		}
		links[index].Set(reflect.New(root.Type().Elem()))
		node := links[index].Elem()
		if !(converter{true}).assignValue(getField(node, shape.valueIndex), values[index]) {
			return false
		}
		for _, linkIndex := range shape.linkIndices {
			links = append(links, getField(node, linkIndex.(int)))
		}
	}
	return true
}

func (shape *nodeShape) listValues(root reflect.Value, valueHint any) container {
	values, nodes := container{tag: shape.tag}, []reflect.Value{root}
	for visitCount := 0; len(nodes) > 0; nodes, visitCount = nodes[1:], visitCount+1 {
		if visitCount > maxValues {
			panic(event{"result_too_large"})
		}
		if node := nodes[0]; node.IsValid() {
			values.items = append(values.items, object{getField(node, shape.valueIndex), valueHint})
			for _, linkIndex := range shape.linkIndices {
				nodes = append(nodes, getField(node, linkIndex.(int)).Elem())
			}
		} else if shape.tag == 'B' {
			values.items = append(values.items, nil)
		}
	}
	return values
}
