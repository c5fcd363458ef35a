//! Loading solutions: top-level statements, module formats, encodings and the build cache.

use kata_grader::results::Verdict::*;

use crate::common::{
    CommandOutput, Course, assert_contains, assert_passes, get_kata_result, get_message, get_verdicts,
};
use crate::discovery::{assert_all_pass, grade_files};
use crate::{CORRECT_SOLUTION, DOUBLE_KATA};

#[test]
fn a_failing_top_level_statement_is_skipped_with_a_note() {
    let statements = [
        ("input()", "line 2 was skipped: it waits for input"),
        ("import absent_package, itertools", "`absent_package` on line 2 was skipped"),
        ("words = open('words.txt').read()", "line 2 was skipped: FileNotFoundError"),
        ("assert double_it(1) == 3", "line 2 was skipped: NameError"),
        ("sys.exit()", "line 2 was skipped: it exits the process"),
        ("os._exit(1)", "line 2 was skipped: it exited with status 1"),
        ("from helper import nothing", "line 1 of helper.py was skipped: it waits for input"),
    ];
    let course = Course::with_files(&[("cases/double.yaml", DOUBLE_KATA)]);
    for (index, (statement, _)) in statements.iter().enumerate() {
        let import_usage = if index == 1 { "itertools.chain and " } else { "" };
        let source = format!(
            "import os, sys\n{statement}\nfrom helper import TWO\ndef double_it(n: Unknown):\n    return {import_usage}TWO * n\n"
        );
        course
            .write_file(&format!("solutions/{index}/main.py"), source)
            .write_file(&format!("solutions/{index}/helper.py"), "input()\nTWO = 2\n");
    }
    let results = course.run_grade(&[]);
    assert_all_pass(&results);
    for (index, (_, note)) in statements.iter().enumerate() {
        assert_contains(&get_kata_result(&results, &index.to_string()).notes.join("\n"), note);
    }
    assert_contains(&get_kata_result(&results, "1").notes[0], "the package is not installed");
}

#[test]
fn an_endless_top_level_statement_is_skipped_with_a_note() {
    let results = grade_files(&[
        ("python.py", "import os\nwhile True: pass\ndef double_it(n): return 2 * n\n"),
        ("javascript.js", "const doubleIt = n => 2 * n;\nfor (;;);"),
    ]);
    assert_all_pass(&results);
    for id in ["python", "javascript"] {
        assert_contains(&get_kata_result(&results, id).notes.concat(), "line 2 was skipped: it timed out");
    }
}

#[test]
fn python_loads_as_a_module() {
    let results = grade_files(&[
        ("guard.py", &format!("{CORRECT_SOLUTION}if __name__ == '__main__':\n    del double_it\n")),
        ("thrice.py", &format!("def double_it(n): return 0\ndef double_it(n): return 1\n{CORRECT_SOLUTION}")),
        ("relative/pkg/main.py", "from .two import TWO\nfrom top import ONE\ndef double_it(n): return ONE * TWO * n\n"),
        ("relative/pkg/two.py", "TWO = 2"),
        ("relative/top.py", "ONE = 1"),
        (
            "package/wrapper/app/deep/main.py",
            "from app.two import TWO\nfrom ..one import ONE\ndef double_it(n): return ONE * TWO * n",
        ),
        ("package/wrapper/app/two.py", "TWO = 2"),
        ("package/wrapper/app/one.py", "ONE = 1"),
        ("star/double.py", "from made import *"),
        ("star/made.py", "globals()['double_it'] = lambda n: 2 * n"),
        (
            "rewrapped.py",
            "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.detach())\ndef double_it(n): return print(n) or 2 * n",
        ),
        (
            "dataclass.py",
            "from dataclasses import dataclass\n@dataclass\nclass Two:\n    value: 'int' = 2\ndef double_it(n): return Two().value * n\n",
        ),
        (
            "slow.py",
            &format!(
                "import time\nstart = time.process_time()\nwhile time.process_time() - start < 1.5: pass\n{CORRECT_SOLUTION}"
            ),
        ),
        ("shadow/main.py", "import string\ndef double_it(n): return string.TWO * n\n"),
        ("shadow/string.py", "TWO = 2"),
    ]);
    assert_all_pass(&results);
    assert_eq!(
        get_kata_result(&results, "thrice").notes,
        ["`double_it` is defined 3 times (lines 1, 2, 3); the last definition is used"]
    );
    assert!(get_kata_result(&results, "slow").notes.is_empty());
}

#[test]
fn submitted_files_do_not_shadow_worker_modules() {
    let exiting_source = "raise SystemExit('imported')";
    let names =
        ["json.py", "marshal.py", "sitecustomize.py", "kata_wire.py", "os.py", "itertools.py", "encodings/__init__.py"];
    let files: Vec<_> = names.iter().map(|name| format!("s/{name}")).collect();
    let mut files: Vec<_> = files.iter().map(|path| (path.as_str(), exiting_source)).collect();
    files.extend([("s/cases.yaml", "function: other"), ("s/main.py", CORRECT_SOLUTION)]);
    let results = grade_files(&files);
    assert_all_pass(&results);
    assert!(get_kata_result(&results, "s").notes.is_empty());
}

#[test]
fn a_wildcard_imported_library_function_is_not_a_solution() {
    let course = Course::with_files(&[
        ("cases/k.yaml", "function: median\ncases: [{args: [[1, 9, 2]], expected: 2}]"),
        ("solutions/star.py", "from statistics import *"),
        ("solutions/alias.py", "import statistics\nmedian = statistics.median"),
    ]);
    let results = course.run_grade(&[]);
    assert_eq!(["star", "alias"].map(|id| get_verdicts(get_kata_result(&results, id))), [[Missing], [Pass]]);
}

#[test]
fn source_encoding_and_line_endings_do_not_affect_verdicts() {
    let source = "# déjà vu\ndef double_it(n):\n\treturn len('éé') * n\n";
    let utf16_bytes: Vec<u8> =
        "\u{feff}".encode_utf16().chain(source.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let course = Course::with_files(&[("cases/double.yaml", DOUBLE_KATA)]);
    course
        .write_file("solutions/crlf.py", format!("\u{feff}{}", source.replace('\n', "\r\n")))
        .write_file("solutions/utf16.py", utf16_bytes);
    course.write_file("solutions/cr.py", source.replace('\n', "\r"));
    course.write_file("solutions/latin.py", b"# d\xe9j\xe0 vu\ndef double_it(n): return 2 * n\n");
    course
        .write_file("solutions/declared.py", b"# coding: latin-1\ndef double_it(n): return (ord('\xe9') - 231) * n\n");
    assert_all_pass(
        &CommandOutput::from_command(
            course.build_command(&["grade", "--format", "json"]).env("LANG", "C").env("LC_ALL", "C"),
        )
        .parse_results(),
    );
}

#[test_with::executable(node)]
#[test]
fn javascript_loads_in_every_module_format() {
    let results = grade_files(&[
        ("plain.js", "\u{feff}#!/usr/bin/env node\r\n'use strict';\r\nfunction doubleIt(n) { return 2 * n }"),
        ("arrow.js", "const double_it = n => 2 * n"),
        ("implicit.js", "doubleIt = function (n) { return 2 * n }"),
        ("exports.js", "module.exports = { doubleIt(n) { return this.two * n }, two: 2 }"),
        ("anonymous.js", "module.exports = n => 2 * n"),
        ("export.js", "export const doubleIt = (n) => 2 * n;"),
        ("default.mjs", "export default function (n) { return 2 * n }"),
        ("renamed.mjs", "const twice = await Promise.resolve(n => 2 * n); export { twice as doubleIt };"),
        ("guard.js", "function doubleIt(n) { return 2 * n }\nif (require.main === module) doubleIt = null;"),
        ("required/main.js", "const { two } = require('./two');\nconst doubleIt = n => two * n;"),
        ("required/two.js", "exports.two = 2;"),
        ("required/test.js", "const doubleIt = require('./main');"),
        (
            "imported/main.js",
            "import { two } from './two';\nimport _ from 'absent-package';\nexport const doubleIt = n => two * n;",
        ),
        ("imported/two.js", "import { one } from './one';\nexport const two = 2 * one;\nTest.assertEquals(two, 2);"),
        ("imported/one.js", "export const one = 1;"),
        ("helper/main.js", "const { two } = require('./two');\nconst doubleIt = n => two * n;"),
        ("helper/two.js", "Test.assertEquals(1, 1);\nexports.two = 2;"),
        ("variable/main.js", "exports.doubleIt = n => 2 * n;"),
        ("variable/demo.js", "const main = require('./main');\nconst doubleIt = main.doubleIt(1);"),
        ("class.js", "function doubleIt(n) { return 2 * n }\nclass Widget extends HTMLElement {}"),
        ("wrapped.js", "export function doubleIt(n) { return 2 * n }\nexport default React.memo(doubleIt);"),
        (
            "pattern.js",
            "const odd = [/[`/]/, /\\/*$/], half = 4 / 2;\nfunction doubleIt(n) { return half * n }\n/* ` */",
        ),
        (
            "leftover.js",
            "const { assert } = require('chai');\nTest.assertEquals(1, 1)\nconst two = 2, bad = missing();\nconst doubleIt = n => two * n\nprocess.exit(0)",
        ),
    ]);
    assert_all_pass(&results);
    let notes = &get_kata_result(&results, "leftover").notes;
    assert_eq!(
        notes.iter().map(|note| &note[..6]).collect::<Vec<_>>(),
        ["`chai`", "line 2", "line 3", "line 5"],
        "{notes:?}"
    );
    assert_contains(&get_kata_result(&results, "imported").notes.concat(), "`absent-package`");
}

#[test]
fn rust_compiles_with_lints_modules_and_any_edition() {
    let source_with_tests = "#![allow(dead_code)]\n#![forbid(unsafe_code)]\n#![deny(warnings)]\nfn double_it(n: u8) -> u8 { let unused = 1; 2 * n }\nfn main() {}\n\
                  #[cfg(test)]\nmod tests { #[test] fn double_it() {} }\n// the end";
    let results = grade_files(&[
        ("tested.rs", source_with_tests),
        ("module.rs", "mod solution { pub fn double_it<T: std::ops::Add<Output = T> + Copy>(n: T) -> T { n + n } }"),
        (
            "newest.rs",
            "pub fn double_it(n: i64) -> i64 { if let Some(m) = n.checked_mul(2) && m > 0 { m } else { 0 } }",
        ),
        ("crate/src/main.rs", "mod work;\nconst TWO: i32 = 2;\nfn main() {}"),
        ("crate/src/work.rs", "pub fn double_it(n: &i32) -> i32 { crate::TWO * n }"),
        ("nested/src/main.rs", "mod katas;\nconst TWO: i32 = 2;\nfn main() {}"),
        ("nested/src/katas/mod.rs", "mod work;"),
        ("nested/src/katas/work.rs", "fn double_it(n: i32) -> i32 { crate::TWO * n }"),
        ("own_type.rs", "struct Number;\nfn double_it(_: Number) {}"),
        ("mismatch.rs", "fn double_it(_: &str) {}"),
    ]);
    ["tested", "module", "newest", "crate", "nested"]
        .iter()
        .for_each(|id| assert_passes(get_kata_result(&results, id)));
    assert_contains(get_message(get_kata_result(&results, "own_type"), 0), "parameter 1 has the type `Number`");
    assert_contains(
        get_kata_result(&results, "mismatch").cases[0].message.as_ref().unwrap(),
        "parameter 1 has the type `&str`, which does not accept 1",
    );
}

#[test]
fn rust_accepts_a_list_through_common_trait_bounds() {
    let signatures = [
        "(words: &[Word])",
        "(words: Vec<&'static str>)",
        "(words: impl IntoIterator<Item = String>)",
        "<'a>(words: impl Iterator<Item = &'a str>)",
        "<I: IntoIterator<Item = T>, T: Clone>(words: I)",
    ];
    let course = Course::with_files(&[
        ("cases/k.yaml", "function: count\ncases: [{args: [[a, b]], expected: 2}]"),
        ("solutions/clause.rs", "fn count<T>(words: T) -> usize where T: AsRef<[char]> { words.as_ref().len() }"),
    ]);
    for (index, signatures) in signatures.iter().enumerate() {
        let source =
            format!("type Word = &'static str;\nfn count{signatures} -> usize {{ words.into_iter().count() }}");
        course.write_file(&format!("solutions/{index}.rs"), source);
    }
    assert_all_pass(&course.run_grade(&[]));
}

#[test]
fn a_cached_build_is_reused_unless_it_is_corrupt_or_the_source_changed() {
    const CORRECT_SOURCE: &str = "fn double_it(n: i32) -> i32 { 2 * n }";
    let course = Course::with_files(&[("cases/double.yaml", DOUBLE_KATA), ("solutions/s.rs", CORRECT_SOURCE)]);
    let run_grade = || {
        CommandOutput::from_command(
            course.build_command(&["grade", "--format", "json"]).env("KATA_CACHE", course.get_path("cache")),
        )
        .parse_results()
    };
    let get_modified_time = || std::fs::metadata(course.get_path("cache/builds")).unwrap().modified().unwrap();
    let (first_results, build_time) = (run_grade(), get_modified_time());
    assert_eq!((run_grade(), get_modified_time()), (first_results, build_time));
    course.write_file("solutions/s.rs", "fn double_it(n: i32) -> i32 { 1 + n }");
    assert_eq!(get_verdicts(get_kata_result(&run_grade(), "s")), [Pass, WrongAnswer]);

    course.write_file("solutions/s.rs", CORRECT_SOURCE);
    let cache_entries = walkdir::WalkDir::new(course.get_path("cache")).into_iter().flatten();
    cache_entries.filter(|entry| entry.path().is_file()).for_each(|file| std::fs::write(file.path(), "").unwrap());
    assert_all_pass(&run_grade());
}
