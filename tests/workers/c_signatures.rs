//! The roles of a C function's parameters follow from its types and the kata's, and never from their names.

use kata_grader::results::Verdict::*;

use crate::common::{Course, assert_contains, assert_passes, get_message, get_verdicts};

const PRELUDE: &str = "#include <ctype.h>\n#include <stdbool.h>\n#include <stdlib.h>\n#include <string.h>\n";

/// Each is a function's name, the rest of its kata, and its definition.
const BOUND_FUNCTIONS: &[(&str, &str, &str)] = &[
    (
        "to_upper",
        "cases: [{args: [ab], expected: AB}]",
        "char *to_upper(const char *text, char *upper_text) { for (int i = 0; text[i]; i++) upper_text[i] = toupper(text[i]); return upper_text; }",
    ),
    (
        "pick",
        "cases: [{args: [1, x], expected: x}, {args: [1], expected: none}]",
        "const char *pick(int n, char *out) { return out ? out : \"none\"; }",
    ),
    ("stars", "cases: [{args: [2], expected: '**'}]", "void stars(char out[], int n) { memset(out, '*', n); }"),
    (
        "halve",
        "returns: int | None\ncases: [{args: [4], expected: 2}, {args: [3], expected: null}]",
        "bool halve(int n, int *result) { *result = n / 2; return n % 2 == 0; }",
    ),
    (
        "sum_grid",
        "cases: [{args: [[[1, 2], [3]]], expected: 6}, {args: [[]], expected: 0}]",
        "int sum_grid(int **grid, int rows, int *column_sizes) { int sum = 0;
            for (int i = 0; i < rows; i++) for (int j = 0; j < column_sizes[i]; j++) sum += grid[i][j]; return sum; }",
    ),
    (
        "swap_rows",
        "cases: [{args: [[[1, 2], [3]]], args_after: [[[3], [9, 2]]]}]",
        "void swap_rows(int **grid, int rows, int *sizes) { int *first = grid[0]; grid[0] = grid[1]; grid[1] = first; first[0] = 9; }",
    ),
    (
        "triangle",
        "cases: [{args: [2], expected: [[0], [0, 0]]}, {args: [0], expected: []}]",
        "int **triangle(int n, int *size, int **column_sizes) { int **rows = malloc(n * sizeof *rows); *column_sizes = malloc(n * sizeof(int));
            for (int i = 0; i < n; i++) rows[i] = calloc((*column_sizes)[i] = i + 1, sizeof(int)); *size = n; return rows; }",
    ),
    (
        "drop_first",
        "cases: [{args: [[a, b, c]], expected: [b, c]}, {args: [[]], expected: []}]",
        "char **drop_first(char **words, int n, int *size) { *size = n ? n - 1 : 0; return words + 1; }",
    ),
    (
        "repeat_word",
        "cases: [{args: [a], expected: [a, a]}]",
        "char **repeat_word(char *word) { char **words = calloc(3, sizeof *words); words[0] = words[1] = word; return words; }",
    ),
    (
        "double_corner",
        "cases: [{args: [[[1, 2, 3], [4, 5, 6]]], expected: 3, args_after: [[[1, 2, 3], [4, 5, 12]]]}]",
        "int double_corner(int w, int h, int g[h][w]) { g[h - 1][w - 1] *= 2; return w; }",
    ),
    (
        "append_zero",
        "cases: [{args: [[1, 2]], expected: [1, 2, 0]}, {args: [[]], expected: [0]}]",
        "typedef struct { size_t length; int items[]; } list_t;
        list_t *append_zero(list_t *list) { list_t *copy = calloc(1, sizeof *copy + (list->length + 1) * sizeof(int));
            memcpy(copy->items, list->items, list->length * sizeof(int)); copy->length = list->length + 1; return copy; }",
    ),
    (
        "first_width",
        "cases: [{args: [[ab]], expected: 2}, {args: [[]], expected: 0}]",
        "int first_width(const char **rows, size_t count) { return rows && *rows ? strlen(*rows) : 0; }",
    ),
    (
        "find_extremes",
        "cases: [{args: [[3, 5]], expected: [3, 5]}]",
        "void find_extremes(const int *xs, int n, int *out, int *count) { *out = xs[0]; *count = xs[n - 1]; }",
    ),
    (
        "keep_positive",
        "cases: [{args: [[3, -1, 5]], expected: [3, 5]}]",
        "void keep_positive(const int *xs, int n, int *a, int *b) { for (int i = 0; i < n; i++) if (xs[i] > 0) a[(*b)++] = xs[i]; }",
    ),
    (
        "subtract_lengths",
        "cases: [{args: [[1, 2, 3], [4]], expected: 2}]",
        "int subtract_lengths(int *a, int *b, int x, int y) { return x - y; }",
    ),
    (
        "sum_values",
        "cases: [{args: [{a: 1, b: 2}], expected: 3}]",
        "struct entry { char *key; int value; };
        int sum_values(struct entry *entries, int n) { return n ? entries->value + sum_values(entries + 1, n - 1) : 0; }",
    ),
];

#[test_with::executable("g++")]
#[test]
fn parameters_are_bound_by_their_types() {
    let course = Course::new();
    for (name, kata, _) in BOUND_FUNCTIONS {
        course.write_file(&format!("cases/{name}.yaml"), format!("function: {name}\n{kata}"));
    }
    let definitions: Vec<_> = BOUND_FUNCTIONS.iter().map(|(.., definition)| *definition).collect();
    let results = course.write_file("solutions/s/lab.c", PRELUDE.to_owned() + &definitions.join("\n")).run_grade(&[]);
    assert_eq!(results.students[0].katas.len(), BOUND_FUNCTIONS.len());
    results.students[0].katas.iter().for_each(assert_passes);
}

#[test_with::executable("g++")]
#[test]
fn a_signature_that_cannot_be_bound_is_ungraded_and_a_wrong_one_fails() {
    let source = "int *a_unsized(int n) { return calloc(n, sizeof(int)); }
        int b_callback(int n, int (*f)(int)) { return f(n); }
        int c_wrong(double *xs, char *text) { return 0; }";
    let results = Course::with_files(&[
        ("cases/a.yaml", "function: a_unsized\ncases: [{args: [2], expected: [0, 0]}]"),
        ("cases/b.yaml", "function: b_callback\ncases: [{args: [2], expected: 2}]"),
        ("cases/c.yaml", "function: c_wrong\ncases: [{args: [[a], b], expected: 0}]"),
        ("solutions/s/lab.c", &format!("{PRELUDE}{source}")),
    ])
    .run_grade(&[]);
    let katas = &results.students[0].katas;
    assert_eq!(katas.iter().flat_map(get_verdicts).collect::<Vec<_>>(), [Ungraded, Ungraded, Exception], "{katas:#?}");
    assert_contains(get_message(&katas[0], 0), "does not report the length of its array");
    assert_contains(get_message(&katas[2], 0), "parameter 1 is `double *xs`");
    assert!(!get_message(&katas[2], 0).contains("ASan"), "{}", get_message(&katas[2], 0));
}
