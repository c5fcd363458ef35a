package kata.worker;

/** Ends a step with a protocol event. It is an `Error`, so that a solution's `catch (Exception e)` does not catch it. */
final class Event extends Error {
    private static final long serialVersionUID = 1;
    final transient Object[] items;

    Event(Object... items) {
        super(null, null, false, false);
        this.items = items;
    }
}
