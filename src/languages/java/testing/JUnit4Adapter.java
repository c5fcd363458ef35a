package kata.tests;

import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Runs the class that its first argument names under JUnit 4. */
public final class JUnit4Adapter extends RunListener {
    /** The test that JUnit reports in place of those of an invalid class. */
    private static final String INVALID_CLASS_TEST = "initializationError";

    public static void main(String[] classNames) {
        Events.exitAfter(() -> {
            Runner runner = Request.aClass(Events.loadClass(classNames[0])).getRunner();
            Events.sendEvent("loaded");
            try {
                new FinishedTestFilter().apply(runner);
            } catch (NoTestsRemainException allFinished) {
                return;
            }
            JUnitCore core = new JUnitCore();
            core.addListener(new JUnit4Adapter());
            core.run(runner);
        });
    }

    private static boolean isTest(Description description) {
        return description.getMethodName() != null && !description.getMethodName().equals(INVALID_CLASS_TEST);
    }

    private static String getId(Description description) {
        return isTest(description) ? description.getClassName() + "#" + description.getMethodName() : "";
    }

    @Override
    public void testStarted(Description description) {
        if (isTest(description)) {
            Events.startTest(getId(description), description.getMethodName(), description.getClassName());
        }
    }

    @Override
    public void testFailure(Failure failure) {
        Events.reportError(getId(failure.getDescription()), failure.getException());
    }

    @Override
    public void testAssumptionFailure(Failure failure) {
        Events.reportSkip(getId(failure.getDescription()), failure.getException());
    }

    @Override
    public void testFinished(Description description) {
        if (isTest(description)) {
            Events.endTest(getId(description));
        }
    }

    private static final class FinishedTestFilter extends Filter {
        @Override
        public boolean shouldRun(Description description) {
            return !isTest(description) || !Events.FINISHED_IDS.contains(getId(description));
        }

        @Override
        public String describe() {
            return "the tests that have not run";
        }
    }
}
