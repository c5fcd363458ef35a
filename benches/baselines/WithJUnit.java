import org.junit.runner.JUnitCore;
import org.junit.runner.Result;

/** Runs `CourseTest` on the student's classes, and prints the number of tests that pass. */
public class WithJUnit {
    public static void main(String[] arguments) {
        Result result = JUnitCore.runClasses(CourseTest.class);
        System.out.println(result.getRunCount() - result.getFailureCount());
    }
}
