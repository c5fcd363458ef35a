//! Sharing a process or a compiler between katas and runs changes no verdict and leaks nothing.

use kata_grader::results::Results;

use crate::common::{Course, assert_passes, get_message};

/// Three katas for `f`, `g` and `h`, each of which returns the total call count of all three.
fn create_counting_course() -> Course {
    let course = Course::new();
    for name in ["f", "g", "h"] {
        let cases = "{args: [0], expected: 1}, {args: [0], expected: 2}, {args: [4242], expected: 3, hidden: true}";
        course
            .write_file(&format!("cases/{name}.yaml"), format!("function: {name}\ntime_limit: 0.5\ncases: [{cases}]"));
    }
    course
}

fn assert_matches_isolated_runs(course: &Course, combined_results: &Results) {
    for (index, name) in ["f", "g", "h"].into_iter().enumerate() {
        for (isolated_student, student) in
            course.run_grade(&["--kata", name, "--jobs", "1"]).students.iter().zip(&combined_results.students)
        {
            assert_eq!(isolated_student.katas[0], student.katas[index], "{}", student.id);
        }
    }
}

#[test_with::executable(node, javac)]
#[test]
fn global_state_is_reset_between_katas() {
    let course = create_counting_course();
    let render_definitions = |template: &str| ["f", "g", "h"].map(|name| template.replace("NAME", name)).join("\n");
    let python_functions = render_definitions("def NAME(x): return count()");
    let javascript_functions = render_definitions("function NAME(x) { return count() }");
    let java_methods = render_definitions("static int NAME(int x) { return count(); }");
    for (path, source) in [
        ("global.py", format!("calls = []\ndef count(): return len(calls.append(1) or calls)\n{python_functions}")),
        (
            "module.py",
            format!(
                "import math\ndef count():\n    math.e = int(math.e % 1 == 0 and math.e) + 1\n    return math.e\n{python_functions}"
            ),
        ),
        (
            "file.py",
            format!(
                "def count():\n    with open('n', 'a') as file: return file.write('x') * file.tell()\n{python_functions}"
            ),
        ),
        (
            "limit.py",
            format!(
                "import sys\ndef count():\n    sys.setrecursionlimit(sys.getrecursionlimit() + 100)\n    return sys.getrecursionlimit() % 1000 // 100\n{python_functions}"
            ),
        ),
        ("variable.js", format!("let calls = 0;\nconst count = () => ++calls;\n{javascript_functions}")),
        (
            "implicit.js",
            format!(
                "const count = () => calls = (typeof calls === 'undefined' ? 0 : calls) + 1;\n{javascript_functions}"
            ),
        ),
        ("built_in.js", format!("const count = () => Math.calls = (Math.calls ?? 0) + 1;\n{javascript_functions}")),
        ("exported.mjs", format!("let calls = 0;\nexport const count = () => ++calls;\n{javascript_functions}")),
        (
            "field.java",
            format!("class A {{ static int calls; static int count() {{ return ++calls; }}\n{java_methods} }}"),
        ),
        (
            "property.java",
            format!(
                "class A {{ static int count() {{ System.setProperty(\"n\", System.getProperty(\"n\", \"\") + \"x\"); return System.getProperty(\"n\").length(); }}\n{java_methods} }}"
            ),
        ),
    ] {
        course.write_file(&format!("solutions/{path}"), source);
    }
    course.run_grade(&[]).students.iter().flat_map(|student| &student.katas).for_each(assert_passes);
}

#[test_with::executable(node)]
#[test]
fn a_fault_in_one_kata_is_isolated_and_leaks_no_hidden_input() {
    let course = create_counting_course();
    course.write_file("solutions/endless.py", "def f(x): return 1\ndef g(x):\n    while x: pass\ndef h(x): return 2");
    course.write_file("solutions/exits.py", "def f(x): exit(3)\ndef g(x): return print('g')\ndef h(x): return 2");
    course.write_file(
        "solutions/large_allocation.py",
        "def f(x): return 1\ndef g(x): return len(b'x' * 9_000_000_000)\ndef h(x): return 3",
    );
    course.write_file("solutions/stateful.py", "seen = []\ndef f(x): return seen.append(x) or seen\ng = h = f");
    course.write_file("solutions/stateful_global.js", "function f(x) { const self = (function () { return this })(); (self.seen ??= []).push(x); return self.seen }\nconst g = f, h = f;");
    let results = course.run_grade(&[]);
    assert_matches_isolated_runs(&course, &results);
    for result in results.students.iter().flat_map(|student| &student.katas) {
        assert!(!get_message(result, 0).contains("4242") && !get_message(result, 1).contains("4242"), "{result:#?}");
    }
    let passed_count: f64 = results.students.iter().map(|student| student.score.unwrap().0).sum();
    assert!(course.run_kata(&["test"]).stdout.contains(&format!(" {passed_count} passed;")));
}

#[test_with::executable(javac)]
#[test]
fn java_program_state_is_reset_between_runs() {
    let cases = "[{stdin: \"1\\nunread\\n\", stdout: 1 1}, {stdin: 2, stdout: 1 2}, {stdin: 9, stdout: 1 9, exit_code: 9}, {stdin: 3, stdout: 1 3}]";
    let body = "java.util.Scanner in = new java.util.Scanner(System.in); int n = in.nextInt(); in.close(); \
        System.out.print(++runs + \" \" + n); System.out.close(); System.setOut(null); if (n == 9) System.exit(9);";
    let course = Course::with_files(&[
        ("cases/k.yaml", &format!("program: true\ncases: {cases}")),
        (
            "solutions/a/Main.java",
            &format!(
                "class Main {{ static int runs; public static void main(String[] a) {{ {body} }} }}\nclass Secret {{}}"
            ),
        ),
        ("solutions/b/Main.java", "class Main { public static void main(String[] a) { new Secret(); } }"),
    ]);
    let results = course.run_grade(&["--jobs", "1"]);
    assert_passes(&results.students[0].katas[0]);
    assert!(
        results.students[1].katas[0].cause.as_ref().unwrap().contains("cannot find symbol"),
        "one student's classes were on another's class path"
    );
}
