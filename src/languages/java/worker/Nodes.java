package kata.worker;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;

/** A class of the student's whose objects form a linked list or a binary tree. */
final class Nodes {
    private static final String[][] LINK_NAMES = {{"left", "right"}, {"next"}};

    final Field value;
    private final Class<?> type;
    private final List<Field> linkFields;

    private Nodes(Class<?> type, Field value, List<Field> linkFields) {
        this.type = type;
        this.value = value;
        this.linkFields = linkFields;
    }

    /** Null unless `type` has a value and its links. */
    static Nodes inspectClass(Class<?> type) {
        List<Field> fields = Members.listInstanceFields(type), valueFields = new ArrayList<>();
        for (String name : new String[] {"val", "value", "data"}) valueFields.addAll(Members.filterByName(fields, name));
        for (String[] names : LINK_NAMES) {
            List<Field> linkFields = new ArrayList<>();
            for (String name : names) {
                for (Field link : Members.filterByName(fields, name)) if (link.getType().isAssignableFrom(type)) linkFields.add(link);
            }
            if (!valueFields.isEmpty() && linkFields.size() == names.length) return new Nodes(type, valueFields.get(0), linkFields);
        }
        return null;
    }

    int getTag() {
        return linkFields.size() == 1 ? 'L' : 'B';
    }

    /** The root of the nodes that hold `values`, which are in level order for a tree. */
    Object linkNodes(List<Object> values) throws ReflectiveOperationException {
        List<Object> nodes = new ArrayList<>();
        for (Object item : values) nodes.add(item == null && getTag() == 'B' ? null : createNode(item));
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
        Constructor<?> constructor = Members.sortMembers(type.getDeclaredConstructors())[0];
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
        Items values = new Items(getTag());
        List<Object> nodes = new ArrayList<>();
        nodes.add(root);
        for (int index = 0; index < nodes.size(); index++) {
            if (index > Reply.maxValues) throw Reply.RESULT_TOO_LARGE;
            Object node = nodes.get(index);
            if (node != null || getTag() == 'B') values.add(node == null ? null : value.get(node));
            for (int linkIndex = 0; node != null && linkIndex < linkFields.size(); linkIndex++) nodes.add(linkFields.get(linkIndex).get(node));
        }
        return values;
    }
}
