import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

/** The case's time limit is far above a linear solution's time, and far below a quadratic one's. */
class RunningTimeTest {
    private static final int ITEM_COUNT = 500_000;

    @Test
    void operationsTakeConstantTime() {
        LinkedFifo<Integer> queue = new LinkedFifo<>();
        for (int item = 0; item < ITEM_COUNT; item++) {
            queue.add(item);
        }
        for (int item = 0; item < ITEM_COUNT; item++) {
            assertEquals(item, queue.remove());
        }
    }
}
