import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class LeapTest {
    @Test
    public void commonYear() {
        assertEquals(false, Leap.isLeap(2023));
    }

    @Test
    public void century() {
        assertEquals(false, Leap.isLeap(1900));
    }

    @Test
    public void leapYear() {
        assertEquals(true, Leap.isLeap(2024));
    }
}
