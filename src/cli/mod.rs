//! The commands: each reads its arguments, calls one stage, and turns the result into an exit status.

mod arguments;
mod audit;
mod grade;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::arguments::{Cli, Command, Export, Import, TestTarget};
use self::grade::{run_grade, run_merge};
use crate::error::{EXIT_CHECK_FAILED, EXIT_FATAL_ERROR, Result, WithPath};
use crate::execute::ExecutionContext;
use crate::libtest::{self, EmptyFilterPolicy};
use crate::sandbox::ProtectedPaths;
use crate::text::{escape_control_chars, escape_line};
use crate::{authoring, course, languages, suite};

/// Runs the `kata` command on this process's arguments.
pub fn cli_main() -> ExitCode {
    report_error(dispatch_command(Cli::parse().command))
}

/// Runs one test for each student, kata and case, on this process's libtest arguments.
///
/// The directories are `cases` and `solutions`, unless `KATA_CASES` and `KATA_SOLUTIONS` name others.
pub fn test_main() -> ExitCode {
    let TestTarget { course, solutions, arguments } = TestTarget::parse();
    report_error(libtest::run_tests(&course.to_options(solutions), arguments, EmptyFilterPolicy::Allowed))
}

fn report_error(result: Result<ExitCode>) -> ExitCode {
    result.unwrap_or_else(|error| {
        let _ = writeln!(io::stderr(), "error: {}", escape_control_chars(&error.to_string()));
        ExitCode::from(EXIT_FATAL_ERROR)
    })
}

fn dispatch_command(command: Command) -> Result<ExitCode> {
    match command {
        Command::Grade(arguments) => {
            let outputs = arguments.outputs.clone();
            run_grade(arguments).inspect_err(|_| outputs.write_failure())
        }
        Command::Test { course, solutions, arguments } => {
            libtest::run_tests(&course.to_options(solutions), arguments, EmptyFilterPolicy::Error)
        }
        Command::Check { course, katas } => {
            let report = authoring::check_course(&course.files.open()?, &katas, !course.no_sandbox)?;
            write_output(&escape_control_chars(&report.text))?;
            report.load_error.map_or(Ok(ExitCode::from(if report.is_valid { 0 } else { EXIT_CHECK_FAILED })), Err)
        }
        Command::Audit(arguments) => write_output(&audit::run_audit(arguments)?),
        Command::Merge(arguments) => run_merge(arguments),
        Command::Init { directory } => {
            authoring::init_course(&directory)?;
            write_output(&escape_control_chars(&format!(
                "Created a course in `{}`. In that directory, try `kata grade`, `kata test` and `kata check`.\n",
                directory.display()
            )))
        }
        Command::Starter { kata, language, course_files } => {
            let katas =
                suite::load_suites(&suite::select_case_files(course_files.open()?.list_case_files()?, &[kata])?)?;
            write_output(&authoring::render_starter_file(&katas[0], language)?)
        }
        Command::Import(import) => {
            let (conversion, output) = match import {
                Import::Exercism { file, output } => (authoring::import_exercism(&file)?, output),
                Import::Io { directory, reference, no_sandbox, output } => {
                    let reference =
                        reference.as_deref().map(|path| authoring::Reference { path, is_sandboxed: !no_sandbox });
                    (authoring::import_io_pairs(&directory, reference)?, output)
                }
                Import::Otter { path, output } => (authoring::import_otter(&path)?, output),
                Import::Doctest { file, output } => (authoring::import_doctest(&file)?, output),
            };
            write_warnings(&conversion.warnings);
            write_output(&escape_control_chars(&conversion.write_files(&output.out, output.force)?))
        }
        Command::Export(Export::Kit { directory, language, course }) => {
            let mut warnings = Vec::new();
            let file_listing =
                authoring::export_kit(&course.files.open()?, &directory, language, !course.no_sandbox, &mut warnings);
            write_warnings(&warnings);
            write_output(&escape_control_chars(&file_listing?))
        }
        Command::Schema { course: true } => write_output(&course::build_schema()),
        Command::Schema { course: false } => write_output(&format!("{:#}\n", suite::format_schema())),
        Command::Doctor => run_doctor(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "kata", &mut script);
            write_output(&String::from_utf8_lossy(&script))
        }
    }
}

fn run_doctor() -> Result<ExitCode> {
    let languages =
        course::Course::open("cases".as_ref(), std::env::var_os("KATA_COURSE").as_deref().map(AsRef::as_ref))?
            .list_languages();
    let (context, sandbox_error) = match ExecutionContext::new(ProtectedPaths::default(), languages.clone(), true) {
        Ok(context) => (context, None),
        Err(sandbox_error) => {
            (ExecutionContext::new(ProtectedPaths::default(), languages.clone(), false)?, Some(sandbox_error))
        }
    };
    let protection =
        if sandbox_error.is_some() { "not available".to_owned() } else { context.sandbox.describe_isolation() };
    let mut rows = vec![("sandbox", protection)];
    rows.extend(languages.iter().map(|language| {
        let description = context
            .get_tools(*language)
            .map(|tools| format!("{} ({})", tools.get_toolchain().version, tools.get_toolchain().program.display()));
        (language.get_name(), description.unwrap_or_else(ToString::to_string))
    }));
    for language in languages::ALL {
        let frameworks = language
            .get_test_adapter()
            .zip(context.get_tools(*language).ok())
            .map(|(adapter, tools)| adapter.list_frameworks(tools));
        rows.extend(frameworks.into_iter().flatten().map(|(framework, is_found)| {
            ("tests", if is_found { format!("{} is installed", framework.name) } else { framework.describe_absence() })
        }));
    }
    rows.push((
        "builds",
        context
            .cache
            .get_directory()
            .map_or("not persistent".to_owned(), |directory| format!("kept in {}", directory.display())),
    ));
    write_output(&escape_control_chars(
        &rows.iter().map(|(name, status)| format!("{name:<12}{status}\n")).collect::<String>(),
    ))?;
    sandbox_error.map_or(Ok(ExitCode::SUCCESS), Err)
}

fn write_warnings(warnings: &[String]) {
    warnings.iter().for_each(|warning| _ = writeln!(io::stderr(), "{}", escape_line(warning)));
}

fn write_output(text: &str) -> Result<ExitCode> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error).with_path("standard output"),
        _ => Ok(ExitCode::SUCCESS),
    }
}
