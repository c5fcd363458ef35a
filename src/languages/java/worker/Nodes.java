package kata.worker;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.*;

/** A class of the student's whose objects form a linked list or a binary tree. */
final class Nodes {
    /** By class and usage. The value is null for a class that is no node. */
    static final Map<List<Object>, Nodes> CACHE = new HashMap<>();

    final Field value;
    final int tag;
    private final Class<?> type;
    private final List<Field> linkFields = new ArrayList<>();

    private Nodes(Class<?> type, List<Field> fields, Items shape) {
        this.type = type;
        tag = ((String) shape.get(1)).charAt(0);
        value = fields.get((Integer) shape.get(2));
        for (Object index : shape.getItems(3)) linkFields.add(fields.get((Integer) index));
    }

    /** Null unless the grader finds `type` to be a node for `usage`, as a `node` query defines that. */
    static Nodes findShape(Class<?> type, String usage) {
        List<Object> key = Arrays.<Object>asList(type, usage);
        if (CACHE.containsKey(key)) return CACHE.get(key);
        List<Field> fields = Members.listInstanceFields(type);
        List<Object[]> descriptions = new ArrayList<>();
        for (Field field : fields) {
            descriptions.add(new Object[] {field.getName(), field.getType() == Object.class ? null : field.getType().isAssignableFrom(type)});
        }
        Items shape = Channel.sendQuery("node", usage, new Object[][] {{type.getSimpleName(), descriptions}});
        CACHE.put(key, shape.isEmpty() ? null : new Nodes(type, fields, shape));
        return CACHE.get(key);
    }

    /** The root of the nodes that hold `values`, which are in level order for a tree. */
    Object linkNodes(List<Object> values) throws ReflectiveOperationException {
        List<Object> nodes = new ArrayList<>();
        for (Object item : values) nodes.add(item == null && tag == 'B' ? null : createNode(item));
        int childIndex = 1;
        for (Object node : nodes) {
            for (int linkIndex = 0; node != null && linkIndex < linkFields.size(); linkIndex++, childIndex++) {
                linkFields.get(linkIndex).set(node, childIndex < nodes.size() ? nodes.get(childIndex) : null);
            }
        }
        return nodes.isEmpty() ? null : nodes.get(0);
    }

    /** The constructor may take any of the fields, so it gets defaults, and the value is set afterwards. */
    private Object createNode(Object item) throws ReflectiveOperationException {
        Constructor<?> constructor = Members.listConstructors(type)[0];
        Class<?>[] types = constructor.getParameterTypes();
        Object[] arguments = new Object[types.length];
        for (int index = 0; index < types.length; index++) {
            arguments[index] = types[index] == value.getType() ? item : Array.get(Array.newInstance(types[index], 1), 0);
        }
        if (Members.isInner(type)) arguments[0] = Members.createInstance(type.getEnclosingClass());
        constructor.setAccessible(true);
        Object node = constructor.newInstance(arguments);
        value.set(node, item);
        return node;
    }

    Items listValues(Object root) throws IllegalAccessException {
        Items values = new Items(tag);
        List<Object> nodes = new ArrayList<>();
        nodes.add(root);
        for (int index = 0; index < nodes.size(); index++) {
            if (index > Reply.maxValues) throw Reply.RESULT_TOO_LARGE;
            Object node = nodes.get(index);
            if (node != null || tag == 'B') values.add(node == null ? null : value.get(node));
            for (int linkIndex = 0; node != null && linkIndex < linkFields.size(); linkIndex++) nodes.add(linkFields.get(linkIndex).get(node));
        }
        return values;
    }
}
