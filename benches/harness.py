"""Runs `kata` and its baselines alternately, and formats their timings."""

from __future__ import annotations

import json
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import classes

REPOSITORY = Path(__file__).resolve().parent.parent
BASELINE_DIRECTORY = REPOSITORY / "benches" / "baselines"
KATA_BINARY = Path(os.environ.get("KATA_BINARY", REPOSITORY / "target" / "release" / "kata"))
JOB_COUNT = len(os.sched_getaffinity(0))

Command = Sequence["str | Path"]


@dataclass
class Timing:
    seconds: float
    scores: list[float]
    peak_mb: float = 0


TimedRun = Callable[[], Timing]
TableRows = Iterator[str]


@dataclass
class Benchmark:
    scratch_directory: Path
    python: Path
    seed: int
    repeat_count: int

    def create_directory(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch_directory))

    def create_course(self, student_count: int, case_count: int, extension: str = "py") -> tuple[Path, list[Path]]:
        course = self.create_directory()
        classes.write_literal_kata(course, case_count)
        return course, classes.write_students(course, student_count, extension, self.seed)

    def run_command(self, command: Command, directory: Path, **variables: str) -> tuple[Timing, str]:
        """Runs a command with an empty build cache, unless `variables` sets `KATA_CACHE`."""
        cache_directory = tempfile.mkdtemp(dir=self.scratch_directory)
        environment = {**os.environ, "KATA_PYTHON": str(self.python), "KATA_CACHE": cache_directory, **variables}
        with tempfile.TemporaryFile("w+") as stdout_file, tempfile.NamedTemporaryFile("r") as memory_file:
            timed_command = ["/usr/bin/time", "-qf%M", "-o", memory_file.name, *command]
            start_time = time.perf_counter()
            process = subprocess.run(
                timed_command, cwd=directory, env=environment, stdout=stdout_file, stderr=subprocess.PIPE
            )
            seconds = time.perf_counter() - start_time
            assert process.returncode in (0, 101), process.stderr.decode()
            stdout_file.seek(0)
            return Timing(seconds, [], int(memory_file.read()) / 1000), stdout_file.read()

    def time_grading(self, course: Path, *arguments: str, **variables: str) -> TimedRun:
        def measure_run() -> Timing:
            timing, output = self.run_command(
                [KATA_BINARY, "grade", "--format", "json", *arguments], course, **variables
            )
            timing.scores = [student["score"] for student in json.loads(output)["students"]]
            return timing

        return measure_run

    def time_command(self, command: Command, directory: Path, **variables: str) -> TimedRun:
        return lambda: self.run_command(command, directory, **variables)[0]

    def time_baseline(
        self, files: list[Path], build_commands: Callable[[Path], list[Command]], score_pattern: str = r"(\d+)"
    ) -> TimedRun:
        """Runs each student's commands in an empty directory, `JOB_COUNT` students concurrently."""

        def grade_student(file: Path) -> float:
            with tempfile.TemporaryDirectory(dir=self.scratch_directory) as directory:
                for source in file.iterdir() if file.is_dir() else [file]:
                    shutil.copy(source, directory)
                environment = {**os.environ, "PYTHONPATH": directory, "CALLS": str(self.scratch_directory / "calls")}
                for command in build_commands(Path(directory) / file.name):
                    process = subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True)
            score_matches = re.findall(score_pattern, process.stdout)
            assert score_matches, process
            return float(score_matches[-1])

        def measure_run() -> Timing:
            start_time = time.perf_counter()
            with ThreadPoolExecutor(JOB_COUNT) as pool:
                scores = list(pool.map(grade_student, files))
            return Timing(time.perf_counter() - start_time, scores)

        return measure_run

    def write_baseline_calls(self, call_count: int) -> None:
        """Writes the baselines' calls as JSON and as space-separated lines."""
        text = json.dumps(classes.list_calls(call_count))
        classes.write_file(self.scratch_directory / "calls.json", text)
        classes.write_file(
            self.scratch_directory / "calls.txt", re.sub(r'[\[\]",]', "", text.replace("]], [[[", "\n")) + "\n"
        )

    def compare_timings(
        self,
        workload: str,
        kata_run: TimedRun,
        baseline_name: str,
        baseline_run: TimedRun,
        should_compare_scores: bool = True,
    ) -> str:
        """Interleaves `kata_run` and `baseline_run`, so that timing noise affects both equally."""
        pairs = [(kata_run(), baseline_run()) for _ in range(self.repeat_count)]
        if should_compare_scores:
            assert all(left.scores and left.scores == right.scores for left, right in pairs), (
                f"{workload}: scores differ"
            )
        kata_seconds, baseline_seconds = (statistics.median(pair[index].seconds for pair in pairs) for index in (0, 1))
        speedup = baseline_seconds / kata_seconds
        ratio = f"{speedup:.1f}x faster" if speedup > 1.05 else f"{1 / speedup:.2f}x its time"
        kata_cell = f"{kata_seconds:.3f} s, {pairs[0][0].peak_mb:.0f} MB"
        return f"| {workload} | {kata_cell} | {baseline_name} | {baseline_seconds:.3f} s | {ratio} |"
