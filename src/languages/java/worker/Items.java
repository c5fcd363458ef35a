package kata.worker;

import java.util.ArrayList;

/** A container of a request, which has no Java type until a parameter gives it one. A mapping is a list of pairs. */
final class Items extends ArrayList<Object> {
    private static final long serialVersionUID = 1;
    final int tag;

    Items(int tag) {
        this.tag = tag;
    }

    static Items of(int tag, Iterable<?> values) {
        Items items = new Items(tag);
        for (Object value : values) items.add(value);
        return items;
    }

    Items getItems(int index) {
        return (Items) get(index);
    }
}
