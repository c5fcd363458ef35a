//! C and C++: signatures, members, memory errors, headers and programs.

use crate::common::{
    CommandOutput, Course, assert_contains, assert_passes, get_kata_result, get_message, get_verdicts,
};
use kata_grader::results::Verdict::*;

#[test_with::executable("g++")]
#[test]
fn cpp_classes_work_across_files_with_inheritance_and_templates() {
    let kata = "defines: [Shape, Square, Box, Point, total_area, LIMIT, count_sets]
cases:
  - steps: [s = Square(3), {run: s.area(), expected: 9}, {run: s.name, expected: square}, {run: 'total_area([s, s])', expected: 18}]
  - steps: [b = Box(), b.add('x'), \"b[0] = 'y'\", {run: 'b[0]', expected: y}, {run: len(b), expected: 1}]
  - steps: ['p = Point(1, 2)', p.x = 5, {run: p, expected: {x: 5, y: 2}}, {run: 'p == Point(5, 2)', expected: true}]
  - {run: Shape.sides, expected: 4}
  - {run: LIMIT, expected: 7}
  - {run: 'count_sets([[1, 2], [2, 1], [3]])', expected: 2}";
    let header = "#pragma once\n#include <set>\n#include <string>\n#include <vector>
        namespace geometry {
        struct Point { int x, y; };
        inline bool operator==(Point a, Point b) { return a.x == b.x && a.y == b.y; }
        class Shape { public: static const int sides = 4; Shape(std::string name); virtual ~Shape() = default;
            virtual double area() const = 0; const std::string& get_name() const; private: std::string name; };
        class Square final : public Shape { double side; public: Square(double side); double area() const override; };
        }
        template <class T> class Box { std::vector<T> items; public: void add(const T& item) { items.push_back(item); }
            T& operator[](int index) { return items[index]; } int length() const { return items.size(); } };
        const int LIMIT = 7;
        inline int count_sets(std::set<std::set<int>> sets) { return sets.size(); }
        double total_area(const std::vector<geometry::Shape*>& shapes);";
    let source = "#include \"shapes.h\"\nusing namespace geometry;
        Shape::Shape(std::string name) : name(name) {}
        const std::string& Shape::get_name() const { return name; }
        Square::Square(double side) : Shape(\"square\"), side(side) {}
        double Square::area() const { return side * side; }
        double total_area(const std::vector<Shape*>& shapes) { double sum = 0; for (auto s : shapes) sum += s->area(); return sum; }";
    let course = Course::with_files(&[
        ("cases/shapes.yaml", kata),
        ("solutions/s/shapes.h", header),
        ("solutions/s/shapes.cpp", source),
    ]);
    assert_passes(get_kata_result(&course.run_grade(&[]), "s"));
}

#[test_with::executable("g++")]
#[test]
fn a_faulty_cpp_member_fails_only_its_cases() {
    let kata = "class: Account\nsetup: [a = Account()]\ncases:
      - {run: a.deposit(5), expected: 5}
      - {run: a.balance, expected: 0}
      - {run: a.audit(), expected: 1}
      - {run: a.withdraw(1), expected: 1}
      - {run: a.rename(1), expected: 1}
      - {run: str(a), expected: x}";
    let source = "class Account { int balance = 0; int audit() { return 1; }
        public: int deposit(int amount) { return balance += amount; } int withdraw(int amount);
        int rename(const char* name) { return 1; } };";
    let results =
        Course::with_files(&[("cases/account.yaml", kata), ("solutions/s/account.cpp", source)]).run_grade(&[]);
    let result = get_kata_result(&results, "s");
    assert_eq!(get_verdicts(result), [Pass, Missing, Missing, Exception, Exception, Missing], "{result:#?}");
    let expected_messages = [
        "`balance` of `Account` is not public",
        "`audit` of `Account` is not public",
        "`withdraw` is declared, but no file defines it",
        "in `rename`, parameter 1 is `const char* name`",
        "operator<<",
    ];
    expected_messages
        .iter()
        .enumerate()
        .for_each(|(index, text)| assert_contains(get_message(result, index + 1), text));
}

#[test_with::executable("g++")]
#[test]
fn c_signatures_determine_value_conversion() {
    let kata = "defines: [find, filter_evens, divide, format_exclamation, sum_rows, swap, counter_new, counter_add, find_oldest, unrelated, is_odd, filter_odds]
cases:
  - {run: 'find([4, 5, 6], 6)', expected: 2}
  - {run: 'filter_evens([1, 2, 4])', expected: [2, 4]}
  - {run: 'filter_evens([])', expected: []}
  - {run: is_odd(3), expected: true}
  - {run: is_odd(2), expected: false}
  - {run: 'filter_odds([1, 2, 3])', expected: [1, 3]}
  - {run: 'divide(7, 2)', expected: [3, 1]}
  - {run: format_exclamation('hey'), expected: hey!}
  - {run: 'sum_rows([[1, 2], [3, 4]])', expected: 10}
  - steps: [a = 1, b = 2, 'swap(a, b)', {run: a, expected: 2}]
  - steps: [c = counter_new(), 'counter_add(c, 2)', 'counter_add(c, 0.5)', {run: c.total, expected: 2.5}]
  - {run: \"find_oldest([['Ann', 3], {'age': 9, 'name': 'Bo'}])\", expected: {name: Bo, age: 9}}
  - {run: 'divide(1, 0)', raises: true}";
    let source = "#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>
        typedef struct { char name[8]; unsigned char age; } Person;
        typedef struct counter *Counter;
        struct counter { double total; };
        int find(const int *items, int target, int count) { while (count-- && items[count] != target); return count; }
        int *filter_evens(const int *items, int n, int *result_count) { int *new = malloc(n * sizeof *new); *result_count = 0;
            for (int i = 0; i < n; i++) if (items[i] % 2 == 0) new[(*result_count)++] = items[i]; return new; }
        void divide(int a, int b, int *quotient, int *remainder) { assert(b != 0); *quotient = a / b; *remainder = a % b; }
        void format_exclamation(const char *text, char *out, size_t size) { snprintf(out, size, \"%s!\", text); }
        int sum_rows(int rows[][2], int n) { return n ? rows[0][0] + rows[0][1] + sum_rows(rows + 1, n - 1) : 0; }
        static void swap(int *a, int *b) { int first = *a; *a = *b; *b = first; }
        Counter counter_new(void) { return calloc(1, sizeof(struct counter)); }
        void counter_add(Counter counter, double amount) { counter->total += amount; }
        Person find_oldest(Person people[], int n) { return people[people[1].age > people[0].age]; }
        int is_odd(int n) { return n % 2 * 8; }
        int filter_odds(const int *in, int n, int *out) { int k = 0; for (; n--; in++) if (*in % 2) out[k++] = *in; return k; }
        void absent(void); void unrelated(void) { absent(); }
        int main(void) { return 1; }";
    let course = Course::with_files(&[("cases/all.yaml", kata), ("solutions/s/all.c", source)]);
    assert_passes(get_kata_result(&course.run_grade(&[]), "s"));
}

#[test_with::executable("g++")]
#[test]
fn c_memory_errors_report_the_line_and_limits_are_enforced() {
    let cases: String = (0..7).map(|mode| format!("  - {{args: [[1, 2], {mode}], expected: 0}}\n")).collect();
    let source = "#include <stdlib.h>\n#include <string.h>\nchar *volatile allocation;
        int probe(int *items, int count, int mode) {
            if (mode == 1) return items[count] == 12345;
            if (mode == 2) { free(items); return items[0] == 12345; }
            if (mode == 3) return *allocation;
            if (mode == 4) { char text[4]; strcpy(text, \"four\"); }
            while (mode == 5) memset(allocation = malloc(1000000), 1, 1000000);
            return !malloc(10);
        }";
    let kata = format!("function: probe\nmemory_limit: 64\ncases:\n{cases}");
    let results = Course::with_files(&[("cases/probe.yaml", &kata), ("solutions/s/probe.c", source)]).run_grade(&[]);
    let result = get_kata_result(&results, "s");
    assert_eq!(get_verdicts(result), [Pass, Crash, Crash, Crash, Crash, MemoryLimit, Pass], "{result:#?}");
    for (index, text) in [
        (1, "heap-buffer-overflow at probe.c:5"),
        (2, "heap-use-after-free at probe.c:6"),
        (3, "at probe.c:7"),
        (4, "stack-buffer-overflow at probe.c:8"),
    ] {
        assert_contains(get_message(result, index), text);
    }
}

#[test_with::executable("g++")]
#[test]
fn c_arguments_are_freed_between_calls() {
    let kata =
        format!("function: first\nmemory_limit: 16\ncases:\n{}", "  - {args: [[[1], [2]]], expected: 1}\n".repeat(300));
    let source = "#include <stdlib.h>
        int first(int rows[][100000], int count) { static int calls; int item = rows[0][0];
            for (int i = 0; i < 100000; i++) rows[1][i] = i; if (calls++ % 9 == 0) free(rows); return item; }";
    let results = Course::with_files(&[("cases/first.yaml", &kata), ("solutions/s/first.c", source)]).run_grade(&[]);
    assert_passes(get_kata_result(&results, "s"));
}

#[test_with::executable("g++")]
#[test]
fn non_portable_programs_are_graded() {
    let course = Course::with_files(&[("cases/count.yaml", "program: true\ncases: [{stdin: abc, stdout: '3'}]")]);
    let counting_code = "int count = 0; while (getchar() > ' ') count++; printf(\"%d\", count);";
    for (path, prologue, body) in [
        ("uninitialized.c", "int main() {", "int count;\nwhile (getchar() > ' ') count++; printf(\"%d\", count); }"),
        ("case/count.c", "#include \"util.h\"\nint main() {", "printf(\"%d\", THREE); }"),
        ("unused.c", "#include <conio.h>\n#include \"cs50.h\"\nint main() {", "COUNT }"),
        ("void_main.c", "void main() {", "COUNT if (count) return; }"),
        ("judge.cpp", "int main() {\n#ifndef ONLINE_JUDGE\nfreopen(\"out\", \"w\", stdout);\n#endif", "COUNT }"),
        ("prompt.c", "int main() { printf(\"Word: \");", "COUNT }"),
        (
            "fgets.c",
            "#include <string.h>\nint main() {",
            "char s[9]; fgets(s, 9, stdin); printf(\"%zu\", strlen(s) - 1); }",
        ),
        ("needs_conio.c", "#include <conio.h>\nint main() {", "clrscr(); COUNT }"),
        ("needs_cs50.c", "#include <cs50.h>\nint main() {", "string s = get_string(\"\"); }"),
        ("needs_gmp.c", "#include <absent/gmp.h>\nint main() {", "mpz_t n; }"),
        ("misspelled.c", "#include <stdlb.h>\nint main() {", "COUNT }"),
        ("own_header.c", "#include \"mine.h\"\nint main() {", "COUNT }"),
        ("typo.c", "#include <conio.h>\nint main() {", "COUNT cuont++; }"),
    ] {
        course.write_file(
            &format!("solutions/{path}"),
            format!("#include <stdio.h>\n{prologue}\n{}", body.replace("COUNT", counting_code)),
        );
    }
    let results = course.write_file("solutions/case/Util.h", "#define THREE 3\n").run_grade(&[]);
    for id in ["uninitialized", "case", "unused", "void_main", "judge", "prompt", "fgets"] {
        assert_passes(get_kata_result(&results, id));
    }
    assert_contains(
        &get_kata_result(&results, "uninitialized").notes.concat(),
        "`count` is read before it is initialized",
    );
    assert_contains(&get_kata_result(&results, "case").notes.concat(), "was read as Util.h");
    for (id, verdict, text) in [
        ("needs_conio", Ungraded, "conio.h"),
        ("needs_cs50", Ungraded, "cs50.h"),
        ("needs_gmp", Ungraded, "gmp.h"),
        ("misspelled", LoadError, "stdlb.h"),
        ("own_header", LoadError, "mine.h"),
        ("typo", LoadError, "cuont"),
    ] {
        let result = get_kata_result(&results, id);
        assert_eq!(get_verdicts(result), [verdict], "{result:#?}");
        assert_contains(result.cause.as_deref().unwrap(), text);
    }
}

#[test_with::executable("g++")]
#[test]
fn a_precompiled_header_does_not_mask_a_missing_include() {
    let body = "int main() { std::vector<int> items(3); std::cout << items.size(); }";
    let course = Course::with_files(&[
        ("cases/three.yaml", "program: true\ncases: [{stdout: '3'}]"),
        ("solutions/complete.cpp", &format!("#include <vector>\n#include <iostream>\n{body}")),
        ("solutions/incomplete.cpp", &format!("#include <iostream>\n{body}")),
    ]);
    let results = course.run_grade(&[]);
    assert_passes(get_kata_result(&results, "complete"));
    assert_eq!(get_verdicts(get_kata_result(&results, "incomplete")), [LoadError]);
}

#[test_with::executable("g++")]
#[test]
fn katas_of_one_file_share_one_build() {
    let course = Course::new();
    for extension in ["c", "cpp"] {
        course.write_file(
            &format!("solutions/{extension}/lab.{extension}"),
            "int one() { return 1; }\nint two() { return 2; }",
        );
    }
    course.write_file("cases/one.yaml", "function: one\ncases: [{args: [], expected: 1}]");
    course.write_file("cases/two.yaml", "function: two\ncases: [{args: [], expected: 2}]");
    let (results, build_count) = course.grade_and_count_builds();
    results.students.iter().flat_map(|student| &student.katas).for_each(assert_passes);
    assert_eq!(build_count, 2);
}

#[test_with::executable("g++")]
#[test]
fn c_starters_load_and_score_zero() {
    let course = Course::new();
    course.copy_fixture("tests/conformance/cases", "cases").copy_fixture("tests/conformance/effect_cases", "cases");
    for kata in ["echo_records", "checked_half", "echo_optional", "helpers", "mirror_tree"] {
        course.write_file(
            &format!("solutions/{kata}/{kata}.c"),
            course.run_kata(&["starter", kata, "--language", "c"]).stdout,
        );
        let results = course.run_grade(&["--kata", kata, "--student", kata]);
        let result = get_kata_result(&results, kata);
        assert!(get_verdicts(result).iter().all(|verdict| *verdict == Exception), "{result:#?}");
        assert_contains(get_message(result, 0), "not implemented");
    }
}

#[test_with::executable("g++")]
#[test]
fn a_compile_error_is_a_load_error_if_the_compiler_lacks_the_newer_standard() {
    let wrapper = "#!/bin/sh\ncase \"$*\" in *gnu++2b*) echo \"g++: error: unrecognized option '-std=gnu++2b'\" >&2; exit 1;; esac\n\
                   exec /usr/bin/g++ \"$@\"\n";
    let course = Course::with_files(&[
        ("cases/k.yaml", "program: true\ncases: [{stdout: ''}]"),
        ("solutions/s.cpp", "int main() { return older_compiler; }"),
        ("bin/g++", wrapper),
    ]);
    let compiler = course.get_path("bin/g++");
    std::fs::set_permissions(&compiler, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = course.build_command(&["grade", "--format", "json"]);
    let results = CommandOutput::from_command(command.env("KATA_CXX", compiler)).parse_results();
    assert_eq!(get_verdicts(get_kata_result(&results, "s")), [LoadError], "{results:#?}");
}
