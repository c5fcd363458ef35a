//! Differential tests: a shared process gives the verdicts of a new one.

use std::process::{Command, Stdio};

use kata_grader::results::Verdict;

use crate::common::{Course, get_verdicts};

const KATA_NAMES: [&str; 3] = ["f", "g", "h"];

/// A statement that changes some state outside the student's file, and an expression that is true only after that.
type Effect = (&'static str, &'static str);

const PYTHON_EFFECTS: &[Effect] = &[
    ("import calendar; calendar.setfirstweekday(6)", "__import__('calendar').firstweekday() == 6"),
    ("import json; json.JSONEncoder.item_separator = ';'", "';' in __import__('json').JSONEncoder().encode([1, 2])"),
    ("import random; random.random()", "__import__('random').random() > 0.8"),
    ("import math; math.e = 3", "__import__('math').e == 3"),
    ("import os; os.environ['A'] = 'a'", "'A' in __import__('os').environ"),
    ("import os; os.chdir('..')", "not __import__('os').path.exists('helper.py')"),
    ("import decimal; decimal.getcontext().prec = 5", "__import__('decimal').getcontext().prec == 5"),
    ("import sys; sys.setrecursionlimit(5000)", "__import__('sys').getrecursionlimit() == 5000"),
    ("import helper; helper.seen.append(1)", "bool(__import__('helper').seen)"),
    ("print.__self__.marker = 1", "hasattr(print.__self__, 'marker')"),
    ("ListNode.marker = 1", "hasattr(ListNode, 'marker')"),
    ("open('marker', 'w').close()", "__import__('os').path.exists('marker')"),
    ("class A: pass\n    A.all = [A() for _ in range(9)]", "bool(hash(Item()) & 1)"),
];
const JAVASCRIPT_EFFECTS: &[Effect] = &[
    ("Array.prototype.sum = () => 0", "'sum' in []"),
    ("const m = Math; m.abs = () => 7", "Math.abs(1) === 7"),
    ("marker = 1", "typeof marker === 'number'"),
    ("require('util').marker = 1", "'marker' in require('util')"),
    ("require('./helper').seen.push(1)", "require('./helper').seen.length > 0"),
    ("process.env.A = 'a'", "'A' in process.env"),
    ("process.chdir('..')", "!require('fs').existsSync('helper.js')"),
    ("require('fs').writeFileSync('marker', '')", "require('fs').existsSync('marker')"),
    ("ListNode.prototype.marker = 1", "'marker' in new ListNode()"),
];
const JAVA_EFFECTS: &[Effect] = &[
    ("System.setProperty(\"a\", \"a\")", "System.getProperty(\"a\") != null"),
    ("Locale.setDefault(Locale.GERMANY)", "String.format(\"%.1f\", 1.5).contains(\",\")"),
    ("Math.random()", "Math.random() < 0.5"),
    ("new Object().hashCode()", "new HashSet<>(Arrays.asList(Suit.values())).iterator().next().ordinal() % 2 == 0"),
    ("new java.io.FileWriter(\"marker\").close()", "new java.io.File(\"marker\").exists()"),
];

/// For each effect, students whose functions make it, test for it, or test for its absence, in seeded orders.
fn list_function_bodies(effects: &[Effect], students_per_effect: usize) -> Vec<[(&'static str, String); 3]> {
    let mut state = 7u32;
    let mut draw_index = |count: u32| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        ((state >> 16) % count) as usize
    };
    let effects = effects.iter().flat_map(|effect| std::iter::repeat_n(effect, students_per_effect));
    let build_bodies = |(statement, expression): &Effect| {
        let mut bodies = [
            (*statement, "1 == 1".to_owned()),
            ("", (*expression).to_owned()),
            ("", format!("({expression}) == (0 == 1)")),
        ];
        bodies.swap(1, 1 + draw_index(2));
        bodies.swap(0, draw_index(2));
        bodies
    };
    effects.map(build_bodies).collect()
}

/// `write_student` gets a student's directory, and each function's name, statement and result.
fn assert_course_equals_single_katas(
    effects: &[Effect],
    students_per_effect: usize,
    write_student: impl Fn(&Course, &str, [(&str, &str, &str); 3]),
) {
    let course = Course::new();
    for name in KATA_NAMES {
        let cases = "[{args: [0], expected: true}, {args: [1], expected: true, hidden: true}]";
        course.write_file(&format!("cases/{name}.yaml"), format!("function: {name}\ncases: {cases}"));
    }
    for (index, bodies) in list_function_bodies(effects, students_per_effect).iter().enumerate() {
        let functions = [0, 1, 2].map(|index| (KATA_NAMES[index], bodies[index].0, &bodies[index].1[..]));
        write_student(&course, &format!("solutions/s{index:02}"), functions);
    }
    let (course_results, mut verdicts) = (course.run_grade(&[]), Vec::new());
    for (index, name) in KATA_NAMES.into_iter().enumerate() {
        for (lone_student, student) in course.run_grade(&["--kata", name]).students.iter().zip(&course_results.students)
        {
            let result = &student.katas[index];
            assert_eq!(get_verdicts(&lone_student.katas[0]), get_verdicts(result), "{}: {result:#?}", student.id);
            verdicts.extend(get_verdicts(result));
        }
    }
    assert!(verdicts.contains(&Verdict::Pass) && verdicts.contains(&Verdict::WrongAnswer));
    assert!(verdicts.iter().all(|verdict| matches!(verdict, Verdict::Pass | Verdict::WrongAnswer)), "{verdicts:?}");
}

#[test]
fn a_python_verdict_in_a_course_equals_the_verdict_alone() {
    assert_course_equals_single_katas(PYTHON_EFFECTS, 3, |course, directory, functions| {
        course.write_file(&format!("{directory}/helper.py"), "seen = []");
        for (name, statement, result) in functions {
            let source = format!("import os\nclass Item: pass\ndef {name}(n):\n    {statement}\n    return {result}");
            course.write_file(&format!("{directory}/{name}.py"), source);
        }
    });
}

#[test]
fn a_failure_that_a_librarys_private_state_causes_is_not_kept() {
    let course = Course::new();
    for name in KATA_NAMES {
        course.write_file(
            &format!("cases/{name}.yaml"),
            format!("function: {name}\ncases: [{{args: [], expected: true}}]"),
        );
    }
    let source = "import csv\ndef f(): return csv.field_size_limit(1) > 1\ndef get_limit(): return csv.field_size_limit()\n\
                  def g(): return get_limit() > 1\ndef h():\n    import csv as module\n    return module.field_size_limit() > 1";
    crate::assert_all_pass(&course.write_file("solutions/s.py", source).run_grade(&[]));
}

#[test]
fn a_python_program_ends_as_in_a_plain_run() {
    let files = [
        ("file.py", "file = open(1, 'w', closefd=False)\nfile.write('1')"),
        ("handler.py", "import atexit\natexit.register(print, 1)"),
        ("finalizer.py", "class A:\n    def __del__(self): print(1)\na = A()"),
        ("generator.py", "def g():\n    try: yield\n    finally: print(1)\nitems = g()\nnext(items)"),
        ("thread.py", "import threading\nthreading.Timer(0.05, print, [1]).start()"),
        ("plain.py", "print(1, end='')"),
    ];
    crate::assert_all_pass(&crate::grade_files("program: true\ncases: [{stdout: 1}]", &files));
}

#[test_with::executable(node)]
#[test]
fn a_node_program_prints_as_in_a_plain_run() {
    let files = [
        ("mixed.js", "console.log('a'); process.stdout.write('  b'); console.log('%s', 1)"),
        ("grouped.js", "console.group('a'); console.info('b1')"),
        (
            "patched.js",
            "const { stdout } = process, write = stdout.write;\nstdout.write = () => write.call(stdout, 'a\\n  b1');\nconsole.log()",
        ),
    ];
    crate::assert_all_pass(&crate::grade_files("program: true\ncases: [{stdout: \"a\\n  b1\"}]", &files));
}

#[test_with::executable(node)]
#[test]
fn a_javascript_verdict_in_a_course_equals_the_verdict_alone() {
    assert_course_equals_single_katas(JAVASCRIPT_EFFECTS, 2, |course, directory, functions| {
        let source =
            functions.map(|(name, statement, result)| format!("function {name}(n) {{ {statement}; return {result} }}"));
        course.write_file(&format!("{directory}/helper.js"), "exports.seen = [];");
        course.write_file(&format!("{directory}/main.js"), source.join("\n"));
    });
}

#[test_with::executable(javac)]
#[test]
fn a_java_verdict_in_a_course_equals_the_verdict_alone() {
    assert_course_equals_single_katas(JAVA_EFFECTS, 1, |course, directory, functions| {
        let methods = functions.map(|(name, statement, result)| {
            format!("static boolean {name}(int n) throws Exception {{ {statement}; return {result}; }}")
        });
        let source =
            format!("import java.util.*;\nenum Suit {{ A, B, C, D }}\nclass Main {{\n{}\n}}", methods.join("\n"));
        course.write_file(&format!("{directory}/Main.java"), source);
    });
}

#[test_with::executable(javac)]
#[test]
fn a_java_programs_verdict_equals_that_of_a_plain_run() {
    let bodies = [
        "System.out.println(new Scanner(System.in).next());",
        "new Scanner(System.in).close(); System.out.println(new Scanner(System.in).next());",
        "System.out.close(); System.out.println(new Scanner(System.in).next());",
        "new Thread(() -> { nap(); System.out.println(new Scanner(System.in).next()); }).start();",
        "System.out.println(new Scanner(System.in).next()); new Thread(() -> { nap(); System.out.println(0); }).start();",
        "System.out.println(new Scanner(System.in).next() + System.getProperty(\"a\", \"\")); System.setProperty(\"a\", \"a\");",
        "System.out.println(new Scanner(System.in).next() + (new java.io.File(\"a\").createNewFile() ? \"\" : \"a\"));",
        "System.out.println(new Scanner(System.in).next()); Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println(0)));",
    ];
    let course = Course::with_files(&[
        ("cases/k.yaml", "program: true\ncases: [{stdin: 1, stdout: 1}, {stdin: 1, stdout: 1}]"),
        ("input", "1\n"),
    ]);
    for (index, body) in bodies.iter().enumerate() {
        let nap = "static void nap() { try { Thread.sleep(50); } catch (Exception error) {} }";
        let source = format!(
            "import java.util.*;\nclass Main{index} {{ {nap} public static void main(String[] a) throws Exception {{ {body} }} }}"
        );
        course.write_file(&format!("solutions/{index}/Main{index}.java"), source);
    }
    let students = course.run_grade(&[]).students;
    let create_command = |program| {
        let mut command = Command::new(program);
        command.current_dir(course.get_path("")).stderr(Stdio::null());
        command
    };
    let paths = (0..bodies.len()).map(|index| format!("solutions/{index}/Main{index}.java"));
    assert!(create_command("javac").args(["-d", "."]).args(paths).status().unwrap().success());
    for (index, student) in students.iter().enumerate() {
        let input = std::fs::File::open(course.get_path("input")).unwrap();
        let output = create_command("java").arg(format!("Main{index}")).stdin(input).output().unwrap();
        let is_correct = output.status.success() && output.stdout == b"1\n";
        let passes = get_verdicts(&student.katas[0]).into_iter().map(|verdict| verdict == Verdict::Pass);
        assert_eq!(passes.collect::<Vec<_>>(), [is_correct; 2], "{}: {:#?}", bodies[index], student.katas[0]);
    }
}
