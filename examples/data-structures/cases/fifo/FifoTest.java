import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.NoSuchElementException;
import org.junit.jupiter.api.Test;

class FifoTest {
    private final LinkedFifo<String> queue = new LinkedFifo<>();

    @Test
    void removesTheOldestItem() {
        queue.add("a");
        queue.add("b");
        assertEquals("a", queue.remove());
        assertEquals(1, queue.size());
    }

    @Test
    void throwsWhenEmpty() {
        queue.add("a");
        queue.remove();
        assertThrows(NoSuchElementException.class, () -> queue.remove());
    }
}
