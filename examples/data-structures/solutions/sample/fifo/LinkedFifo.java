import java.util.NoSuchElementException;

public class LinkedFifo<T> implements Fifo<T> {
    private static class Node<T> {
        T item;
        Node<T> next;
    }

    private Node<T> head = new Node<>();
    private Node<T> tail = head;
    private int size;

    public void add(T item) {
        Node<T> last = tail;
        tail = last.next = new Node<>();
        tail.item = item;
        size++;
    }

    public T remove() {
        if (size == 0) {
            throw new NoSuchElementException();
        }
        head = head.next;
        size--;
        return head.item;
    }

    public int size() {
        return size;
    }
}
