import java.util.*;

class Stack {
    private int capacity;
    private final List<Integer> items = new ArrayList<>();

    Stack(int capacity) { this.capacity = capacity; }

    static Stack of(int[] items) {
        Stack stack = new Stack(items.length);
        for (int item : items) stack.push(item);
        return stack;
    }

    int getCapacity() { return capacity; }
    void setCapacity(int capacity) { this.capacity = capacity; }
    void push(int item) { items.add(item); }
    void pushAll(Stack other) { items.addAll(other.items); }
    boolean isEmpty() { return items.isEmpty(); }
    List<Integer> toList() { return List.copyOf(items); }
    int size() { return items.size(); }
    int get(int index) { return items.get(index); }

    int pop() {
        if (items.isEmpty()) throw new IllegalStateException("the stack is empty");
        return items.remove(items.size() - 1);
    }

    @Override public String toString() { return "Stack of " + items.size(); }
    @Override public boolean equals(Object other) { return items.equals(((Stack) other).items); }
}
