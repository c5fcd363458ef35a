package calendar;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class LeapTest {
    @Test
    void commonYear() {
        assertEquals(false, Leap.isLeap(2023));
    }

    @Test
    void century() {
        assertEquals(false, Leap.isLeap(1900));
    }

    @Test
    void leapYear() {
        assertEquals(true, Leap.isLeap(2024));
    }
}
