//! Submissions that are converted before they run: notebooks and TypeScript.

use kata_grader::results::Verdict::*;
use serde_json::json;

use crate::DOUBLE_KATA;
use crate::common::{Course, assert_contains, assert_passes, get_kata_result, get_message, get_verdicts};

/// A notebook whose first cell is Markdown.
fn render_notebook(cell_sources: &[&str]) -> String {
    let to_cell = |source: &&str| json!({"cell_type": "code", "source": source.split_inclusive('\n').collect::<Vec<_>>(), "outputs": [{"text": "def double_it(n): return 2 * n"}]});
    let cells: Vec<_> = [json!({"cell_type": "markdown", "source": "# Lab"})]
        .into_iter()
        .chain(cell_sources.iter().map(to_cell))
        .collect();
    format!("{:#}", json!({"cells": cells, "nbformat": 4, "metadata": {"kernelspec": {"language": "python"}}}))
}

#[test]
fn a_notebooks_code_cells_run_in_order() {
    let correct_notebook = render_notebook(&[
        "!pip install rich\n%matplotlib inline\nfrom __future__ import annotations\nlen?\nTWO = (5\n% 3)",
        "%%bash\nls -l",
        "def broken(:\n    pass",
        "x = 1\nprint(undefined)",
        "%%time\ndef double_it(n):\n    display(n)\n    return TWO * n",
    ]);
    let course = Course::with_files(&[
        ("cases/k.yaml", DOUBLE_KATA),
        ("solutions/right.ipynb", &correct_notebook),
        ("solutions/saved.ipynb", &format!("\u{feff}{}", correct_notebook.replace('\n', "\r\n"))),
        ("solutions/both/lab.ipynb", &correct_notebook),
        ("solutions/both/lab.py", "def double_it(n): return 'stale'"),
        ("solutions/raises.ipynb", &render_notebook(&["pass", "def double_it(n):\n    return n / 0"])),
        ("solutions/outputs.ipynb", &render_notebook(&["pass"])),
        ("solutions/truncated.ipynb", &correct_notebook[..correct_notebook.len() - 20]),
        ("solutions/page.ipynb", "<!DOCTYPE html><pre>def double_it(n): pass</pre>"),
    ]);
    let results = course.run_grade(&[]);
    ["right", "saved", "both"].iter().for_each(|id| assert_passes(get_kata_result(&results, id)));
    let notes = get_kata_result(&results, "right").notes.join("\n");
    ["cell 4, line 1, with its whole cell, was skipped: SyntaxError", "cell 5, line 2 was skipped: NameError"]
        .iter()
        .for_each(|note| assert_contains(&notes, note));
    assert_contains(
        get_message(get_kata_result(&results, "raises"), 0),
        "at raises.ipynb, cell 3, line 2: return n / 0",
    );
    assert_eq!(get_verdicts(get_kata_result(&results, "outputs")), [Missing; 2]);
    for (id, cause) in [("truncated", "is truncated"), ("page", "is HTML")] {
        assert_eq!(get_verdicts(get_kata_result(&results, id)), [Ungraded; 2]);
        assert_contains(&get_kata_result(&results, id).attention[0], cause);
    }
}

#[test]
#[ignore = "needs NumPy and pandas"]
fn numpy_and_pandas_results_are_compared_by_value() {
    let kata = "defines: [table, means, tenth, grid]\nlanguages: python\ncases:
  - {run: table, expected: {city: [a, a, b], heat: [1, 2, 4]}}\n  - {run: means, expected: {a: 1.5, b: 4}}
  - {run: tenth, expected: 0.1}\n  - {run: grid, expected: [[0, 1], [2, 3]]}\n  - {run: 'table.heat.sum()', expected: 7}\n  - {run: grid.shape, expected: [1, 4]}\n";
    let notebook = render_notebook(&[
        "import numpy as np\nimport pandas as pd\nimport matplotlib.pyplot as plt",
        "table = pd.DataFrame({'city': list('aab'), 'heat': [1, 2, 4]})\nmeans = table.groupby('city').heat.mean()",
        "tenth = np.float32(0.1)\ngrid = np.arange(4).reshape(2, 2)\nplt.plot(grid)\nplt.show()",
    ]);
    let results = Course::with_files(&[("cases/k.yaml", kata), ("solutions/s.ipynb", &notebook)]).run_grade(&[]);
    assert_eq!(
        get_verdicts(get_kata_result(&results, "s")),
        [Pass, Pass, Pass, Pass, Pass, WrongAnswer],
        "{results:#?}"
    );
}

#[test_with::executable(node)]
#[test]
fn typescript_errors_report_original_line_numbers() {
    let preamble = "interface A {\n  x: number;\n}\n\ntype B = A | null;\n";
    let course = Course::with_files(&[
        ("cases/k.yaml", DOUBLE_KATA),
        (
            "solutions/raises.ts",
            &format!("{preamble}function doubleIt(n: number): number {{\n  return (null as B)!.x;\n}}"),
        ),
        ("solutions/syntax.ts", &format!("{preamble}function doubleIt(n: number) {{ return n +; }}")),
        (
            "solutions/mistyped.ts",
            "namespace N { export const two = 2 }\nconst doubleIt = (n: string): boolean => N.two * n;",
        ),
        (
            "solutions/split/main.ts",
            "import { Factor, type Unused } from './factor.js';\nimport { id } from './lib';\nexport default function doubleIt(n: number) { return id(Factor.Two) * n }",
        ),
        ("solutions/split/factor.ts", "export enum Factor { One = 1, Two }\nexport type Unused = 1;"),
        ("solutions/split/lib/index.ts", "export const id = <T,>(x: T): T => x;"),
        (
            "solutions/nested.ts",
            &format!("const doubleIt = (n: number) => {}2 * n{};", "(".repeat(20_000), ")".repeat(20_000)),
        ),
    ]);
    let results = course.run_grade(&[]);
    assert_contains(
        get_message(get_kata_result(&results, "raises"), 0),
        "at raises.ts, line 7: return (null as B)!.x;",
    );
    assert_contains(get_kata_result(&results, "syntax").cause.as_ref().unwrap(), "on line 6");
    ["mistyped", "split", "nested"].iter().for_each(|id| assert_passes(get_kata_result(&results, id)));
}

#[test_with::executable(node)]
#[test]
fn a_private_typescript_field_is_not_public() {
    let course = Course::with_files(&[("cases/k.yaml", "class: Box\ncases: [{forbid: {constructs: [public_field]}}]")]);
    ["private", "public"].iter().for_each(|access| {
        _ = course.write_file(
            &format!("solutions/{access}.ts"),
            format!("class Box {{ constructor({access} item: number) {{}} }}"),
        )
    });
    let results = course.run_grade(&[]);
    assert_eq!(
        [get_verdicts(get_kata_result(&results, "private")), get_verdicts(get_kata_result(&results, "public"))],
        [[Pass], [RuleViolation]]
    );
}
