//! Programs that print prompts, run with line-by-line interactive stdin.

use kata_grader::results::Verdict::{self, *};

use crate::common::{Course, assert_contains, assert_passes, get_kata_result, get_message, get_verdicts};

const SUM_KATA: &str = r#"program: true
cases:
  - {name: no prompts, stdin: "2\n3\n", stdout: "5\n"}
  - {name: with prompts, stdin: "2\n3\n", stdout: "First: Second: 5\n"}
  - {name: transcript, stdin: "2\n3\n", stdout: "First: 2\nSecond: 3\n5\n"}
  - {name: no final newline, stdin: "2\n13", stdout: {contains: 15, excludes: error}}
  - {name: carriage returns, stdin: "2\r\n3\r\n", stdout: "5\r\n"}
  - {name: waits, stdin: "2\n", awaits_input: true}
"#;

fn assert_all_pass_sum_kata(files: &[(&str, &str)]) {
    let course = Course::with_files(&[("cases/sum.yaml", SUM_KATA)]);
    files.iter().for_each(|(name, source)| _ = course.write_file(&format!("solutions/{name}"), source));
    let results = course.run_grade(&[]);
    assert_eq!(results.students.len(), files.len());
    results.students.iter().for_each(|student| assert_passes(&student.katas[0]));
}

#[test]
fn python_prompts_are_accepted() {
    assert_all_pass_sum_kata(&[
        ("input.py", "print(int(input('First: ')) + int(input('Second: ')))"),
        (
            "stream.py",
            "import sys\ndef read_int(text):\n    print(text, end='')\n    return int(sys.stdin.readline())\nprint(read_int('First: ') + read_int('Second: '))",
        ),
    ]);
}

#[test_with::executable(node)]
#[test]
fn javascript_prompts_are_accepted() {
    assert_all_pass_sum_kata(&[
        (
            "question.mjs",
            "import * as readline from 'node:readline/promises';\nconst rl = readline.createInterface({input: process.stdin, output: process.stdout});\nconst a = await rl.question('First: ');\nconst b = await rl.question('Second: ');\nconsole.log(+a + +b);\nrl.close();",
        ),
        (
            "callback.js",
            "const rl = require('readline').createInterface(process.stdin, process.stdout);\nrl.question('First: ', a => rl.question('Second: ', b => { console.log(+a + +b); rl.close(); }));",
        ),
        (
            "prompt_sync.js",
            "const prompt = require('prompt-sync')();\nconsole.log(+prompt('First: ') + +prompt('Second: '));",
        ),
        (
            "readline_sync.ts",
            "import * as io from 'readline-sync';\nconst a: number = io.questionInt('First: ');\nconsole.log(a + io.questionInt('Second: '));",
        ),
    ]);
}

#[test_with::executable(javac)]
#[test]
fn java_prompts_are_accepted_with_two_scanners() {
    let source = "import java.util.*;\npublic class Sum {\n static int read_int(String text) { System.out.print(text); return new Scanner(System.in).nextInt(); }\n public static void main(String[] args) { System.out.println(read_int(\"First: \") + read_int(\"Second: \")); } }";
    assert_all_pass_sum_kata(&[("s/Sum.java", source)]);
}

#[test_with::executable(gcc, rustc)]
#[test]
fn native_program_prompts_are_accepted() {
    assert_all_pass_sum_kata(&[
        (
            "c.c",
            "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\nint read_int(const char *text) { char line[99]; printf(\"%s\", text); fgets(line, 99, stdin); line[strlen(line) - 1] = 0; return atoi(line); }\nint main(void) { int a = read_int(\"First: \"); printf(\"%d\\n\", a + read_int(\"Second: \")); }",
        ),
        (
            "cpp.cpp",
            "#include <iostream>\nint main() { int a, b; std::cout << \"First: \"; std::cin >> a; std::cout << \"Second: \"; std::cin >> b; std::cout << a + b << '\\n'; }",
        ),
        (
            "rust.rs",
            "use std::io::*;\nfn read_int(text: &str) -> i32 { print!(\"{text}\"); stdout().flush().unwrap(); stdin().lines().next().unwrap().unwrap().parse().unwrap() }\nfn main() { let sum = read_int(\"First: \") + read_int(\"Second: \"); println!(\"{sum}\"); }",
        ),
    ]);
}

#[test]
fn prompts_do_not_mask_incorrect_output() {
    let rows: [(&str, &str, [Verdict; 2]); 5] = [
        ("wrong", "print(int(input('a? ')) * int(input('b? ')))", [WrongAnswer, Pass]),
        ("silent", "input('5? '); input('5? ')", [WrongAnswer, Pass]),
        ("longer", "input(); input(); print(5.5)", [WrongAnswer, Pass]),
        ("single_read", "print(int(input()) + 3)", [Pass, WrongAnswer]),
        ("pause", "print(int(input()) + int(input())); input('Press Enter')", [Pass, Pass]),
    ];
    let course = Course::with_files(&[(
        "cases/k.yaml",
        "program: true\ncases: [{stdin: \"2\\n3\\n\", stdout: 5}, {stdin: \"2\\n\", awaits_input: true}]",
    )]);
    rows.iter().for_each(|(id, source, _)| _ = course.write_file(&format!("solutions/{id}.py"), source));
    let results = course.run_grade(&[]);
    rows.iter().for_each(|(id, _, verdicts)| assert_eq!(get_verdicts(get_kata_result(&results, id)), verdicts, "{id}"));
    assert_contains(get_message(get_kata_result(&results, "wrong"), 0), "| a? 2\n  | b? 3\n  | 6");
    assert_contains(&get_kata_result(&results, "pause").notes[0], "Enter");

    course.write_file("cases/k.yaml", "program: true\ncases: [{stdin: \"2\\n3\\n\", stdout: {contains: 5}}]");
    assert_eq!(get_verdicts(get_kata_result(&course.run_grade(&[]), "longer")), [WrongAnswer]);
}

#[test]
fn a_students_prompt_may_differ_from_the_references_unless_prompts_are_exact() {
    let course = Course::with_files(&[
        ("cases/k/reference.py", "print('Hello,', input('Name: '))"),
        ("solutions/same.py", "print('Hello,', input('Name: '))"),
        ("solutions/other.py", "print('Hello,', input('Who are you? '))"),
        ("solutions/none.py", "print('Hello,', input())"),
    ]);
    for (setting, expected) in [("", [1.0; 3]), ("prompts: exact", [0.0, 0.0, 1.0])] {
        course.write_file(
            "cases/k.yaml",
            format!("program: true\n{setting}\nreference: k/reference.py\ncases: [{{stdin: Ada}}]"),
        );
        let scores: Vec<_> = course.run_grade(&[]).students.iter().map(|student| student.score.unwrap().0).collect();
        assert_eq!(scores, expected, "{setting}");
    }
}

#[test]
fn echoed_stdin_does_not_replace_missing_output() {
    let results = Course::with_files(&[
        ("cases/k.yaml", "program: true\ncases: [{stdin: '3', stdout: \"3\\n2\\n1\"}, {stdin: '1', stdout: '1'}]"),
        ("solutions/right.py", "for n in range(int(input()), 0, -1): print(n)"),
        ("solutions/starts_late.py", "for n in range(int(input()) - 1, 0, -1): print(n)"),
    ])
    .run_grade(&[]);
    assert_passes(get_kata_result(&results, "right"));
    assert_eq!(get_verdicts(get_kata_result(&results, "starts_late")), [WrongAnswer; 2]);
}
