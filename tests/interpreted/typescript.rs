//! TypeScript behaves as the output of `tsc` does, or is ungraded.

use kata_grader::results::Verdict::*;

use crate::common::{Course, assert_contains, get_kata_result, get_repository_path, get_verdicts};
use crate::{DOUBLE_KATA, assert_all_pass, grade_files};

/// Each student's `main.ts` defines `doubleIt`, correctly if it is compiled as `tsc` does.
const SUPPORTED_FILES: &[(&str, &str)] = &[
    ("reexport/main.ts", "import { T, k } from './all';\nexport const doubleIt = (n: T) => k * n;"),
    ("reexport/all.ts", "export { T, I, k, U, V } from './t';\nimport { W } from './t';\nexport { W };"),
    (
        "reexport/t.ts",
        "export type T = number;\nexport interface I {}\nexport const k = 2;\nexport type k = 1;\ntype U = 1;\n\
         export { U };\nexport type { U as V };\nexport type W = 1;",
    ),
    (
        "definite/main.ts",
        "class A { k = 2 }\nclass B extends A { k!: number }\nexport const doubleIt = (n: number) => new B().k * n;",
    ),
    (
        "parameter/main.ts",
        "class A { k = this.j + 1; static s = 1; #p = 1; constructor(private j: number) {} }\n\
         export const doubleIt = (n: number) => new A(A.s).k * n;",
    ),
    ("ambient/main.ts", "declare const enum K { One = 1, Two }\nexport const doubleIt = (n: number) => K.Two * n;"),
    (
        "merged/main.ts",
        "enum K { One = 1 }\nenum K { Two = One + 1 }\nexport const doubleIt = (n: number) => K.Two * n;",
    ),
    (
        "namespace/main.ts",
        "namespace N { export type T = number }\nnamespace N { export const k = 2 }\nclass C {}\n\
         namespace C { export const one = 1 }\nimport k = N.k;\nexport const doubleIt = (n: N.T) => k * C.one * n;",
    ),
    ("commonjs/main.ts", "import k = require('./k');\nconst doubleIt = (n: number) => k * n;\nexport = { doubleIt };"),
    ("commonjs/k.ts", "export = 2;"),
];

#[test_with::executable(node)]
#[test]
fn typescript_is_transformed_with_the_defaults_of_tsc() {
    assert_all_pass(&grade_files(DOUBLE_KATA, SUPPORTED_FILES));
}

#[test]
#[ignore = "needs the tsc that .ci/run installs"]
fn the_typescript_fixtures_are_correct_under_tsc() {
    let course = Course::with_files(SUPPORTED_FILES);
    let main_paths: Vec<_> = SUPPORTED_FILES.iter().filter_map(|(path, _)| path.strip_suffix("main.ts")).collect();
    let run_program = |program: &std::path::Path, arguments: Vec<String>| {
        let output = std::process::Command::new(program).args(arguments).current_dir(course.get_path("")).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    let options = ["--target", "es2020", "--module", "commonjs", "--noCheck"].map(str::to_owned);
    let paths = SUPPORTED_FILES.iter().map(|(path, _)| (*path).to_owned());
    run_program(&get_repository_path("target/tools/node_modules/.bin/tsc"), options.into_iter().chain(paths).collect());
    for directory in main_paths {
        let script = format!("require('./{directory}main').doubleIt(3)");
        assert_eq!(run_program("node".as_ref(), vec!["-p".to_owned(), script]), "6\n", "{directory}");
    }
}

#[test_with::executable(node)]
#[test]
fn valid_syntax_that_cannot_run_is_ungraded() {
    let constructs = [
        ("variable.ts", "namespace N { export let k = 1; export function set() { k = 2 } }", "`export let`"),
        ("blocks.ts", "namespace N { export const j = 1 }\nnamespace N { export const k = j }", "several blocks"),
        ("accessor.ts", "class A { accessor k = 2 }", "an `accessor` field"),
        ("decorator.ts", "const log = (method: any) => method;\nclass A { @log m() {} }", "line 2 has a decorator"),
        ("using.ts", "{ using file = null; }", "a `using` declaration"),
        ("script.js", "class A { @log m() {} }", "a decorator"),
        ("module.mjs", "export class A { @log m() {} }", "a decorator"),
    ];
    let sources = constructs.map(|(path, source, _)| (path, format!("{source}\nconst doubleIt = n => 2 * n;")));
    let results = grade_files(DOUBLE_KATA, &sources.each_ref().map(|(path, source)| (*path, source.as_str())));
    for (path, _, construct) in constructs {
        let id = path.split('.').next().unwrap();
        let result = get_kata_result(&results, id);
        assert_eq!(get_verdicts(result), [Ungraded; 2], "{result:#?}");
        assert_contains(result.cause.as_ref().unwrap(), construct);
    }
}
