"""Benchmarks `kata` against its baselines, and at 10x input size. docs/performance.md describes the method.

python3 benches/run.py [--seed N] [--repeat N] [ROW ...]
"""

from __future__ import annotations

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import classes
import courses
import frameworks
from harness import (
    BASELINE_DIRECTORY,
    JOB_COUNT,
    KATA_BINARY,
    REPOSITORY,
    Benchmark,
    Command,
    TableRows,
    TimedRun,
    Timing,
)

BASELINE_PACKAGES = ["gradescope-utils==0.5.0", "pytest==8.4.2"]


def measure_python_course(benchmark: Benchmark) -> TableRows:
    for has_one_file, layout in ((True, "one file of 40 functions"), (False, "40 files")):
        course = benchmark.create_directory()
        student_directories = courses.write_function_course(course, 150, "py", has_one_file, benchmark.seed)
        command: Command = [benchmark.python, BASELINE_DIRECTORY / "with_unittest.py", course / "cases.json"]
        baseline = benchmark.time_baseline(student_directories, lambda _, command=command: [command])  # type: ignore[misc]
        yield benchmark.compare_timings(
            f"150 Python students, {layout}", benchmark.time_grading(course), "`unittest`", baseline
        )


def measure_python_imports(benchmark: Benchmark) -> TableRows:
    course = benchmark.create_directory()
    student_directories = courses.write_function_course(course, 100, "py", True, benchmark.seed, 20)
    for file in (directory / "labs.py" for directory in student_directories):
        file.write_text(f"import csv\nimport os\nimport random\nimport sys\n{file.read_text()}")
    command: Command = [benchmark.python, BASELINE_DIRECTORY / "with_unittest.py", course / "cases.json"]
    baseline = benchmark.time_baseline(student_directories, lambda _: [command])
    workload = "100 Python students, 20 functions in a file that imports `os`, `sys`, `random` and `csv`"
    yield benchmark.compare_timings(workload, benchmark.time_grading(course), "`unittest`", baseline)


def measure_java_classes(benchmark: Benchmark) -> TableRows:
    course = benchmark.create_directory()
    student_directories = courses.write_java_class_course(course, 30, 5)
    options: Command = ["-cp", "/usr/share/java/junit4.jar:."]
    sources: Command = [course / "CourseTest.java", BASELINE_DIRECTORY / "WithJUnit.java"]
    commands: list[Command] = [["javac", *options, "-d", ".", *sources], ["java", *options, "WithJUnit"]]
    baseline = benchmark.time_baseline(student_directories, lambda _: commands)
    workload = "30 Java students, 5 classes in 5 files"
    yield benchmark.compare_timings(workload, benchmark.time_grading(course), "`javac` and JUnit", baseline)


def measure_script_programs(benchmark: Benchmark) -> TableRows:
    workloads: list[tuple[str, str, str | Path, str]] = [
        ("30 Node programs", "js", "node", ""),
        ("30 Python programs that prompt", "py", benchmark.python, "How many? "),
    ]
    for workload, extension, interpreter, prompt in workloads:
        course = benchmark.create_directory()
        files = courses.write_program_course(course, 30, 10, extension, prompt)
        command: Command = ["env", f"PROMPT={prompt}", "sh", BASELINE_DIRECTORY / "run_inputs.sh", course / "io"]
        command = [*command, interpreter, f"Main.{extension}"]
        baseline = benchmark.time_baseline(files, lambda _, command=command: [command])  # type: ignore[misc]
        yield benchmark.compare_timings(
            f"{workload}, 10 inputs", benchmark.time_grading(course), "a run for each input", baseline
        )


def measure_javascript_course(benchmark: Benchmark) -> TableRows:
    for has_one_file, layout in ((True, "one file of 40 functions"), (False, "40 files")):
        course = benchmark.create_directory()
        student_directories = courses.write_function_course(course, 150, "js", has_one_file, benchmark.seed)
        os.environ["CASES"] = str(course / "cases.json")
        baseline = benchmark.time_baseline(
            student_directories,
            lambda _: [["node", "--test", BASELINE_DIRECTORY / "with_node_test.cjs"]],
            r"pass (\d+)",
        )
        yield benchmark.compare_timings(
            f"150 JavaScript students, {layout}", benchmark.time_grading(course), "`node --test`", baseline
        )


def measure_programs(
    benchmark: Benchmark, workload: str, student_count: int, extension: str, compiler: Command, program: Command
) -> TableRows:
    course = benchmark.create_directory()
    files = courses.write_program_course(course, student_count, 10, extension)
    input_loop_command: Command = ["sh", BASELINE_DIRECTORY / "run_inputs.sh", course / "io", *program]
    baseline = benchmark.time_baseline(files, lambda file: [[*compiler, file], input_loop_command])
    name = f"`{' '.join(map(str, compiler))}`, then a run for each input"
    yield benchmark.compare_timings(
        f"{student_count} {workload} programs, 10 inputs", benchmark.time_grading(course), name, baseline
    )


def measure_java_programs(benchmark: Benchmark) -> TableRows:
    return measure_programs(benchmark, "Java", 30, "java", ["javac"], ["java", "-cp", ".", "Main"])


def measure_cpp_programs(benchmark: Benchmark) -> TableRows:
    return measure_programs(benchmark, "C++", 30, "cpp", ["g++", "-O1"], ["./a.out"])


def measure_c_programs(benchmark: Benchmark) -> TableRows:
    return measure_programs(benchmark, "C", 100, "c", ["gcc", "-O1"], ["./a.out"])


def measure_test_files(benchmark: Benchmark) -> TableRows:
    for framework in frameworks.FRAMEWORKS:
        course = benchmark.create_directory()
        test_file, student_directories = frameworks.write_course(course, framework, benchmark.seed)
        command: Command = ["sh", "-c", framework.baseline_command, "sh", test_file.name, benchmark.python]
        commands: list[Command] = [["cp", test_file, "."], command]
        baseline = benchmark.time_baseline(student_directories, lambda _, commands=commands: commands)  # type: ignore[misc]
        workload = f"{framework.student_count} students, a {framework.name} file of {frameworks.TEST_COUNT} tests"
        yield benchmark.compare_timings(workload, benchmark.time_grading(course), "that framework", baseline)


def measure_steps(benchmark: Benchmark) -> TableRows:
    steps_course, calls_course = benchmark.create_directory(), benchmark.create_directory()
    courses.write_counter_course(steps_course, 300, 30, True)
    courses.write_counter_course(calls_course, 300, 30, False)
    steps_run, calls_run = (
        benchmark.time_command([KATA_BINARY, "grade"], course) for course in (steps_course, calls_course)
    )
    yield benchmark.compare_timings(
        "300 students, 30 scenarios of ten steps", steps_run, "300 plain calls", calls_run, False
    )


def measure_large_argument(benchmark: Benchmark) -> TableRows:
    large_course, small_course = benchmark.create_directory(), benchmark.create_directory()
    courses.write_word_list_course(large_course, 500)
    courses.write_word_list_course(small_course, 50)
    workload = "500 generated calls that share a 5 MB argument"
    yield benchmark.compare_timings(
        workload, benchmark.time_grading(large_course), "50 calls", benchmark.time_grading(small_course)
    )


def measure_python(benchmark: Benchmark) -> TableRows:
    course, files = benchmark.create_course(300, 100)
    benchmark.write_baseline_calls(100)
    gradescope_run = benchmark.time_baseline(
        files, lambda _: [[benchmark.python, BASELINE_DIRECTORY / "with_gradescope.py"]], r'"score": ([\d.]+)'
    )
    pytest_command: Command = [
        benchmark.python,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        BASELINE_DIRECTORY / "with_pytest.py",
    ]
    workload = "300 Python students, 100 cases"
    yield benchmark.compare_timings(workload, benchmark.time_grading(course), "gradescope-utils", gradescope_run)
    table_run = benchmark.time_command([KATA_BINARY, "grade"], course)
    yield benchmark.compare_timings(f"{workload}, scores only", table_run, "gradescope-utils", gradescope_run, False)
    yield benchmark.compare_timings(
        workload,
        benchmark.time_grading(course),
        "pytest",
        benchmark.time_baseline(files, lambda _: [pytest_command], r"(\d+) passed"),
    )


def measure_generated(benchmark: Benchmark) -> TableRows:
    course, files = benchmark.create_course(20, 1)
    classes.write_generated_kata(course, 50_000)
    benchmark.write_baseline_calls(50_000)
    loop_run = benchmark.time_baseline(files, lambda _: [[benchmark.python, BASELINE_DIRECTORY / "plain_loop.py"]])
    yield benchmark.compare_timings(
        "20 Python students, 50,000 generated calls",
        benchmark.time_grading(course),
        "a loop over a JSON file",
        loop_run,
    )


def measure_javascript(benchmark: Benchmark) -> TableRows:
    course, files = benchmark.create_course(100, 100, "js")
    benchmark.write_baseline_calls(100)
    script_run = benchmark.time_baseline(files, lambda file: [["node", BASELINE_DIRECTORY / "bare.cjs", file]])
    yield benchmark.compare_timings(
        "100 JavaScript students, 100 cases", benchmark.time_grading(course), "a bare `node` script", script_run
    )


def measure_compiled(
    benchmark: Benchmark, name: str, extension: str, build_commands: Callable[[Path], list[Command]]
) -> TableRows:
    course, files = benchmark.create_course(40, 100, extension)
    benchmark.write_baseline_calls(100)
    yield benchmark.compare_timings(
        f"40 {name} students",
        benchmark.time_grading(course),
        "the bare compiler and run",
        benchmark.time_baseline(files, build_commands),
    )
    regrade_run = benchmark.time_grading(course, KATA_CACHE=str(course / "cache"))
    regrade_run()
    yield benchmark.compare_timings(
        f"the {name} class again", regrade_run, "the first time", benchmark.time_grading(course)
    )


def measure_rust(benchmark: Benchmark) -> TableRows:
    sysroot = subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()
    rustc: Command = [f"{sysroot}/bin/rustc", "--edition=2021", "bare.rs"]
    return measure_compiled(
        benchmark, "Rust", "rs", lambda _: [["cp", BASELINE_DIRECTORY / "bare.rs", "."], rustc, ["./bare"]]
    )


def measure_cpp(benchmark: Benchmark) -> TableRows:
    return measure_compiled(
        benchmark, "C++", "cpp", lambda _: [["g++", "-std=c++17", "-I.", BASELINE_DIRECTORY / "bare.cpp"], ["./a.out"]]
    )


def measure_java(benchmark: Benchmark) -> TableRows:
    main_source = BASELINE_DIRECTORY / "Bare.java"
    return measure_compiled(
        benchmark, "Java", "java", lambda file: [["javac", "-d", ".", file, main_source], ["java", "-cp", ".", "Bare"]]
    )


def measure_warm_builds(
    benchmark: Benchmark, name: str, extension: str, baseline_name: str, commands: list[Command]
) -> TableRows:
    """Both sides have built one other solution before, and with it whatever they keep between builds."""
    course, files = benchmark.create_course(30, 100, extension)
    benchmark.write_baseline_calls(100)
    other_course = benchmark.create_directory()
    classes.write_literal_kata(other_course, 1)
    other_files = classes.write_students(other_course, 1, extension, benchmark.seed + 1)
    benchmark.time_grading(other_course, KATA_CACHE=str(other_course / "cache"))()
    benchmark.time_baseline(other_files, lambda _: commands)()
    processor_seconds = {"kata": 0.0, "baseline": 0.0}

    def record_processor_time(side: str, run: TimedRun) -> Timing:
        start_seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        timing = run()
        processor_seconds[side] += sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start_seconds
        return timing

    def run_grading() -> Timing:
        cache_directory = shutil.copytree(other_course / "cache", benchmark.create_directory() / "cache")
        return record_processor_time("kata", benchmark.time_grading(course, KATA_CACHE=str(cache_directory)))

    def run_baseline() -> Timing:
        return record_processor_time("baseline", benchmark.time_baseline(files, lambda _: commands))

    yield benchmark.compare_timings(f"30 {name} students", run_grading, baseline_name, run_baseline)
    kata_seconds, baseline_seconds = (seconds / benchmark.repeat_count for seconds in processor_seconds.values())
    ratio = f"{baseline_seconds / kata_seconds:.1f}x faster"
    yield f"| the same, in processor time | {kata_seconds:.3f} s | the same | {baseline_seconds:.3f} s | {ratio} |"


def measure_go(benchmark: Benchmark) -> TableRows:
    commands: list[Command] = [
        ["cp", BASELINE_DIRECTORY / "bare.go", "."],
        ["go", "build", "bare.go", "solution.go"],
        ["./bare"],
    ]
    return measure_warm_builds(benchmark, "Go", "go", "`go build` and a run", commands)


def measure_csharp(benchmark: Benchmark) -> TableRows:
    os.environ.update(DOTNET_CLI_TELEMETRY_OPTOUT="1", DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE="1")
    commands: list[Command] = [
        ["cp", BASELINE_DIRECTORY / "Bare.cs", BASELINE_DIRECTORY / "Bare.csproj", "."],
        ["dotnet", "build", "--output", "out"],
        ["dotnet", "out/Bare.dll"],
    ]
    yield from measure_warm_builds(benchmark, "C#", "cs", "`dotnet build` and a run", commands)
    subprocess.run(["dotnet", "build-server", "shutdown"], check=True, capture_output=True)


def measure_exact(benchmark: Benchmark) -> TableRows:
    (large_course, _), (small_course, _) = benchmark.create_course(300, 100), benchmark.create_course(1, 100)
    for number in range(19):
        classes.write_literal_kata(large_course, 100, f"other_{number}")
    test_command: Command = [KATA_BINARY, "test", "--exact", "s00000::winning_card::case_1"]
    workload = "one test, among 300 students and 20 katas"
    yield benchmark.compare_timings(
        workload,
        benchmark.time_command(test_command, large_course),
        "in a course of one",
        benchmark.time_command(test_command, small_course),
        False,
    )


def measure_cargo(benchmark: Benchmark) -> TableRows:
    course, _ = benchmark.create_course(300, 100)
    subprocess.run(["cargo", "test", "--test", "katas", "--no-run"], cwd=REPOSITORY, check=True, capture_output=True)
    directory_variables = {"KATA_CASES": str(course / "cases"), "KATA_SOLUTIONS": str(course / "solutions")}
    test_run = benchmark.time_command(["cargo", "test", "--test", "katas"], REPOSITORY, **directory_variables)
    workload = "300 students through `cargo test`"
    yield benchmark.compare_timings(workload, test_run, "`kata grade`", benchmark.time_grading(course), False)
    yield benchmark.compare_timings(
        workload, test_run, "`kata grade`, scores only", benchmark.time_command([KATA_BINARY, "grade"], course), False
    )


def measure_scale(benchmark: Benchmark) -> TableRows:
    large_run, small_run = (
        benchmark.time_command([KATA_BINARY, "grade", "--out", "report"], benchmark.create_course(size, 100)[0])
        for size in (10_000, 1_000)
    )
    yield benchmark.compare_timings(
        "10,000 students, 100 cases, every report", large_run, "1,000 students", small_run, False
    )


def time_audit(benchmark: Benchmark, student_count: int) -> TimedRun:
    course, _ = benchmark.create_course(student_count, 5)
    classes.write_file(course / "cases" / "k" / "reference.py", (classes.HELPER_DIRECTORY / "reference.py").read_text())
    with (course / "cases" / "winning_card.yaml").open("a") as file:
        file.write("reference: k/reference.py\n")
    return benchmark.time_command([KATA_BINARY, "audit"], course)


def measure_audit(benchmark: Benchmark) -> TableRows:
    grading_run = benchmark.time_grading(benchmark.create_course(500, 100)[0])
    yield benchmark.compare_timings(
        "`audit`, 500 Python students", time_audit(benchmark, 500), "grading 100 cases", grading_run, False
    )


def measure_growth(benchmark: Benchmark) -> TableRows:
    """Compares each feature at `10 * size` with the same feature at `size`."""

    def time_zip(size: int) -> TimedRun:
        course, _ = benchmark.create_course(size, 100)
        shutil.make_archive(str(course / "class"), "zip", course / "solutions")
        return benchmark.time_grading(course, "--solutions", "class.zip")

    def time_generated_cases(size: int, has_checker: bool = False) -> TimedRun:
        course, _ = benchmark.create_course(20, 1)
        classes.write_generated_kata(course, size, has_checker)
        return benchmark.time_grading(course)

    def time_programs(size: int, prompt: str = "") -> TimedRun:
        course = benchmark.create_directory()
        courses.write_program_course(course, 20, size, "py", prompt)
        return benchmark.time_grading(course)

    def time_steps(size: int) -> TimedRun:
        course = benchmark.create_directory()
        courses.write_counter_course(course, 30, size, True)
        return benchmark.time_grading(course)

    def time_rule(size: int) -> TimedRun:
        course, _ = benchmark.create_course(size, 10)
        with (course / "cases" / "winning_card.yaml").open("a") as file:
            file.write("  - forbid: {calls: [sorted], constructs: [recursion]}\n")
        return benchmark.time_grading(course)

    def time_conversion(size: int, extension: str, convert_file: Callable[[Path], object]) -> TimedRun:
        course, files = benchmark.create_course(size, 100, extension)
        for file in files:
            convert_file(file)
        return benchmark.time_grading(course)

    features: list[tuple[str, int, Callable[[int], TimedRun]]] = [
        ("a zip of {:,} students", 300, time_zip),
        (
            "one student, a file of {:,} cases",
            10_000,
            lambda size: benchmark.time_grading(benchmark.create_course(1, size)[0]),
        ),
        ("20 students, {:,} generated calls", 5_000, time_generated_cases),
        ("20 students, {:,} checked calls", 2_000, lambda size: time_generated_cases(size, True)),
        ("20 Python programs, {:,} cases", 10, time_programs),
        ("20 prompting programs, {:,} cases", 10, lambda size: time_programs(size, "How many? ")),
        ("30 students, {:,} scenarios", 100, time_steps),
        ("a rule, {:,} students", 100, time_rule),
        ("{:,} notebooks", 100, lambda size: time_conversion(size, "py", courses.convert_to_notebook)),
        (
            "{:,} TypeScript students",
            20,
            lambda size: time_conversion(size, "js", lambda file: file.rename(file.with_suffix(".ts"))),
        ),
        ("`audit`, {:,} students", 30, lambda size: time_audit(benchmark, size)),
    ]
    for workload, size, time_feature in features:
        yield benchmark.compare_timings(
            workload.format(10 * size), time_feature(10 * size), f"{size:,}", time_feature(size), False
        )
    graded_courses = [benchmark.create_course(size, 100)[0] for size in (3_000, 300)]
    for course in graded_courses:
        classes.write_file(
            course / "all.json",
            benchmark.run_command([KATA_BINARY, "grade", "--format", "json", "--shard", "1/1"], course)[1],
        )
    for output in ("--format=table", "--format=json", "--out=report"):
        large_run, small_run = (
            benchmark.time_command([KATA_BINARY, "merge", "all.json", output], course) for course in graded_courses
        )
        yield benchmark.compare_timings(f"`merge {output}`, 3,000 students", large_run, "300", small_run, False)


def measure_update(benchmark: Benchmark) -> TableRows:
    course = benchmark.create_directory()
    student_directories = courses.write_function_course(course, 300, "py", True, benchmark.seed)
    command: Command = [KATA_BINARY, "grade", "--out", "report"]
    benchmark.run_command(command, course)

    def time_update() -> Timing:
        with (student_directories[0] / "labs.py").open("a") as file:
            file.write("# edited\n")
        return benchmark.run_command([*command, "--update"], course)[0]

    workload = "`--update` after one resubmission, 300 students, 40 katas"
    yield benchmark.compare_timings(
        workload, time_update, "grading all again", benchmark.time_command(command, course), False
    )


def main() -> None:
    helpers = (measure_programs, measure_warm_builds, measure_compiled)
    rows = {name[8:]: row for name, row in globals().items() if name.startswith("measure_") and row not in helpers}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"some of: {', '.join(rows)}")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--repeat", type=int, default=3)
    arguments = parser.parse_args()
    if "KATA_BINARY" not in os.environ:
        subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=REPOSITORY, check=True)
    with tempfile.TemporaryDirectory() as scratch_directory:
        benchmark = Benchmark(
            Path(scratch_directory),
            Path(scratch_directory) / "env" / "bin" / "python",
            arguments.seed,
            arguments.repeat,
        )
        subprocess.run([sys.executable, "-m", "venv", Path(scratch_directory) / "env"], check=True)
        subprocess.run([benchmark.python, "-m", "pip", "install", "-qq", *BASELINE_PACKAGES], check=True)
        print(f"| work, {JOB_COUNT} jobs | kata | baseline | its time | ratio |\n| --- | --- | --- | --- | --- |")
        for name in arguments.rows or rows:
            for line in rows[name](benchmark):
                print(line, flush=True)


if __name__ == "__main__":
    main()
