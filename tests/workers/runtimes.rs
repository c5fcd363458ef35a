//! What each runtime gives a solution: console commands, generators, the stack and memory.

use kata_grader::results::Verdict::*;

use crate::common::{Course, assert_contains, assert_passes, get_kata_result, get_message, get_verdicts};

const RUST_ROOT_SOURCE: &str = "mod rectangle;\nmod square;";

fn create_course(kata: &str, files: &[(&str, &str)]) -> Course {
    let course = Course::with_files(&[("cases/task.yaml", kata)]);
    files.iter().for_each(|(path, text)| _ = course.write_file(&format!("solutions/{path}"), text));
    course
}

#[test_with::executable(node, javac, rustc, "g++")]
#[test]
fn console_commands_do_nothing() {
    let c_source = "#include <stdio.h>\n#include <stdlib.h>\n#define CLEAR \"cls || clear\"
        int main() { system(CLEAR); puts(\"1\"); return system(\"PAUSE > nul\"); }";
    let java_source = "class Main { public static void main(String[] a) throws Exception {
        if (a.length == 0) new ProcessBuilder(\"cmd\", \"/c\", \"cls\").inheritIO().start().waitFor();
        else Runtime.getRuntime().exec(\"clear\");
        System.out.println(1); } }";
    let rust_source = "use std::process::Command;\nfn main() { Command::new(\"clear\").status().expect(\"no shell\");
        let _ = Command::new(\"cmd\").args([\"/c\", \"pause\"]).status(); println!(\"1\"); }";
    let python_source = "import os, subprocess\nos.system('cls' if os.name == 'nt' else 'clear')\n\
        subprocess.run(['clear'], check=True)\nsubprocess.check_call('cls', shell=True)\nprint(1)";
    let javascript_source = "require('child_process').execSync('clear', { stdio: 'inherit' });\nconsole.log(1);";
    let files = [
        ("c.c", c_source),
        ("cpp.cpp", c_source),
        ("java.java", java_source),
        ("rust.rs", rust_source),
        ("python.py", python_source),
        ("javascript.js", javascript_source),
    ];
    let results = create_course("program: true\ncases: [{stdout: '1'}, {stdout: '2'}]", &files).run_grade(&[]);
    for student in &results.students {
        assert_eq!(get_verdicts(&student.katas[0]), [Pass, WrongAnswer], "{student:#?}");
    }
}

#[test_with::executable(javac, "g++")]
#[test]
fn generators_are_seeded_before_each_case() {
    let java_source = "import java.util.*;\nclass A { static double first = Math.random(); static String roll() {
        List<Integer> items = new ArrayList<>(List.of(1, 2, 3, 4, 5, 6, 7, 8)); Collections.shuffle(items);
        return new Random().nextInt() + \" \" + Math.random() + items + Set.of(1, 2, 3, 4, 5, 6, 7, 8, 9)
            + java.util.concurrent.ThreadLocalRandom.current().nextInt(); } }";
    let c_source = "#include <stdlib.h>\n#include <time.h>
        long roll(void) { long first = rand(); srand(time(NULL)); return first + rand(); }";
    let cpp_source = "#include <random>\nlong roll() { std::random_device device; return std::mt19937(device())(); }";
    for (path, source) in [("roll.java", java_source), ("roll.c", c_source), ("roll.cpp", cpp_source)] {
        let kata = format!("function: roll\nreference: t/{path}\ncases: [{{args: []}}, {{args: [], name: again}}]");
        let course = create_course(&kata, &[(&format!("s/{path}"), &format!("{source}\n// A copy."))]);
        course.write_file(&format!("cases/t/{path}"), source);
        assert_passes(get_kata_result(&course.run_grade(&[]), "s"));
        course.write_file(
            "cases/task.yaml",
            "function: roll\ncases: [{args: [], expected: 0}, {args: [], expected: 0, name: again}]",
        );
        let results = course.run_grade(&[]);
        let result = get_kata_result(&results, "s");
        assert_eq!(get_message(result, 0), get_message(result, 1), "{path}");
    }
}

#[test_with::executable(javac, rustc, "g++")]
#[test]
fn a_program_may_recurse_deeply_and_raise_its_stack_limit() {
    let c_source = "#include <stdio.h>\n#include <sys/resource.h>
        int descend(int n) { volatile char frame[100] = {1}; return n ? descend(n - 1) + frame[0] : 0; }
        int main() { printf(\"%d\", descend(200000));
            struct rlimit limit; getrlimit(RLIMIT_STACK, &limit); limit.rlim_cur = 1 << 28; return setrlimit(RLIMIT_STACK, &limit); }";
    let java_source = "class Main { static int descend(int n) { return n > 0 ? descend(n - 1) + 1 : 0; }
        public static void main(String[] a) { System.out.println(descend(200000)); } }";
    let rust_source = "fn descend(n: u32) -> u32 { let frame = std::hint::black_box([1u8; 100]);
        if n > 0 { descend(n - 1) + std::hint::black_box(&frame)[0] as u32 } else { 0 } }
        fn main() { println!(\"{}\", descend(200000)); }";
    let files = [("c.c", c_source), ("cpp.cpp", c_source), ("java.java", java_source), ("rust.rs", rust_source)];
    let results = create_course("program: true\ncases: [{stdout: '200000', exit_code: 0}]", &files).run_grade(&[]);
    results.students.iter().for_each(|student| assert_passes(&student.katas[0]));
}

#[cfg(all(target_os = "linux", not(feature = "posix-backend")))]
#[test_with::executable(rustc, "g++")]
#[test]
fn one_allocation_beyond_the_limit_is_a_memory_limit() {
    let rust_source = "fn fill() -> usize { std::hint::black_box(vec![1u8; 2 << 30]).len() }\nfn main() { fill(); }";
    let cpp_source =
        "#include <vector>\nlong fill() { return std::vector<char>(2L << 30, 1)[9]; }\nint main() { fill(); }";
    for kata in ["function: fill\ncases: [{args: [], expected: 1}]", "program: true\ncases: [{stdout: '1'}]"] {
        let course =
            create_course(&format!("memory_limit: 256\n{kata}"), &[("r.rs", rust_source), ("c.cpp", cpp_source)]);
        for student in &course.run_grade(&[]).students {
            assert_eq!(get_verdicts(&student.katas[0]), [MemoryLimit], "{student:#?}");
        }
    }
}

#[test_with::executable(javac, rustc, "g++")]
#[test]
fn a_file_that_does_not_compile_fails_only_the_cases_that_use_it() {
    let kata = "defines: [Rectangle, Square]
cases: [{run: 'Rectangle(2, 3).area()', expected: 6}, {run: Square(3).area(), expected: 9}]";
    let java_rectangle =
        "class Rectangle { int size; Rectangle(int w, int h) { size = w * h; } int area() { return size; } }";
    let cpp_rectangle = "#pragma once\nstruct Rectangle { int w, h; int area() { return w * h; } };";
    let files = [
        ("derived/Rectangle.java", java_rectangle),
        ("derived/Square.java", "class Square extends Rectangle { Square(int side) { super(side, side) } }"),
        ("symbol/Rectangle.java", java_rectangle),
        ("symbol/Square.java", "class Square { int area() { return sied; } }"),
        ("included/rectangle.h", cpp_rectangle),
        (
            "included/square.h",
            "#include \"rectangle.h\"\nstruct Square : Rectangle { Square(int s) : Rectangle{s, s} { 1 } };",
        ),
        ("separate/rectangle.cpp", cpp_rectangle),
        ("separate/square.cpp", "struct Square { int side; int area() { return side * side } };"),
        ("rust/lib.rs", RUST_ROOT_SOURCE),
        (
            "rust/rectangle.rs",
            "struct Rectangle(i32, i32);\nimpl Rectangle { fn area(&self) -> i32 { self.0 * self.1 } }",
        ),
        ("rust/square.rs", "struct Square(i32);\nimpl Square { fn area(&self) -> i32 { self.0 * } }"),
    ];
    let results = create_course(kata, &files).run_grade(&[]);
    for student in &results.students {
        assert_eq!(get_verdicts(&student.katas[0]), [Pass, Missing], "{student:#?}");
        assert_contains(&student.katas[0].notes.concat(), "was excluded, because it does not compile");
    }
    assert_contains(&get_kata_result(&results, "symbol").notes.concat(), "cannot find symbol: variable sied");
}

#[test_with::executable(rustc)]
#[test]
fn a_derive_macro_of_a_missing_crate_yields_ungraded() {
    let render_source = |derive: &str| {
        format!(
            "{derive}\nenum Failure {{ #[error(\"odd\")] Odd }}\nfn half(n: i32) -> Result<i32, Failure> {{ Ok(n / 2) }}"
        )
    };
    let files = [
        ("path/Cargo.toml", "[dependencies]\nthiserror = \"2\""),
        ("path/src/lib.rs", &render_source("#[derive(Debug, thiserror::Error)]")),
        ("import.rs", &render_source("use thiserror::Error;\n#[derive(Debug, Error)]")),
        ("no_derive.rs", &render_source("")),
    ];
    let results = create_course("function: half\ncases: [{args: [2], expected: 1}]", &files).run_grade(&[]);
    for (id, verdict) in [("path", Ungraded), ("import", Ungraded), ("no_derive", LoadError)] {
        assert_eq!(get_verdicts(get_kata_result(&results, id)), [verdict], "{id}");
    }
}

#[test_with::executable(javac)]
#[test]
fn an_overload_of_equals_is_not_an_override() {
    let source = "class Point { int x; Point(int x) { this.x = x; } boolean equals(Point o) { return x == o.x; } }";
    let results =
        create_course("class: Point\ncases: [{run: Point(1) == Point(1), expected: true}]", &[("s.java", source)])
            .run_grade(&[]);
    assert_contains(get_message(get_kata_result(&results, "s"), 0), "`Point` does not define `equals(Object)`");
}
