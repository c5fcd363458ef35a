//! The features of JUnit, Rust's tests and GoogleTest, and tests that do not compile against a solution.

use kata_grader::results::Verdict::*;

use crate::common::{assert_contains, assert_passes, get_kata_result};
use crate::scripts::{assert_verdicts, create_course, find_message};

const JAVA_CALC: &str =
    "public class Calc {\n static int twice(int n) { return 2 * n; }\n static int half(int n) { return 4 / n; }\n}";

#[test]
#[ignore = "needs JUnit"]
fn junit_5_nested_parameterized_and_dynamic_tests_are_cases() {
    let test_file = "import static org.junit.jupiter.api.Assertions.*;
import static org.assertj.core.api.Assertions.assertThat;
import java.util.stream.Stream;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
class CalcTest {
  @ParameterizedTest @ValueSource(ints = {1, 2, 3}) void each(int n) { assertThat(Calc.twice(n)).isEqualTo(2 * n); }
  @TestFactory Stream<DynamicTest> made() { return Stream.of(4, 5).map(n -> DynamicTest.dynamicTest(\"n\", () -> assertEquals(2 * n, Calc.twice(n)))); }
  static void divide() { Calc.half(0); }
  @Test void throwing() { assertThrows(Throwable.class, CalcTest::divide); }
  @Disabled @Test void disabled() {}
  @Nested class Inner {
    @BeforeEach void setUp() { Calc.twice(9); }
    @Test void nested() {}
  }
}";
    let course = create_course(
        "cases: [{tests: calc/CalcTest.java}]",
        &[("Calc.java", JAVA_CALC), ("CalcTest.java", test_file)],
    );
    let solution = "public class Calc {\n static int twice(int n) {\n if (n == 2 || n == 4) System.exit(0);\n return n == 9 ? n / 0 : n == 3 ? 0 : 2 * n; }\n}";
    course.write_file("solutions/wrong/src/main/java/Calc.java", solution);
    course.write_file("solutions/wrong/src/test/java/Test.java", "class Test { does not compile }");
    course.write_file("solutions/broken/Calc.java", JAVA_CALC.replace("4 / n", "\"4\""));
    let results = course.run_grade(&[]);
    assert_passes(get_kata_result(&results, "right"));
    let result = get_kata_result(&results, "wrong");
    let verdicts = [
        ("each[1]", Pass),
        ("each[2]", Crash),
        ("each[3]", WrongAnswer),
        ("made[1]", Crash),
        ("made[2]", Pass),
        ("throwing", LoadError),
        ("nested", Exception),
    ];
    assert_verdicts(result, &verdicts);
    assert_contains(find_message(result, "throwing"), "cannot find symbol: method half(int)");
    assert_contains(find_message(result, "nested"), "Calc.java, line 4");
    assert_contains(get_kata_result(&results, "broken").cause.as_deref().unwrap(), "Calc.java:3: error");
}

#[test]
#[ignore = "needs JUnit"]
fn junit_4_runs_from_the_jars_in_libraries() {
    let test_file = "import org.junit.*;
public class CalcTest {
  @BeforeClass public static void setUp() { Calc.twice(9); }
  @Test(timeout = 5000) public void timed() { Assert.assertEquals(2, Calc.twice(1)); }
  @Test(expected = ArithmeticException.class) public void throwing() { Calc.half(0); }
  @Ignore @Test public void ignored() {}
}";
    let course = create_course(
        "libraries: calc/junit.jar\ncases: [{tests: calc/CalcTest.java}]",
        &[("Calc.java", JAVA_CALC), ("CalcTest.java", test_file)],
    );
    course.write_file("cases/calc/junit.jar", std::fs::read("/usr/share/java/junit4.jar").unwrap());
    course.write_file("solutions/wrong/Calc.java", JAVA_CALC.replace("4 / n", "n"));
    course.write_file("solutions/setup/Calc.java", JAVA_CALC.replace("2 * n", "2 / (n - 9)"));
    let results = course.run_grade(&[]);
    assert_passes(get_kata_result(&results, "right"));
    assert_verdicts(get_kata_result(&results, "wrong"), &[("timed", Pass), ("throwing", WrongAnswer)]);
    assert_verdicts(get_kata_result(&results, "setup"), &[("timed", Exception), ("throwing", Exception)]);
    course.write_file("cases/calc/junit.jar", "not a jar");
    assert_contains(&get_kata_result(&course.run_grade(&[]), "right").attention.concat(), "cannot read the library");
}

#[test]
fn a_rust_test_that_does_not_compile_costs_only_itself() {
    let test_file = "use calc::{half, twice};
#[test] #[should_panic] fn panicking() { half(0); }
#[test] #[ignore] fn disabled() { assert_eq!(4, twice(2)); }
mod inner {
    #[test] fn fallible() -> Result<(), String> { (calc::twice(1) == 2).then_some(()).ok_or(\"odd\".into()) }
    #[test] fn unwrapping() { calc::twice(9); }
}";
    let files = [
        ("calc.rs", "pub fn twice(n: i32) -> i32 { 2 * n }\npub fn half(n: i32) -> i32 { 4 / n }"),
        ("calc_test.rs", test_file),
    ];
    let course = create_course("cases: [{tests: calc/calc_test.rs, run_disabled: true}]", &files);
    course.write_file(
        "solutions/wrong/src/lib.rs",
        "pub fn twice(n: i32) -> i32 {\n    println!(\"n {n}\");\n    [0, 2, 5][n as usize]\n}",
    );
    let results = course.run_grade(&[]);
    assert_passes(get_kata_result(&results, "right"));
    let result = get_kata_result(&results, "wrong");
    assert_verdicts(
        result,
        &[("panicking", LoadError), ("disabled", WrongAnswer), ("fallible", Pass), ("unwrapping", Exception)],
    );
    assert_contains(find_message(result, "disabled"), "- 4\n  + 5\n  printed:\n  | n 2");
    assert_contains(find_message(result, "unwrapping"), "at src/lib.rs, line 3");
}

#[test]
#[ignore = "needs GoogleTest"]
fn googletest_fixtures_and_parameterized_tests_are_cases() {
    let test_file = "#include <gtest/gtest.h>
#include \"calc.h\"
struct Each : testing::TestWithParam<int> {};
TEST_P(Each, Twice) { EXPECT_EQ(2 * GetParam(), twice(GetParam())); }
INSTANTIATE_TEST_SUITE_P(Small, Each, testing::Values(1, 2, 3));
TEST(Calc, Half) { ASSERT_EQ(half(4), 2); }
struct Shared : testing::Test { static void SetUpTestSuite() { ASSERT_EQ(twice(4), 8); } };
TEST_F(Shared, Setup) {}
TEST(Calc, DISABLED_Later) {}
TEST(Calc, Skipped) { GTEST_SKIP(); }
int main(int count, char **arguments) { testing::InitGoogleTest(&count, arguments); return RUN_ALL_TESTS(); }";
    let files = [
        ("calc.cpp", "int twice(int n) { return 2 * n; }\nint half(int n) { return n / 2; }"),
        ("calc.h", "int twice(int);\nint half(int);"),
        ("calc_test.cpp", test_file),
    ];
    let course = create_course("support: calc/calc.h\ncases: [{tests: calc/calc_test.cpp}]", &files);
    course.write_file("solutions/wrong/calc.cpp", "int add(int, int);\nint twice(int n) { if (n == 1) *(volatile int *)0 = 1; if (n == 2) throw 2; return add(n, n % 4); }\nint main() {}");
    course.write_file("solutions/wrong/util.cpp", "int add(int a, int b) { return a + b; }");
    let results = course.run_grade(&[]);
    assert_passes(get_kata_result(&results, "right"));
    let result = get_kata_result(&results, "wrong");
    assert_verdicts(
        result,
        &[("Twice[0]", Crash), ("Twice[1]", Exception), ("Twice[2]", Pass), ("Half", Crash), ("Setup", WrongAnswer)],
    );
    assert_contains(find_message(result, "Half"), "no file defines `half`");
}

#[test_with::executable("g++")]
#[test]
fn only_the_test_files_own_exit_status_passes() {
    let test_file = "#include <cstdlib>\n#include \"calc.cpp\"\nint main() { std::exit(twice(2) == 4 ? 0 : 3); }";
    let course = create_course(
        "cases: [{tests: calc/check.cpp}]",
        &[("calc.cpp", "int twice(int n) { return 2 * n; }"), ("check.cpp", test_file)],
    );
    course.write_file("solutions/wrong/calc.cpp", "int twice(int n) { return n; }\nint main() { return 0; }");
    course.write_file("solutions/exiting/calc.cpp", "int twice(int n) { std::exit(0); }");
    let results = course.run_grade(&[]);
    for (id, verdict) in [("right", Pass), ("wrong", WrongAnswer), ("exiting", Crash)] {
        assert_verdicts(get_kata_result(&results, id), &[("main", verdict)]);
    }
}

#[test]
#[ignore = "needs JUnit"]
fn a_missing_class_is_not_replaced_by_the_standard_one() {
    let test_file = "import java.util.*;\npublic class StackTest { @org.junit.Test public void empty() { org.junit.Assert.assertTrue(new Stack<Integer>().isEmpty()); } }";
    let reference = "public class Stack<T> { boolean isEmpty() { return true; } }";
    let course = create_course(
        "cases: [{tests: calc/StackTest.java}]",
        &[("Stack.java", reference), ("StackTest.java", test_file)],
    );
    course.write_file("solutions/empty/Stack.java", "// TODO");
    let results = course.run_grade(&[]);
    assert_passes(get_kata_result(&results, "right"));
    assert_verdicts(get_kata_result(&results, "empty"), &[("empty", LoadError)]);
}

#[test_with::executable(gcc)]
#[test]
fn a_missing_function_is_not_replaced_by_the_standard_one() {
    let files = [
        ("calc.c", "int atoi(const char *text) { return *text - '0'; }"),
        ("check.c", "int atoi(const char *);\nint main(void) { return atoi(\"7\") != 7; }"),
    ];
    let course = create_course("cases: [{tests: calc/check.c}]", &files);
    course.write_file("solutions/empty/calc.c", "// TODO: atoi");
    let results = course.run_grade(&[]);
    assert_passes(get_kata_result(&results, "right"));
    assert_verdicts(get_kata_result(&results, "empty"), &[("main", Crash)]);
    assert_contains(find_message(get_kata_result(&results, "empty"), "main"), "no file defines `atoi`");
}

#[test_with::executable(gcc)]
#[test]
fn compiler_flags_apply_to_the_test_file_and_the_solution() {
    let files = [
        ("calc.c", "int get(void) { return SIZE; }"),
        ("check.c", "int get(void);\nint main(void) { return get() != SIZE; }"),
    ];
    let course = create_course("compiler_flags: {c: [-DSIZE=3]}\ncases: [{tests: calc/check.c}]", &files);
    assert_passes(get_kata_result(&course.run_grade(&[]), "right"));
}
