//! What happens while a file loads costs only the cases that depend on it.

use kata_grader::results::Verdict::*;

use crate::common::{
    CommandOutput, Course, assert_contains, build_python_command, get_kata_result, get_message, get_verdicts,
};
use crate::{DOUBLE_KATA, assert_all_pass, create_course, grade_files, render_notebook};

/// Grades with a virtual environment in which `source` is the installed package `package`.
fn grade_with_package(course: &Course, source: &str) -> kata_grader::results::Results {
    let environment = tempfile::tempdir().unwrap();
    assert!(
        build_python_command()
            .args(["-m", "venv", "--without-pip"])
            .arg(environment.path())
            .status()
            .unwrap()
            .success()
    );
    let library = environment.path().join("lib").read_dir().unwrap().next().unwrap().unwrap().path();
    std::fs::write(library.join("site-packages/package.py"), source).unwrap();
    let mut command = course.build_command(&["grade", "--format", "json"]);
    CommandOutput::from_command(command.env("KATA_PYTHON", environment.path().join("bin/python"))).parse_results()
}

#[test_with::executable(node)]
#[test]
#[ignore = "slow: waits for the timeout of a statement"]
fn a_case_that_needs_a_slow_statement_exceeds_the_time_limit() {
    let notebook = render_notebook(&["def simulate():\n    while True: pass", "total = simulate()", "one = 1"]);
    let files = [("python.ipynb", &notebook[..]), ("javascript.js", "const total = (() => { for (;;); })(), one = 1;")];
    let kata = "defines: [total, one]\ncases: [{run: total, expected: 1}, {run: one, expected: 1}]";
    let lone_kata = "defines: [total]\ncases: [{run: total, expected: 1}]";
    for (kata, expected) in [(kata, &[TimeLimit, Pass][..]), (lone_kata, &[TimeLimit])] {
        for student in grade_files(kata, &files).students {
            let result = &student.katas[0];
            assert_eq!(get_verdicts(result), expected, "{result:#?}");
            assert_contains(get_message(result, 0), "`time_limit`");
            assert_contains(&result.attention.concat(), "top-level statement");
        }
    }
}

#[test]
#[ignore = "slow: a statement takes over a minute"]
fn the_time_limit_lifts_the_limit_on_loading() {
    let notebook = render_notebook(&["import time\ntotal = time.sleep(65) or 1"]);
    assert_all_pass(&grade_files(
        "defines: [total]\ntime_limit: 120\ncases: [{run: total, expected: 1}]",
        &[("s.ipynb", &notebook)],
    ));
}

#[test_with::executable(node)]
#[test]
fn a_file_that_does_not_parse_costs_only_its_own_class() {
    let kata = "defines: [Rectangle, Square]\ncases:
  - {run: 'Rectangle(2, 3).area()', expected: 6}\n  - {run: 'Square(2).area()', expected: 4}";
    let python_class =
        "class NAME:\n    def __init__(self, a, b=2): self.n = a * b\n    def area(self): return self.n\n";
    let javascript_class = "export class NAME { constructor(a, b = 2) { this.n = a * b }\n area() { return this.n } }";
    let course = create_course(kata, &[]);
    let script_class = javascript_class.replace("export ", "");
    for (extension, source) in
        [("py", python_class), ("js", &script_class), ("mjs", javascript_class), ("ts", javascript_class)]
    {
        for broken_name in ["Rectangle", "Square", "none"] {
            for name in ["Rectangle", "Square"] {
                let source = source
                    .replace("NAME", name)
                    .replace("return", if name == broken_name { "return * *" } else { "return" });
                course.write_file(&format!("solutions/{extension}-{broken_name}/{name}.{extension}"), source);
            }
        }
    }
    for student in course.run_grade(&[]).students {
        let (result, broken_name) = (&student.katas[0], student.id.split_once('-').unwrap().1);
        let expected = ["Rectangle", "Square"].map(|name| if name == broken_name { Missing } else { Pass });
        assert_eq!(get_verdicts(result), expected, "{}: {result:#?}", student.id);
        assert_eq!(result.notes.concat().contains(&format!("{broken_name}.")), broken_name != "none", "{result:#?}");
    }
}

#[test_with::executable(node)]
#[test]
#[cfg(all(target_os = "linux", not(feature = "posix-backend")))]
fn a_refusal_that_loading_survives_affects_no_case() {
    let wrong_function = "def double_it(n): return 0\n";
    let course = create_course(
        DOUBLE_KATA,
        &[
            ("top.py", &format!("import package\n1 / 0\n{wrong_function}")),
            ("inner.py", "def double_it(n):\n    import package\n    return 0"),
            (
                "script.js",
                "try { require('child_process').execSync('date') } catch {}\nnull.x;\nconst doubleIt = n => 0;",
            ),
            ("needed.py", &format!("import subprocess\nsubprocess.run('date')\n{wrong_function}")),
        ],
    );
    let results = grade_with_package(&course, "import subprocess\ntry: subprocess.run('date')\nexcept OSError: pass");
    let verdicts = ["top", "inner", "script", "needed"].map(|id| get_verdicts(get_kata_result(&results, id))[0]);
    assert_eq!(verdicts, [WrongAnswer, WrongAnswer, WrongAnswer, Ungraded]);
}

#[test_with::executable(node)]
#[test]
fn importing_an_installed_package_is_not_charged_to_a_case() {
    let course = create_course(
        "program: true\ntime_limit: 0.4\ncases: [{stdout: 1}]",
        &[
            ("python.py", "import package\nprint(1)"),
            ("javascript.js", "require('package');\nconsole.log(1);"),
            ("own/main.py", "import helper\nprint(1)"),
            ("own/helper.py", "while True: pass"),
        ],
    );
    course.write_file("node_modules/package/index.js", "while (process.cpuUsage().user < 800000);");
    let results = grade_with_package(&course, "import time\nwhile time.process_time() < 0.8: pass");
    for (id, expected) in [("python", Pass), ("javascript", Pass), ("own", TimeLimit)] {
        let result = get_kata_result(&results, id);
        assert_eq!((get_verdicts(result), result.attention.len()), (vec![expected], 0), "{result:#?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn python_may_raise_its_stack_limit() {
    let source = "import resource\nresource.setrlimit(resource.RLIMIT_STACK, (2**28, -1))\nprint(1)";
    assert_all_pass(&grade_files("program: true\ncases: [{stdout: 1}]", &[("s.py", source)]));
}

#[test]
fn a_support_file_shadows_a_preloaded_module() {
    let kata = "function: f\nsupport: [random.py]\ncases: [{args: [], expected: 4}]";
    let course = create_course(kata, &[("s.py", "import random\ndef f(): return random.randint(1, 6)")]);
    assert_all_pass(&course.write_file("cases/random.py", "def randint(low, high): return 4").run_grade(&[]));
}

#[test]
fn a_skipped_statement_does_not_change_annotations() {
    let source = "import dataclasses\n1 / 0\n@dataclasses.dataclass\nclass P:\n    x: int\n\
                  def double_it(n: Unknown): return dataclasses.fields(P)[0].type('2') * n";
    assert_all_pass(&grade_files(DOUBLE_KATA, &[("s.py", source)]));
}

#[test_with::executable(node)]
#[test]
fn an_exit_meets_only_a_case_that_names_it_and_keeps_the_output() {
    let kata = "function: stop\ncases:
  - {args: [], raises: {python: SystemExit}, error_message: bad}
  - {args: [], raises: {python: SystemExit}, stdout: bye}
  - {args: [], raises: true}
  - {args: [], stdout: other}";
    let results = grade_files(
        kata,
        &[
            ("python.py", "import sys\ndef stop():\n    print('b' + 'ye')\n    sys.exit('bad')"),
            ("javascript.js", "function stop() { console.log('b' + 'ye'); process.exit(1) }"),
        ],
    );
    assert_eq!(get_verdicts(get_kata_result(&results, "python")), [Pass, Pass, Crash, Crash]);
    for id in ["python", "javascript"] {
        let message = get_message(get_kata_result(&results, id), 3);
        ["exited with status 1", "bye"].iter().for_each(|text| assert_contains(message, text));
    }
}
