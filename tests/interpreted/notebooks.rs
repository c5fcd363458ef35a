//! Notebooks run as in IPython.

use kata_grader::results::Verdict::*;
use serde_json::json;

use crate::common::{assert_contains, build_python_command, get_kata_result, get_message, get_verdicts};
use crate::{DOUBLE_KATA, assert_all_pass, create_course, grade_files, render_notebook};

const SIX_KATA: &str = "defines: [six]\ncases: [{run: six, expected: 6}]";
const HELPER_SOURCE: &str = "three = 3\nif __name__ == '__main__':\n    two = 2\n";

/// Each notebook leaves 6 in `six`.
const NOTEBOOKS: &[(&str, &[&str])] = &[
    ("await", &["import asyncio\nasync def get(): return await asyncio.sleep(0, 3)", "six = 2 * await get()"]),
    ("interpolation", &["import sys\n!{sys.executable} -V\nsix = 6"]),
    ("assignment", &["d = %pwd\nsix = 6"]),
    ("capture", &["d=!true\nsix = 6 + len(d)"]),
    ("continuation", &["!echo one \\\n  two\nsix = 6"]),
    ("quote", &["if True:\n    !echo \"it's\" # (\n    six = 6"]),
    ("help", &["len?\n?len\nsix = (13\n% 7)"]),
    ("prompts", &[">>> def get():\n...     return 6\n>>> six = get()"]),
    ("indented", &["\n  five = 5\n  six = five + 1"]),
    ("time", &["%time three = 3", "two = %time 1 + 1", "%%time\nsix = two * three"]),
    ("timeit", &["six = 6", "%%timeit -n1 -r1\nsix = 7", "%timeit -n1 -r1 six = 8"]),
    ("run", &["%run helper.py", "six = two * three"]),
    (
        "writefile",
        &["%%writefile made.py\nA = 2", "%%writefile -a made.py\nB = 3", "import made\nsix = made.A * made.B"],
    ),
    ("data", &["%%writefile n.txt\n6 isn't (\n", "six = int(open('n.txt').read()[0])"]),
    (
        "dataclass",
        &[
            "import dataclasses\n@dataclasses.dataclass\nclass P:\n    x: int",
            "1 / 0",
            "six = dataclasses.fields(P)[0].type('6')",
        ],
    ),
    (
        "future",
        &["from __future__ import annotations", "def f(x: Unknown): pass\nsix = len(f.__annotations__['x']) - 1"],
    ),
];

#[test]
fn ipython_syntax_does_not_cost_a_cell() {
    let course = create_course(SIX_KATA, &[("run/helper.py", HELPER_SOURCE)]);
    for (id, cells) in NOTEBOOKS {
        course.write_file(&format!("solutions/{id}/lab.ipynb"), render_notebook(cells));
    }
    assert_all_pass(&course.run_grade(&[]));
}

#[test]
#[ignore = "needs IPython"]
fn the_notebooks_are_correct_in_ipython_and_with_its_transformer() {
    const SCRIPT: &str = "import json, sys\nfrom IPython import InteractiveShell\nshell = InteractiveShell.instance()\n\
        for cell in json.loads(sys.argv[1]): shell.run_cell(cell)\nassert shell.user_ns['six'] == 6";
    let course = create_course(SIX_KATA, &[]);
    course.write_file("helper.py", HELPER_SOURCE);
    for (id, cells) in NOTEBOOKS {
        let mut command = build_python_command();
        command.args(["-c", SCRIPT, &json!(cells).to_string()]).current_dir(course.get_path(""));
        let output = command.env("IPYTHONDIR", course.get_path("ipython")).output().unwrap();
        assert!(output.status.success(), "{id}: {output:?}");
    }
    ipython_syntax_does_not_cost_a_cell();
    an_error_after_a_command_has_its_own_line();
    // Only IPython's transformer reads these forms.
    let notebook = render_notebook(&["d = {}\nd['a'] = !true\n,print one two\nsix = 6"]);
    assert_all_pass(&grade_files(SIX_KATA, &[("escapes.ipynb", &notebook)]));
}

#[test]
fn an_error_after_a_command_has_its_own_line() {
    let notebook = render_notebook(&["\n!echo one \\\n  two\ndef double_it(n):\n    return n / 0"]);
    let results = grade_files(DOUBLE_KATA, &[("s.ipynb", &notebook)]);
    assert_contains(get_message(get_kata_result(&results, "s"), 0), "cell 1, line 5: return n / 0");
}

#[test]
fn the_metadata_and_worksheets_of_every_version_are_read() {
    let to_worksheet = |source: &str| json!({"cells": [{"cell_type": "code", "input": source, "language": "python"}]});
    let old_notebook = json!({"nbformat": 3, "worksheets": (["three = 3", "six = 2 * three"].map(to_worksheet))});
    let r_notebook =
        json!({"cells": [{"cell_type": "code", "source": "six <- 6"}], "metadata": {"language_info": {"name": "R"}}});
    let results =
        grade_files(SIX_KATA, &[("old.ipynb", &old_notebook.to_string()), ("r.ipynb", &r_notebook.to_string())]);
    assert_eq!(["old", "r"].map(|id| get_verdicts(get_kata_result(&results, id))), [[Pass], [Ungraded]]);
    assert_contains(&get_kata_result(&results, "r").attention[0], "language is R");
}
