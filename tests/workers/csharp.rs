//! What is particular to C#.

use kata_grader::results::Verdict::*;

use crate::common::{Course, assert_contains, assert_passes, get_kata_result, get_message, get_verdicts};
use crate::go::assert_all_pass;

#[test_with::executable(dotnet)]
#[test]
fn the_parameter_types_decide_each_conversion() {
    let katas = [
        "function: sum_corners\ncases: [{args: [[[1, 2], [3, 4]]], expected: 5}]",
        "function: describe\ncases: [{args: [1], expected: int}, {args: [1.5], expected: double}, {args: [a], expected: string}]",
        "function: largest\ncases: [{args: [[b, c]], expected: c}]",
        "function: divide\ncases: [{args: [7, 2], expected: [3, 1]}, {args: [1, 0], raises: {csharp: ArithmeticException}}]",
        "function: add_all\ncases: [{args: [1, 2, 3], expected: 6}, {args: [], expected: 0}]",
        "function: count_letters\ncases: [{args: [aba], expected: {a: 2, b: 1}}]",
        "class: Bag\ncases: [{steps: [b = Bag(), b.add('x'), {run: len(b), expected: 1}, {run: 'b.items[0]', expected: x}]}]",
        "class: Point\ncases: [{run: 'Point() == Point(0, 0)', expected: true}]",
    ];
    let source = r#"Console.WriteLine(Console.ReadLine());
static int SumCorners(int[,] grid) => grid[0, 0] + grid[1, 1];
class Bag<T> where T : IComparable<T> { public List<T> Items { get; } = []; public void Add(T item) => Items.Add(item); public int Count() => Items.Count; }
record struct Point(int X, int Y);
class Functions {
    public string Describe(double value) => "double";
    public string Describe(int value) => "int";
    public string Describe(string value) => "string";
    public T Largest<T>(IEnumerable<T> items) where T : IComparable<T> => items.Max();
    public async Task<(int, int)> Divide(int a, int b) { await Task.Yield(); return (a / b, a % b); }
    public decimal AddAll(params decimal[] items) => items.Sum();
    public Dictionary<char, int> CountLetters(string text) => text.GroupBy(c => c).ToDictionary(g => g.Key, g => g.Count());
}"#;
    assert_all_pass(&katas, &[("Program.cs", source)]);
}

#[test_with::executable(dotnet)]
#[test]
fn a_build_has_only_the_files_that_it_needs() {
    let katas = [
        "function: twice\ncases: [{args: [2], expected: 4}, {require: {constructs: [loop]}}]",
        "program: true\nfile: Greet.cs\ncases: [{stdin: \"Ada\\n\\n\", stdout: 'Hello, Ada'}]",
    ];
    let files = [
        (
            "Twice.cs",
            "using Lab;\nclass Doubler { public static int Twice(int n) => n.Plus(n); static void Main() {} }",
        ),
        (
            "Lab/Sums.cs",
            "namespace Lab;\nstatic class Sums { public static int Plus(this int a, int b) { while (b-- > 0) a++; return a; } }",
        ),
        ("Tests.cs", "using Xunit;\nclass Tests { [Fact] public void Twice() {} }"),
        ("Broken.cs", "class Unrelated { int Get() => \"\"; }"),
        (
            "Greet.cs",
            "Console.Clear(); Console.Write(\"Name? \"); Console.WriteLine(Text.Greet(Console.ReadLine())); Console.ReadKey();",
        ),
        ("Strings.cs", "class Text { public static string Greet(string name) => $\"Hello, {name}\"; }"),
    ];
    assert_all_pass(&katas, &files);
}

#[test_with::executable(dotnet)]
#[test]
fn failures_name_their_cause() {
    let course = Course::with_files(&[
        ("cases/task.yaml", "function: solve\ncases: [{args: [[1]], expected: 1}, {args: [[]], raises: true}]"),
        ("solutions/index/A.cs", "class A {\n  static int Solve(int[] n) {\n    return n[5];\n  }\n}"),
        ("solutions/mismatch/A.cs", "class A { static int Solve(string n) => 1; }"),
        ("solutions/stub/A.cs", "class A { static int Solve(int[] n) => throw new NotImplementedException(); }"),
        ("solutions/span/A.cs", "class A { static int Solve(Span<int> n) => n[0]; }"),
        ("solutions/vendor/A.cs", "using Newtonsoft.Json;\nclass A { static int Solve(int[] n) => 1; }"),
        ("solutions/misspelled/A.cs", "using Sytem;\nclass A { static int Solve(int[] n) => 1; }"),
        ("solutions/initializer/A.cs", "class A { static int x = int.Parse(\"x\"); static int Solve(int[] n) => x; }"),
    ]);
    let results = course.run_grade(&[]);
    for (student, verdicts, text) in [
        ("index", [Exception, Pass], "A.cs, line 3"),
        ("mismatch", [Exception; 2], "parameter 1 has the type `String`"),
        ("stub", [Exception; 2], "NotImplementedException"),
        ("span", [Ungraded; 2], "a span"),
        ("vendor", [Ungraded; 2], "Newtonsoft.Json"),
        ("misspelled", [LoadError; 2], "A.cs:1:7"),
        ("initializer", [Exception; 2], "TypeInitializationException"),
    ] {
        let result = get_kata_result(&results, student);
        assert_eq!(get_verdicts(result), verdicts, "{result:#?}");
        assert_contains(result.cause.as_deref().unwrap_or_else(|| get_message(result, 0)), text);
    }
}

#[test_with::executable(dotnet)]
#[test]
fn rules_resolve_names() {
    let kata = "function: solve\ncases:
  - forbid: {calls: [Array.Sort]}
  - forbid: {calls: [OrderBy]}
  - forbid: {imports: [System.Text]}
  - forbid: {imports: [System.Linq]}
  - forbid: {constructs: [recursion]}
  - forbid: {constructs: [global]}
  - forbid: {constructs: [loop]}";
    let violating_source = "using System.Text;\nclass A { static int count;
        int Size { get { foreach (var c in new StringBuilder().ToString()) count++; return 1; } }
        void Solve(int[] items) { Array.Sort<int>(items); items?.OrderBy(x => Size); Visit(); void Visit() => Visit(); } }";
    let clean_source = "using System.Text;\nclass A { static int count; const int Limit = 1;
        void Other(int[] items) { Array.Sort(items); while (true) Other(items.OrderBy(x => new StringBuilder()).ToArray()); }
        int Solve(int[] items) { var count = Limit; return count + items.Length; } }";
    let results = Course::with_files(&[
        ("cases/task.yaml", kata),
        ("solutions/violating.cs", violating_source),
        ("solutions/clean.cs", clean_source),
    ])
    .run_grade(&[]);
    assert_eq!(get_verdicts(get_kata_result(&results, "violating")), [RuleViolation; 7]);
    assert_passes(get_kata_result(&results, "clean"));
}

#[test_with::executable(dotnet)]
#[test]
fn any_top_level_statement_makes_a_program() {
    let files =
        [("Start.cs", "new Game().Play();"), ("Game.cs", "class Game { public void Play() => Console.Write(7); }")];
    assert_all_pass(&["program: true\ncases: [{stdout: '7'}]"], &files);
}
