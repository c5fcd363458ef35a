//! What is particular to Go.

use kata_grader::results::Verdict::*;

use crate::common::{Course, assert_contains, assert_passes, get_kata_result, get_message, get_verdicts};

/// Grades one student, whose `files` are paths and texts, and asserts that every kata passes.
#[track_caller]
pub fn assert_all_pass(katas: &[&str], files: &[(&str, &str)]) {
    let course = Course::new();
    katas.iter().enumerate().for_each(|(index, kata)| _ = course.write_file(&format!("cases/k{index}.yaml"), kata));
    files.iter().for_each(|(path, text)| _ = course.write_file(&format!("solutions/s/{path}"), text));
    let results = course.run_grade(&[]);
    assert_eq!(results.students[0].katas.len(), katas.len());
    results.students[0].katas.iter().for_each(assert_passes);
}

#[test_with::executable(go)]
#[test]
fn the_declared_types_decide_what_a_rune_and_a_second_result_mean() {
    let katas = [
        "function: count_letters\ncases: [{args: [aba], expected: {a: 2, b: 1}}]",
        "function: get_code\ncases: [{args: [a], expected: 97}]",
        "function: mark_cell\ncases: [{args: [[[a, b]]], args_after: [[[x, b]]]}]",
        "function: find_first\ncases: [{args: [[4]], expected: 4}, {args: [[]], expected: null}]",
        "function: divide\ncases: [{args: [7, 2], expected: [3, 1]}, {args: [1, 0], raises: true}]",
        "function: count_up\ncases: [{args: [2], expected: [0, 1]}]",
        "function: largest\ncases: [{args: [[b, c]], expected: c}, {args: [[1.5, 0.5]], expected: 1.5}]",
        "function: square\ncases: [{args: [-100000000000000000000], expected: 10000000000000000000000000000000000000000}]",
    ];
    let source = r#"package kata
import ("cmp"; "iter"; "math/big"; "slices")
func CountLetters(text string) map[rune]int { counts := map[rune]int{}; for _, c := range text { counts[c]++ }; return counts }
func GetCode(letter rune) rune { return letter }
func MarkCell(board [][]byte) { board[0][0] = 'x' }
func FindFirst(items []int) (int, bool) { if len(items) == 0 { return 0, false }; return items[0], true }
func Divide(a, b int) (int, int) { return a / b, a % b }
func CountUp(count int) iter.Seq[int] { return slices.Values([]int{0, 1, 2}[:count]) }
func Largest[S ~[]E, E cmp.Ordered](items S) E { return slices.Max(items) }
func Square(number *big.Int) *big.Int { return number.Mul(number, number) }
type Number interface{ ~int | ~float64 }
const huge = 1 << 100
"#;
    assert_all_pass(&katas, &[("kata.go", source)]);
}

#[test_with::executable(go)]
#[test]
fn a_package_has_only_the_files_that_it_needs() {
    let katas = [
        "function: double\ncases: [{args: [2], expected: 4}, {require: {constructs: [loop]}}]",
        "program: true\nfile: greet.go\ncases: [{stdin: Ada, stdout: 'Hello, Ada'}, {argv: [x], exit_code: 2},
          {require: {constructs: [loop]}}, {allow: {imports: [fmt, os]}}]",
        "class: Counter\ncases: [{steps: [c = Counter(), c.add(2), {run: c.total, expected: 2}]}]",
    ];
    let files = [
        ("double.go", "package main\nfunc double(n int) int { return add(n, n) }\nfunc main() {}"),
        ("helpers.go", "package main\nfunc add(a, b int) int { for range b { a++ }; return a }"),
        ("double_test.go", "package main\nimport \"example.org/absent\"\nfunc TestDouble() {}"),
        ("broken.go", "package main\nfunc unrelated() { return 1 }"),
        (
            "greet.go",
            "package main\nimport (\"fmt\"; \"os\"; \"example.org/lab/text\")
            func main() { if len(os.Args) > 1 { os.Exit(2) }; var name string; fmt.Print(\"Name? \"); fmt.Scan(&name); fmt.Println(text.Greet(name)) }",
        ),
        ("text/text.go", "package text\nfunc Greet(name string) string { for { return \"Hello, \" + name } }"),
        ("counter.go", "package main\ntype base struct{ total int }\ntype Counter struct{ base }"),
        ("counter_methods.go", "package main\nfunc (b *base) add(n int) { b.total += n }"),
    ];
    assert_all_pass(&katas, &files);
}

#[test_with::executable(go)]
#[test]
fn failures_name_their_cause() {
    let course = Course::with_files(&[
        ("cases/task.yaml", "function: task\ncases: [{args: [1], expected: 1}, {args: [-1], raises: true}]"),
        ("solutions/index/task.go", "package main\n\nfunc task(n int) int {\n\treturn []int{}[n]\n}"),
        ("solutions/deadlock/task.go", "package main\nfunc task(n int) int { return <-make(chan int) }"),
        ("solutions/mismatch/task.go", "package main\nfunc task(n string) int { return 1 }"),
        (
            "solutions/stub/task.go",
            "package main\nimport \"errors\"\nfunc task(n int) (int, error) { return 0, errors.New(\"\") }",
        ),
        ("solutions/vendor/task.go", "package main\nimport \"example.org/x\"\nfunc task(n int) int { return x.Y }"),
        ("solutions/unimported/task.go", "func task(n int) int { return len(strconv.Itoa(n)) }"),
        (
            "solutions/initializer/task.go",
            "package main\nvar x = []int{}[len(y)]\nvar y string\nfunc task(n int) int { return x }",
        ),
    ]);
    let results = course.run_grade(&[]);
    for (student, verdicts, text) in [
        ("index", [Exception, Pass], "task.go, line 4"),
        ("deadlock", [Crash; 2], "a deadlock"),
        ("mismatch", [Exception; 2], "parameter 1 has the type `string`"),
        ("stub", [Exception; 2], ""),
        ("vendor", [Ungraded; 2], "example.org/x"),
        ("unimported", [LoadError; 2], "undefined: strconv"),
        ("initializer", [LoadError; 2], "an initializer"),
    ] {
        let result = get_kata_result(&results, student);
        assert_eq!(get_verdicts(result), verdicts, "{result:#?}");
        assert_contains(result.cause.as_deref().unwrap_or_else(|| get_message(result, 0)), text);
    }
}

#[test_with::executable(go)]
#[test]
fn rules_resolve_names() {
    let kata = "function: task\ncases:
  - forbid: {calls: [sort.Ints]}
  - forbid: {imports: [sort]}
  - forbid: {constructs: [recursion]}
  - forbid: {constructs: [global]}
  - forbid: {constructs: [loop]}";
    let violating_source = "package main\nimport order \"sort\"\nvar count int\ntype box struct{}
        func (b box) run(items []int) { order.Ints(items); for range items { count++ } }
        func task(items []int) { var visit func(); visit = func() { visit() }; b := box{}; b.run(items) }";
    let clean_source = "package main\nimport \"sort\"\nvar count int\nconst limit = 1
        func other(items []int) { sort.Ints(items); for { other(items) } }
        func task(items []int) int { count := limit; other := len(items); return count + other }";
    let results = Course::with_files(&[
        ("cases/task.yaml", kata),
        ("solutions/violating.go", violating_source),
        ("solutions/clean.go", clean_source),
    ])
    .run_grade(&[]);
    assert_eq!(get_verdicts(get_kata_result(&results, "violating")), [RuleViolation; 5]);
    assert_passes(get_kata_result(&results, "clean"));
}

#[test_with::executable(go, dotnet)]
#[test]
fn implicit_imports_supply_names_that_the_solution_does_not_define() {
    let kata = "function: sort_text\nimplicit_imports: true\ncases: [{args: [ba], expected: ab}]";
    let go_source = "var sort = slices.Sort[[]string]
        func sortText(text string) string { letters := strings.Split(text, \"\"); sort(letters); return strings.Join(letters, \"\") }";
    let csharp_source = "class Regex { public static char[] Sort(string text) => [.. text.Order()]; }
        class Solution { public string SortText(string text) => new StringBuilder().Append(Regex.Sort(text)).ToString(); }";
    assert_all_pass(&[kata], &[("a.go", go_source)]);
    assert_all_pass(&[kata], &[("a.cs", csharp_source)]);
}

#[test_with::executable(go)]
#[test]
#[ignore = "it builds the whole standard library"]
fn any_standard_package_can_be_imported() {
    let source = "package main\nimport \"encoding/json\"
        func encode(items []int) (string, error) { text, err := json.Marshal(items); return string(text), err }";
    assert_all_pass(&["function: encode\ncases: [{args: [[1, 2]], expected: '[1,2]'}]"], &[("a.go", source)]);
}
