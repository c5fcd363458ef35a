//! Function solutions: values, verdicts and messages.

use std::fmt::Write;

use kata_grader::results::Verdict::{self, *};

use crate::Language;
use crate::common::{
    CommandOutput, Course, assert_contains, assert_passes, get_kata_result, get_message, get_verdicts,
};

/// A kata for `run_action`, with a case that expects `"done"` for each action and target.
pub fn render_action_kata(settings: &str, actions: &[(&str, &str)]) -> String {
    let mut kata = format!("function: run_action\nparams: {{action: str, target: str}}\n{settings}\ncases:\n");
    actions.iter().for_each(|(action, target)| {
        _ = writeln!(kata, "  - {{name: {action}, args: [{action}, {target:?}], expected: done}}")
    });
    kata
}

pub fn values_round_trip(language: &Language) {
    let results = language.create_course("values").copy_fixture("tests/conformance/cases", "cases").run_grade(&[]);
    assert!(results.students[0].katas.len() >= 8);
    results.students[0].katas.iter().for_each(assert_passes);
}

pub fn each_fault_fails_only_its_own_case(language: &Language) {
    let faults: &[(&str, &[Verdict])] = &[
        ("return_incorrect", &[WrongAnswer]),
        ("raise", &[Exception]),
        ("allocate", &[MemoryLimit]),
        ("return_large", &[OutputLimit]),
        ("fill_disk", &[OutputLimit]),
        ("exit", &[Crash]),
        ("recurse", &[Exception, Crash]),
    ];
    let actions: Vec<_> = faults
        .iter()
        .flat_map(|(action, _)| [(*action, ""), ("noop", "")])
        .chain([("start_threads", ""), ("create_temp_file", "")])
        .collect();
    let timeout_actions = [("busy_loop", ""), ("noop", ""), ("sleep", ""), ("noop", "")];
    let results = language
        .create_course("act")
        .write_file("cases/act.yaml", render_action_kata("time_limit: 1.5\nmemory_limit: 128", &actions))
        .write_file("cases/timeouts.yaml", render_action_kata("time_limit: 0.25", &timeout_actions))
        .run_grade(&[]);
    assert_eq!(get_verdicts(&results.students[0].katas[1]), [TimeLimit, Pass, TimeLimit, Pass]);
    let result = get_kata_result(&results, "s");
    for (index, case) in result.cases.iter().enumerate() {
        let allowed_verdicts = faults
            .iter()
            .find(|(action, _)| *action == &*case.name)
            .map_or(&[Pass][..], |(_, allowed_verdicts)| allowed_verdicts);
        assert!(
            allowed_verdicts.contains(&case.verdict),
            "{}: {:?}\n{}",
            case.name,
            case.verdict,
            get_message(result, index)
        );
    }
    assert_contains(get_message(result, 2), "no such action");
    assert_eq!(result.score.unwrap().0, faults.len() as f64 + 2.0);
}

pub fn stdout_is_captured_without_affecting_verdicts(language: &Language) {
    let control_text = "}{ s\u{5}\0\0\0!done \u{1b}[2J";
    let kata = format!(
        "{}  - {{args: [print_text, {}], expected: done}}\n  - {{args: [print_text, second], expected: other}}\n  - {{args: [print_large, ''], expected: other}}\n",
        render_action_kata("", &[("print_large", ""), ("print_text", "first")]),
        serde_json::to_string(control_text).unwrap()
    );
    let results = language.create_course("act").write_file("cases/act.yaml", kata).run_grade(&[]);
    let result = get_kata_result(&results, "s");
    assert_eq!(get_verdicts(result), [Pass, Pass, Pass, WrongAnswer, WrongAnswer]);
    assert!(get_message(result, 3).ends_with("printed:\n  | second"), "{}", get_message(result, 3));
    assert_contains(get_message(result, 4), "| start of the noise");
    assert!(
        get_message(result, 4).ends_with("| end of the noise") && get_message(result, 4).len() < 4000,
        "{}",
        get_message(result, 4)
    );
}

pub fn hidden_inputs_are_omitted_from_feedback(language: &Language) {
    let render_hidden_case = |action| format!("  - {{args: [{action}, s3cret], expected: other, hidden: true}}\n");
    let kata = format!(
        "function: run_action\ncases:\n{}  - {{args: [load_state, ''], expected: other}}\n",
        ["print_text", "raise", "store_state"].map(render_hidden_case).concat()
    );
    let course = language.create_course("act");
    let results = course.write_file("cases/act.yaml", kata).run_grade(&["--out", "report"]);
    assert_eq!(get_verdicts(get_kata_result(&results, "s")), [WrongAnswer, Exception, WrongAnswer, WrongAnswer]);
    assert_contains(&course.read_file("report/results.json"), "s3cret");
    let gradescope_output = course.run_kata(&["grade", "--format", "gradescope", "--student", "s"]).stdout;
    for student_output in
        [course.read_file("report/feedback/s.txt"), course.read_file("report/feedback/s.html"), gradescope_output]
    {
        assert!(student_output.contains("load_state") && !student_output.contains("s3cret"), "{student_output}");
    }
}

pub fn a_syntax_error_is_a_load_error(language: &Language) {
    let course =
        Course::with_files(&[("cases/act.yaml", &render_action_kata("", &[("noop", ""), ("print_text", "")]))]);
    course.write_file(&format!("solutions/broken/act.{}", language.extension), language.invalid_source);
    course.write_file(&format!("solutions/empty/act.{}", language.extension), "");
    let results = course.run_grade(&[]);
    let (invalid_result, cause) =
        (get_kata_result(&results, "broken"), get_kata_result(&results, "broken").cause.clone().unwrap());
    assert_eq!((get_verdicts(invalid_result), invalid_result.max_score.0), (vec![LoadError; 2], 2.0), "{cause}");
    assert!(cause.contains("line 2") || cause.contains(&format!("act.{}:2", language.extension)), "{cause}");
    assert_eq!(
        get_verdicts(get_kata_result(&results, "empty")),
        [Missing; 2],
        "{:?}",
        get_kata_result(&results, "empty").cause
    );
}

pub fn a_starter_loads_and_scores_zero(language: &Language) {
    let course = Course::new();
    course.copy_fixture("tests/conformance/cases", "cases");
    course.write_file(
        "cases/program.yaml",
        "program: true\ndescription: \"C:\\\\users\\\\ */ encoding: none\\\\\"\ncases: [{stdout: ''}]",
    );
    language.assert_starters_score_zero(&course, &["echo_records", "echo_set_map", "checked_half", "program"]);
}

pub fn a_missing_toolchain_yields_ungraded(language: &Language) {
    let course = language.create_course("act");
    course.write_file("cases/act.yaml", render_action_kata("", &[("noop", "")]));
    let run_without_toolchain = |arguments| {
        let mut command = course.build_command(arguments);
        for name in
            ["KATA_PYTHON", "KATA_NODE", "KATA_JAVAC", "KATA_RUSTC", "KATA_CXX", "KATA_CC", "KATA_GO", "KATA_DOTNET"]
        {
            command.env_remove(name);
        }
        CommandOutput::from_command(command.env("PATH", course.get_path("empty")))
    };
    let results = run_without_toolchain(&["grade", "--format", "json"]).parse_results();
    assert_eq!((results.students[0].score, get_verdicts(get_kata_result(&results, "s"))), (None, vec![Ungraded]));
    let test_run = run_without_toolchain(&["test"]);
    assert_eq!(test_run.status, 0);
    assert_contains(&test_run.stdout, &format!("ignored ({} is not installed", language.name));
    assert_contains(&run_without_toolchain(&["test", "--list", "--ignored"]).stdout, "s::act::noop: test");
}
