//! The teacher's files that become a part of each solution, and directories as the teacher's solutions.

use kata_grader::results::Verdict::{Pass, WrongAnswer};

use crate::common::{Course, assert_contains, assert_passes, get_kata_result, get_verdicts};

const AREA_SOLUTION: &str = "from units import SCALE\ndef area(side):\n    return SCALE * side * side\n";

fn create_course(header: &str) -> Course {
    Course::with_files(&[
        ("cases/area.yaml", &format!("function: area\n{header}\ncases: [{{args: [2], expected: 40}}]")),
        ("cases/area/units.py", "SCALE = 10\n"),
        ("solutions/alone/src/area.py", AREA_SOLUTION),
        ("solutions/own/area.py", AREA_SOLUTION),
        ("solutions/own/units.py", "SCALE = 1\n"),
    ])
}

#[test]
fn a_support_file_replaces_the_students_with_a_note() {
    for header in ["support: area/units.py", "support: [area]"] {
        let course = create_course(header);
        let results = course.run_grade(&[]);
        results.students.iter().for_each(|student| assert_passes(&student.katas[0]));
        assert_eq!(get_kata_result(&results, "own").notes, ["units.py was replaced by the course's own version"]);
        course.run_kata(&["export", "kit", "kit", "--language", "python"]);
        assert_passes(get_kata_result(&course.run_grade(&["--cases", "kit/cases"]), "own"));
    }
}

#[test]
fn a_default_file_yields_to_the_students() {
    let results = create_course("default_files: area/units.py").run_grade(&[]);
    assert_eq!(["alone", "own"].map(|id| get_verdicts(get_kata_result(&results, id))), [[Pass], [WrongAnswer]]);
}

#[test]
fn a_directory_is_a_reference_or_a_mistake() {
    let course = create_course("reference: right\nmistakes: [{solution: wrong/, hint: Scale it.}]");
    for (directory, scale) in [("right", 10), ("wrong", 1)] {
        course.write_file(&format!("cases/{directory}/src/shapes.py"), AREA_SOLUTION);
        course.write_file(&format!("cases/{directory}/src/units.py"), format!("SCALE = {scale}\n"));
    }
    assert_contains(&course.run_kata(&["check"]).stdout, "reference right: passes every case");
    assert_eq!(get_kata_result(&course.run_grade(&["--student", "own"]), "own").hints, ["Scale it."]);
}

#[test_with::executable(gcc)]
#[test]
fn the_teachers_driver_runs_in_place_of_the_students() {
    let write_driver = |expression: &str| {
        format!("#include <stdio.h>\n#include \"twice.h\"\nint main(void) {{ printf(\"%d\\n\", {expression}); }}")
    };
    let course = Course::with_files(&[
        ("cases/k.yaml", "program: true\nsupport: k/driver.c\ndefault_files: k/twice.h\ncases: [{stdout: 4}]"),
        ("cases/k/driver.c", &write_driver("twice(2)")),
        ("cases/k/twice.h", "int twice(int n);"),
        ("solutions/header/twice.h", "static int twice(int n) { return 2 * n; }"),
        ("solutions/right/twice.c", "int twice(int n) { return 2 * n; }"),
        ("solutions/right/driver.c", &write_driver("0")),
        ("solutions/wrong/twice.c", "int twice(int n) { return n; }"),
        ("solutions/wrong/k.c", &write_driver("4")),
    ]);
    let results = course.run_grade(&[]);
    let verdicts = ["header", "right", "wrong"].map(|id| get_verdicts(get_kata_result(&results, id)));
    assert_eq!(verdicts, [[Pass], [Pass], [WrongAnswer]], "{results:#?}");
}
