//! Tests which files of a submission are read or rejected. `tests/reports` grades each platform's download end to end.

use std::fs;
use std::io::{Cursor, Write};
use std::os::unix::fs::symlink;

use tempfile::TempDir;
use zip::write::SimpleFileOptions;

use super::files::Files;
use super::{Class, ExcludedPaths};

fn build_zip_with(
    entries: &[(&str, &[u8])],
    add_entries: impl FnOnce(&mut zip::ZipWriter<Cursor<Vec<u8>>>),
) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    add_entries(&mut writer);
    writer.finish().unwrap().into_inner()
}

fn build_zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    build_zip_with(entries, |_| {})
}

fn create_directory(files: &[(&str, &[u8])]) -> TempDir {
    let directory = TempDir::new().unwrap();
    for (name, bytes) in files {
        let path = directory.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    directory
}

fn open_class_zip(bytes: &[u8]) -> Class {
    Class::open(&create_directory(&[("class.zip", bytes)]).path().join("class.zip"), &Default::default()).unwrap()
}

fn format_paths(files: &Files) -> String {
    files.files.iter().map(|file| file.path.as_str()).collect::<Vec<_>>().join(" ")
}

/// A line per student: the id, then the paths or the error.
fn describe_students(class: &Class) -> Vec<String> {
    let read_student = |student: &super::Student| student.read_submission(&ExcludedPaths::default());
    let format_line =
        |student| read_student(student).map_or_else(|error| format!("refused, {error}"), |files| format_paths(&files));
    class.students.iter().map(|student| format!("{}: {}", student.id, format_line(student))).collect()
}

#[test]
fn a_directory_and_any_zip_of_it_list_the_same_students() {
    let files: &[(&str, &[u8])] = &[
        ("README.md", b""),
        ("__MACOSX/a/._kata.py", b""),
        ("a/src/kata.py", b"1"),
        ("a/.git/config", b""),
        ("a/env/pyvenv.cfg", b""),
        ("a/env/lib/x.py", b""),
        ("a/node_modules/x.js", b""),
        ("a/ReadMe.txt", b""),
        ("b.c.py", b"2"),
        ("d.zip", &build_zip(&[("kata.py", b"3"), ("__MACOSX/._kata.py", b"")])),
    ];
    let expected = ["a: src/kata.py", "b.c: b.c.py", "d: kata.py"];
    assert_eq!(describe_students(&Class::open(create_directory(files).path(), &Default::default()).unwrap()), expected);
    for (prefix, separator) in [("", "/"), ("./", "/"), ("week 1/", "/"), ("week 1/solutions/", "\\")] {
        let names: Vec<_> = files.iter().map(|(name, _)| format!("{prefix}{name}").replace('/', separator)).collect();
        let entries: Vec<_> = names.iter().zip(files).map(|(name, (_, bytes))| (name.as_str(), *bytes)).collect();
        assert_eq!(describe_students(&open_class_zip(&build_zip(&entries))), expected, "under {prefix:?}");
    }
}

#[test]
fn a_single_student_is_not_treated_as_a_wrapper_directory() {
    let solutions = create_directory(&[("a/one/x.py", b""), ("a/two/y.py", b"")]);
    let class = Class::open(solutions.path(), &Default::default()).unwrap();
    assert_eq!(describe_students(&class), ["a: one/x.py two/y.py"]);
    assert!(class.attention[0].contains("if it contains the class"));
    assert_eq!(describe_students(&open_class_zip(&build_zip(&[("a/kata.py", b"")]))), ["a: kata.py"]);
    assert_eq!(
        describe_students(&open_class_zip(&build_zip(&[("week/a/kata.py", b""), ("week/a/helper.py", b"")]))),
        ["a: helper.py kata.py"]
    );
}

#[test]
fn an_invalid_zip_entry_fails_only_its_student() {
    let nested_zip = (0..4).fold(build_zip(&[("kata.py", b"")]), |inner_zip, _| build_zip(&[("in.zip", &inner_zip)]));
    let mebibyte_zip = build_zip(&[("zeros", &vec![0; 1 << 20])]);
    let zip_bomb = build_zip_with(&[], |writer| {
        let mut source = zip::ZipArchive::new(Cursor::new(&mebibyte_zip)).unwrap();
        (0..65)
            .for_each(|index| writer.raw_copy_file_rename(source.by_index(0).unwrap(), format!("{index:02}")).unwrap());
    });
    let entries: &[(&str, &[u8])] = &[
        ("bomb.zip", &zip_bomb),
        ("broken.zip", b"not a zip"),
        ("escapes/../../x.py", b""),
        ("good/kata.py", b""),
        ("nested.zip", &nested_zip),
        ("rooted.zip", &build_zip(&[("/x.py", b"")])),
        ("../nobody.py", b""),
    ];
    let class = open_class_zip(&build_zip_with(entries, |writer| {
        writer.add_symlink("link/kata.py", "../good/kata.py", SimpleFileOptions::default()).unwrap();
    }));
    let expected = [
        "bomb: refused, `63` makes the submission larger than 64 MiB",
        "broken: refused, `broken.zip` cannot be read",
        "escapes: refused, the archive entry `..` has a path outside the submission",
        "good: kata.py",
        "link: refused, `kata.py` was skipped: it is not a regular file",
        "nested: refused, the submission's archives exceed the nesting limit of 3 levels",
        "rooted: refused, the archive entry `..` has a path outside the submission",
    ];
    let lines = describe_students(&class);
    assert_eq!(lines.len(), expected.len());
    lines.iter().zip(expected).for_each(|(line, expected_prefix)| assert!(line.starts_with(expected_prefix), "{line}"));
    assert!(class.attention[0].contains("belong to no student"));
}

#[test]
fn entry_count_and_depth_limits_are_enforced() {
    let names: Vec<_> =
        (0..5001).map(|index| format!("many/{index}.py")).chain([format!("deep/{}x.py", "d/".repeat(9000))]).collect();
    let entries: Vec<(&str, &[u8])> = names.iter().map(|name| (name.as_str(), &b""[..])).collect();
    let expected = [
        "deep: refused, the submission's directories exceed the nesting limit of 32 levels",
        "many: refused, the submission has more than 5000 files and directories",
    ];
    assert_eq!(describe_students(&open_class_zip(&build_zip(&entries))), expected);
}

#[test]
fn links_are_followed_only_inside_the_submission() {
    let course =
        create_directory(&[("cases/reference.py", b"secret"), ("class/a/lib/own.py", b"own"), ("class/b/b.py", b"b")]);
    let resolve_path = |path: &str| course.path().join(path);
    symlink("lib/own.py", resolve_path("class/a/inside.py")).unwrap();
    symlink("..", resolve_path("class/a/lib/loop")).unwrap();
    symlink("../b/b.py", resolve_path("class/a/classmate.py")).unwrap();
    symlink("../../cases", resolve_path("class/a/teacher")).unwrap();
    symlink("gone", resolve_path("class/a/dangling.py")).unwrap();
    symlink("b", resolve_path("class/c")).unwrap();
    fs::hard_link(resolve_path("cases/reference.py"), resolve_path("class/a/hard.py")).unwrap();
    fs::hard_link(resolve_path("class/a/lib/own.py"), resolve_path("class/a/twin.py")).unwrap();
    rustix::fs::mkfifoat(rustix::fs::CWD, resolve_path("class/a/pipe.py"), rustix::fs::Mode::RWXU).unwrap();

    let (class, excluded_paths) = (
        Class::open(&resolve_path("class"), &Default::default()).unwrap(),
        ExcludedPaths::new(&[resolve_path("cases")]),
    );
    let files = class.students[0].read_submission(&excluded_paths).unwrap();
    assert_eq!(format_paths(&files), "inside.py lib/own.py twin.py");
    let skipped_paths: Vec<_> = files.read_error_message.as_ref().unwrap().split('`').skip(1).step_by(2).collect();
    assert_eq!(skipped_paths, ["classmate.py", "dangling.py", "hard.py", "lib/loop", "pipe.py", "teacher"]);
    let error = class.students[2].read_submission(&excluded_paths).unwrap_err();
    assert_eq!(error.to_string(), "`c` was skipped: it is a symbolic link whose target is outside the submission");
}

#[test]
fn the_teachers_directory_inside_a_submission_is_not_part_of_it() {
    let repository = create_directory(&[("cases/k/reference.py", b"secret"), ("kata.py", b"")]);
    symlink("cases/k/reference.py", repository.path().join("copy.py")).unwrap();
    let class = Class::from_submission(repository.path()).unwrap();
    let files = class.students[0].read_submission(&ExcludedPaths::new(&[repository.path().join("cases")])).unwrap();
    assert_eq!(format_paths(&files), "kata.py");
}

#[test]
fn two_files_with_the_same_path_are_both_retained() {
    let conflicting_zip = build_zip(&[("kata.py", b"old"), ("same.py", b"same"), ("lib", b"a file")]);
    let class = create_directory(&[
        ("a/kata.py", b"new"),
        ("a/same.py", b"same"),
        ("a/lib/x.py", b""),
        ("a/again.zip", &conflicting_zip),
    ]);
    assert_eq!(
        describe_students(&Class::open(class.path(), &Default::default()).unwrap()),
        ["a: copy-2/kata.py copy-2/lib kata.py lib/x.py same.py"]
    );
}

#[test]
fn canvas_version_suffixes_are_stripped_unless_intentional() {
    let class = open_class_zip(&build_zip(&[
        ("one_1_10_kata.py", b"old"),
        ("one_1_11_kata-1.py", b"new"),
        ("one_1_12_helper-2.py", b""),
        ("two_2_20_part-1.py", b""),
        ("two_2_21_part-2.py", b""),
        ("three_3_30_kata.js", b"require('./step-1')"),
        ("three_3_31_step-1.js", b""),
    ]));
    assert_eq!(describe_students(&class), ["1: helper.py kata.py", "2: part-1.py part-2.py", "3: kata.js step-1.js"]);
    let files = class.students[0].read_submission(&ExcludedPaths::default()).unwrap();
    assert_eq!(&*files.files[1].bytes, b"new");
    assert_eq!(files.numbered_paths["helper.py"], "helper-2.py");
}

#[test]
fn students_with_the_same_id_are_not_merged() {
    let class = open_class_zip(&build_zip(&[("one_7_10_kata.py", b""), ("two_7_11_kata.py", b"")]));
    assert_eq!(describe_students(&class), ["7~1: kata.py", "7~2: kata.py"]);
}

#[test]
fn listing_a_class_reads_no_submission() {
    let directory = create_directory(&[("a/kata.py", b"before"), ("b.py", b"")]);
    let class = Class::open(directory.path(), &Default::default()).unwrap();
    fs::write(directory.path().join("a/kata.py"), "after").unwrap();
    assert_eq!(&*class.students[0].read_submission(&ExcludedPaths::default()).unwrap().files[0].bytes, b"after");
}
