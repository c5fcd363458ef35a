//! Judging what a program prints and writes, and how it exits.

use kata_grader::results::Verdict::{self, Exception, Pass, TimeLimit, WrongAnswer};
use kata_grader::results::{KataResult, NearMiss};

use crate::common::{Course, assert_contains, get_message, get_verdicts};

/// One result for each of `solutions`, which are an extension and a text.
fn grade_programs(kata: &str, solutions: &[(&str, &str)]) -> Vec<KataResult> {
    let course = Course::with_files(&[("cases/k.yaml", &format!("program: true\n{kata}"))]);
    for (index, (extension, text)) in solutions.iter().enumerate() {
        course.write_file(&format!("solutions/{index}/k.{extension}"), text);
    }
    course.run_grade(&[]).students.into_iter().map(|mut student| student.katas.remove(0)).collect()
}

#[track_caller]
fn assert_verdicts(kata: &str, solutions: &[(&str, Verdict)]) -> Vec<KataResult> {
    let results = grade_programs(kata, &solutions.iter().map(|(text, _)| ("py", *text)).collect::<Vec<_>>());
    for (result, (text, verdict)) in results.iter().zip(solutions) {
        assert_eq!(get_verdicts(result), [*verdict], "{text}\n{}", get_message(result, 0));
    }
    results
}

#[test]
fn an_uncaught_error_meets_no_exit_code() {
    for exit_code in ["1", "nonzero"] {
        assert_verdicts(
            &format!("cases: [{{exit_code: {exit_code}}}]"),
            &[
                ("pritn('x')", Exception),
                ("[][0]", Exception),
                ("import sys\nsys.exit(1)", Pass),
                ("import sys\nsys.exit('bad')", Pass),
                ("print('fine')", WrongAnswer),
            ],
        );
    }
}

#[test]
fn a_search_skips_answered_prompts() {
    let solutions = [
        ("input('even or odd? ')", WrongAnswer),
        ("input('even or odd? ')\nprint('odd')", Pass),
        ("print('odd')", Pass),
    ];
    for matcher in ["{contains: odd}", "{matches: 'od+'}"] {
        let results = assert_verdicts(&format!("cases: [{{stdin: '3', stdout: {matcher}}}]"), &solutions);
        assert_contains(get_message(&results[0], 0), "it would pass if its prompts counted");
        assert_eq!(results[0].near_miss, Some(NearMiss::MatchInPrompt));
    }
    assert_verdicts("prompts: exact\ncases: [{stdin: '3', stdout: {contains: odd}}]", &[(solutions[0].0, Pass)]);
}

#[test]
fn a_word_or_number_is_not_found_inside_a_longer_one() {
    let check_output = |substring: &str, outputs: &[(&str, Verdict)]| {
        let texts: Vec<_> = outputs.iter().map(|(output, _)| format!("print('{output}')")).collect();
        let solutions: Vec<_> = texts.iter().zip(outputs).map(|(text, (_, verdict))| (&text[..], *verdict)).collect();
        assert_verdicts(&format!("cases: [{{stdout: {{contains: {substring}}}}}]"), &solutions);
    };
    check_output("valid", &[("invalid 5,000", WrongAnswer), ("validate", WrongAnswer), ("(valid).", Pass)]);
    check_output(
        "5",
        &[("invalid 5,000", WrongAnswer), ("4,5,6", Pass), ("5, 100", Pass), ("5,100,7", Pass), ("5kg", Pass)],
    );
    check_output("[100, 200]", &[("100,200", Pass), ("100,200,300", WrongAnswer)]);
    assert_verdicts(
        "cases: [{stdout: {contains: ok, excludes: error}}]",
        &[("print('ok errors')", WrongAnswer), ("print('ok')", Pass)],
    );
    check_output("500", &[("1,500", WrongAnswer), ("7,500,2", Pass)]);
    check_output("奇数", &[("是奇数", Pass)]);
}

#[test]
fn a_final_pause_is_not_waiting_for_input() {
    let results = assert_verdicts(
        "cases: [{stdin: '-1', awaits_input: true}]",
        &[
            ("print(int(input()) * 2)\ninput('Press Enter to exit')", WrongAnswer),
            ("while int(input('Age? ')) < 0:\n    pass", Pass),
            ("while (age := input('Age? ')) and int(age) < 0:\n    pass", Pass),
            ("while not input('Age? ').isdigit():\n    pass", Pass),
        ],
    );
    assert_contains(get_message(&results[0], 0), "it only waited for Enter");
}

#[test]
fn each_prompt_may_be_kept_or_dropped() {
    let program = "for _ in range(int(input('How many? '))):\n    print(int(input()) * 2, end=' ')";
    assert_verdicts(
        "cases: [{stdin: \"3\\n1\\n2\\n3\\n\", stdout: 2 4 6}]",
        &[(program, Pass), (&program.replace("* 2", "* 3"), WrongAnswer)],
    );
}

#[test]
fn numbers_between_reads_are_searched() {
    let program = "for _ in range(int(input('How many? '))):\n    print(int(input()) * 2, end=' ')";
    assert_verdicts("cases: [{stdin: \"2\\n1\\n2\\n\", stdout: {contains: [2, 4]}}]", &[(program, Pass)]);
}

#[test]
fn blank_lines_at_the_start_do_not_count() {
    let program = "total = 0\ntry:\n    while True:\n        total += int(input('Item: '))\nexcept EOFError:\n    print()\nprint(total)";
    assert_verdicts("cases: [{stdin: \"1\\n2\\n\", stdout: 3}]", &[(program, Pass)]);
}

#[test_with::executable(gcc)]
#[test]
fn a_prompt_between_the_values_of_one_line_is_a_prompt() {
    let program = "#include <stdio.h>\nint main(void) { int a, b; printf(\"a? \"); scanf(\"%d\", &a); printf(\"b? \"); scanf(\"%d\", &b); printf(\"%d\\n\", a + b); }";
    let kata = "cases: [{stdin: '1 2', stdout: 3}, {stdin: '1 2', stdout: 4}, {stdin: '1 2', stdout: {contains: b}}]";
    assert_eq!(get_verdicts(&grade_programs(kata, &[("c", program)])[0]), [Pass, WrongAnswer, WrongAnswer]);
    let program = "#include <stdio.h>\nint main(void) { int n; printf(\"Numbers: \"); while (scanf(\"%d\", &n) == 1) printf(\"%d \", 2 * n); }";
    let kata = "cases: [{stdin: '1 2 3', stdout: 2 4 6}, {stdin: '1 2 3', stdout: {contains: [2, 4, 6]}}]";
    assert_eq!(get_verdicts(&grade_programs(kata, &[("c", program)])[0]), [Pass; 2]);
}

#[test_with::executable(gcc)]
#[test]
fn a_program_that_prompts_again_asks_for_more_input_than_the_case_has() {
    let results = grade_programs(
        "time_limit: 0.2\ncases: [{stdin: '2', stdout: 4}]",
        &[
            ("py", "while True:\n    print(int(input('n? ')) * 2)"),
            ("py", "while True:\n    print(int(input()) * 2)"),
            (
                "c",
                "#include <stdio.h>\nint main(void) { for (int n;;) { printf(\"n? \"); while (scanf(\"%d\", &n) != 1); printf(\"%d\\n\", 2 * n); } }",
            ),
        ],
    );
    results.iter().for_each(|result| assert_contains(get_message(result, 0), "asked for more input than the case has"));
}

#[test]
fn standard_error_is_judged_in_full() {
    let program = "import sys\nprint('x' * 5000, 'usage', 'y' * 5000, file=sys.stderr)";
    let results =
        assert_verdicts("cases: [{stderr: {contains: usage}}]", &[(program, Pass), ("print('usage')", WrongAnswer)]);
    assert_contains(get_message(&results[1], 0), "expected standard error to contain 'usage'");
}

#[test]
fn outputs_may_be_compared_as_words_in_any_case() {
    let solutions = |verdict| [("print('YES\\n 1   2')", verdict), ("print('yes 12')", WrongAnswer)];
    assert_verdicts("ignore_whitespace: true\nignore_case: true\ncases: [{stdout: Yes 1 2}]", &solutions(Pass));
    assert_verdicts("ignore_case: true\ncases: [{stdout: Yes 1 2}]", &solutions(WrongAnswer));
    assert_verdicts(
        "cases: [{stdout: Yes 1.001 2, ignore_whitespace: true, ignore_case: true, tolerance: 0.01}]",
        &solutions(Pass),
    );
}

#[test]
fn a_failure_in_format_alone_is_a_near_miss() {
    let outputs = ["Total:12", "total: 12", "Total 12!", "The total is: 12", "Total: 1.2", "Total: -12", "Total: 1 2"];
    let programs = outputs.map(|output| format!("print('{output}')"));
    let results =
        assert_verdicts("cases: [{stdout: 'Total: 12'}]", &programs.each_ref().map(|text| (&text[..], WrongAnswer)));
    for (result, difference) in
        results.iter().zip(["white space", "letter case", "punctuation", "other text around it"])
    {
        assert_contains(get_message(result, 0), difference);
    }
    let near_misses: Vec<_> = results.iter().map(|result| result.near_miss).collect();
    let text_format = Some(NearMiss::TextFormat);
    assert_eq!(near_misses, [text_format, text_format, text_format, Some(NearMiss::SurroundingText), None, None, None]);
}

#[test]
fn a_case_has_its_own_time_limit() {
    let program = "import time\nwhile time.process_time() < 0.4:\n    pass\nprint('done')";
    let kata = "time_limit: 0.1\ncases: [{stdout: done, time_limit: 5}, {stdout: done}]";
    assert_eq!(get_verdicts(&grade_programs(kata, &[("py", program)])[0]), [Pass, TimeLimit]);
}

#[test]
fn a_submitted_copy_of_an_output_file_is_removed() {
    let course = Course::with_files(&[
        ("cases/k.yaml", "program: true\ncases: [{output_files: {out.txt: 7}}]"),
        ("solutions/appends/k.py", "open('out.txt', 'a').write('7\\n')"),
        ("solutions/appends/out.txt", "7\n"),
        ("solutions/wrong/k.py", "print(7)"),
        ("solutions/wrong/out.txt", "7\n"),
    ]);
    let verdicts: Vec<_> =
        course.run_grade(&[]).students.iter().flat_map(|student| get_verdicts(&student.katas[0])).collect();
    assert_eq!(verdicts, [Pass, WrongAnswer]);
}

#[test]
fn a_binary_file_is_compared_byte_for_byte() {
    let write_bytes = |bytes: &str| format!("open('out.bin', 'wb').write(b'{bytes}')");
    let kata = "program: true\nreference: k/k.py\ncases: [{output_files: {out.bin: {path: k/x}}}, {output_files: {out.bin: null}}, {}]";
    let course = Course::with_files(&[
        ("cases/k.yaml", kata),
        ("cases/k/k.py", &write_bytes(r"\0\xff\n")),
        ("solutions/a/k.py", &write_bytes(r"\0\xff\n")),
        ("solutions/b/k.py", &write_bytes(r"\0\xff\r\n")),
    ]);
    course.write_file("cases/k/x", b"\0\xff\n");
    let results = course.run_grade(&[]);
    assert_eq!(get_verdicts(&results.students[0].katas[0]), [Pass; 3]);
    assert_eq!(get_verdicts(&results.students[1].katas[0]), [WrongAnswer; 3]);
    assert_contains(get_message(&results.students[1].katas[0], 0), "out.bin first differs at byte offset 2");
    course.run_kata(&["export", "kit", "kit", "--language", "python"]);
    assert_eq!(
        course.run_grade(&["--cases", "kit/cases"]).students[1].katas[0].score,
        results.students[1].katas[0].score
    );
    assert_eq!(get_verdicts(&course.run_grade(&["--cases", "kit/cases"]).students[0].katas[0]), [Pass; 3]);
}

#[test]
fn a_case_file_may_not_have_the_graded_files_name() {
    let course = Course::with_files(&[
        ("cases/k.yaml", "program: true\ncases:\n  - {files: {k.py: x}, stdout: a}"),
        ("solutions/s/main.py", "print('a')"),
    ]);
    let output = course.run_kata(&["grade"]);
    assert_eq!(output.status, 2);
    assert_contains(&output.stderr, "`k.py` has the name of the graded file");
    course.write_file("cases/k.yaml", "program: true\ncases:\n  - {files: {main.py: x}, stdout: a}");
    assert_eq!(get_verdicts(&course.run_grade(&[]).students[0].katas[0]), [Verdict::Ungraded]);
}
