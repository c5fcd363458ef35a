/** A first-in, first-out queue whose every operation takes constant time. */
public interface Fifo<T> {
    void add(T item);

    /** Throws NoSuchElementException if the queue is empty. */
    T remove();

    int size();
}
