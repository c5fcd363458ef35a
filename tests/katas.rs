//! One test for each student in `solutions/` and each case in `cases/`.

fn main() -> std::process::ExitCode {
    kata_grader::test_main()
}
