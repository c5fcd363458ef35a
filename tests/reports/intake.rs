//! Which parts of a submission are read, ignored or reported as unreadable.

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::common::{Course, get_kata_result};
use crate::{CORRECT_SOLUTION, INCORRECT_SOLUTION, assert_contains, build_zip, create_course};

fn build_tar_gz(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut builder = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (path, bytes) in entries {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, path, *bytes).unwrap();
    }
    builder.into_inner().unwrap().finish().unwrap()
}

/// The rows of `grades.csv` after its header, and the attention list.
fn grade_to_csv(course: &Course, arguments: &[&str]) -> (Vec<String>, String) {
    let run = course.run_kata(&[&["grade", "--format", "csv"], arguments].concat());
    (run.stdout.lines().skip(1).map(str::to_owned).collect(), run.stderr)
}

#[test]
fn unsupported_files_are_ungraded_and_missing_solutions_score_zero() {
    let course = create_course();
    for path in ["pascal/double.pas", "jar/work.jar", "pdf/work.pdf", "unknown/double.xyz", "with-pascal/double.pas"] {
        course.write_file(&format!("solutions/{path}"), "content");
    }
    for student in ["with-pascal", "with-handout"] {
        course.write_file(&format!("solutions/{student}/other.py"), "def other():\n    return 1\n");
    }
    course
        .write_file("solutions/with-handout/handout.pdf", "%PDF")
        .write_file("solutions/with-handout/lib/junit.jar", "PK");
    let (rows, attention_text) = grade_to_csv(&course, &[]);
    assert_eq!(rows, ["jar,,,3", "pascal,,,3", "pdf,,,3", "unknown,,,3", "with-handout,0,0,3", "with-pascal,,,3"]);
    for cause in ["unsupported language (`double.pas`)", "compiled file (`work.jar`)", "a PDF (`work.pdf`)"] {
        assert_contains(&attention_text, cause);
    }
    assert!(!attention_text.contains("with-handout"), "{attention_text}");
}

#[test]
fn a_corrupt_archive_is_reported_once_and_affects_only_missing_katas() {
    let course = create_course();
    for name in ["half", "triple"] {
        course.write_file(
            &format!("cases/{name}.yaml"),
            format!("function: {name}\ncases: [{{args: [0], expected: 0}}]"),
        );
    }
    let archive = build_tar_gz(&[("triple.py", b"def triple(n):\n    return 3 * n\n")]);
    course.write_file("solutions/a/labs.py", CORRECT_SOLUTION).write_file("solutions/a/record.zip", "PK damaged");
    course
        .write_file("solutions/b/labs.py", CORRECT_SOLUTION)
        .write_file("solutions/b/cut.tgz", &archive[..archive.len() - 4]);
    let (rows, attention_text) = grade_to_csv(&course, &[]);
    assert_eq!(rows, ["a,3,,,,5", "b,3,,,,5"]);
    assert_eq!(
        [attention_text.matches("`record.zip`").count(), attention_text.matches("`cut.tgz`").count()],
        [1, 1],
        "{attention_text}"
    );
}

#[test]
fn tar_archives_are_extracted_within_the_size_limit() {
    let course = create_course();
    let submission = build_tar_gz(&[("./work/kata.py", CORRECT_SOLUTION.as_bytes())]);
    let oversized_archive = build_tar_gz(&[("kata.py", CORRECT_SOLUTION.as_bytes()), ("zeros", &vec![0; 65 << 20])]);
    let entries: &[(&str, &[u8])] = &[
        ("week/a.tar.gz", &submission),
        ("week/b/kata.py", INCORRECT_SOLUTION.as_bytes()),
        ("week/c.zip", &build_zip(&[("inner.TGZ", &submission)])),
        ("week/d.tgz", &oversized_archive),
    ];
    course.write_file("class.tar.gz", build_tar_gz(entries));
    let (rows, attention_text) = grade_to_csv(&course, &["--solutions", "class.tar.gz"]);
    assert_eq!(rows, ["a,3,3,3", "b,1,1,3", "c,3,3,3", "d,,,3"]);
    assert_contains(&attention_text, "`zeros` makes the submission larger than 64 MiB");
}

#[test]
fn names_like_target_and_venv_are_valid_students_and_solutions() {
    let course = create_course();
    for path in
        ["target/kata.py", "venv/kata.py", "readmead.py", "x/target/kata.py", "y/readme_kata.py", "z/venv/kata.py"]
    {
        course.write_file(&format!("solutions/{path}"), CORRECT_SOLUTION);
    }
    course
        .write_file("solutions/z/venv/pyvenv.cfg", "")
        .write_file("solutions/z/venv/lib/other.py", INCORRECT_SOLUTION);
    let (rows, attention_text) = grade_to_csv(&course, &[]);
    assert_eq!(rows, ["readmead", "target", "venv", "x", "y", "z"].map(|id| format!("{id},3,3,3")));
    assert_eq!(attention_text, "");
}

#[test]
fn build_artifacts_and_editor_backups_are_ignored() {
    let course = Course::with_files(&[("cases/answer.yaml", "program: true\ncases: [{stdout: '42'}]")]);
    let artifact_paths = [
        "cmake-build-debug/CMakeFiles/3.28/CompilerIdC/CMakeCCompilerId.c",
        "CMakeFiles/feature_tests.c",
        "build/CMakeCache.txt",
        "build/generated.c",
        "target/debug/build/out.rs",
        "tempCodeRunnerFile.py",
        "sum.py~",
        "sum.py.bak",
        "#sum.py#",
        "sum-checkpoint.py",
        ".ipynb_checkpoints/sum-checkpoint.py",
        ".history/sum_2026.py",
    ];
    for path in artifact_paths {
        course.write_file(&format!("solutions/a/{path}"), "int main(void) { return 1; }");
    }
    for path in ["a/sum.py", "b/sum.py", "c/tempCodeRunnerFile.py"] {
        course.write_file(&format!("solutions/{path}"), "print(42)");
    }
    let results = course.run_grade(&[]);
    assert_eq!(results.students[0].sha256, results.students[1].sha256);
    assert_eq!(grade_to_csv(&course, &[]), (["a,1,1,1", "b,1,1,1", "c,1,1,1"].map(String::from).into(), String::new()));
}

#[test]
fn report_files_are_excluded_from_submissions() {
    let course = create_course();
    course.write_file(
        "kata.py",
        "import os\ndef double(n):\n    return sorted(name for _, _, names in os.walk('.') for name in names)\n",
    );
    let run_grade = |output_directory| course.run_grade(&["--submission", ".", "--out", output_directory]);
    let first_results = run_grade("report");
    assert_contains(
        get_kata_result(&first_results, &first_results.students[0].id).cases[1].message.as_ref().unwrap(),
        "['kata.py']",
    );

    let [results, index_html, junit_xml] =
        ["results.json", "index.html", "junit.xml"].map(|name| course.read_file(&format!("report/{name}")));
    course
        .write_file("saved/shard-1.txt", &results)
        .write_file("saved/page.htm", &index_html)
        .write_file("saved/ci.xml", &junit_xml);
    course.write_file("copy/index.html", &index_html).write_file("copy/feedback/other.txt", "a classmate's feedback");
    course.write_file("old.zip", build_zip(&[("report/results.json", results.as_bytes())]));
    course.write_file("old.tar.gz", build_tar_gz(&[("report/junit.xml", junit_xml.as_bytes())]));
    for output_directory in ["report", ".", "."] {
        assert_eq!(run_grade(output_directory), first_results, "--out {output_directory}");
    }
}

#[test]
fn a_report_directory_is_not_listed_as_a_student() {
    let course = create_course();
    course.write_file("solutions/a.py", CORRECT_SOLUTION);
    for _ in 0..2 {
        assert_eq!(grade_to_csv(&course, &["--out", "solutions/report"]).0, ["a,3,3,3"]);
    }
}
