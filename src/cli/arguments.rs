//! The command line's grammar and help.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::FalseyValueParser;
use clap::{Args, Parser, Subcommand};

use crate::course::Course;
use crate::error::Result;
use crate::evaluate::{Options, ShardSpec};
use crate::languages::{self, Language};
use crate::report::Outputs;

#[derive(Debug, Parser)]
#[command(name = "kata", version, about = "Grade programming exercises from cases written in YAML")]
#[command(after_help = "Example:\n  kata init course && cd course && kata grade")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Grade a class
    #[command(after_help = "Example:\n  kata grade --solutions submissions.zip --gradebook export.csv --out report")]
    Grade(GradeArguments),
    /// Run one test for each student, kata and case, as `cargo test` does
    #[command(about = "Run one test for each student, kata and case, as `cargo test` does", long_about = None)]
    #[command(help_template = "{about}\n\n{usage-heading} {usage}\n\n{all-args}{after-help}")]
    #[command(after_help = "Example:\n  kata test student-01::winning_card")]
    Test {
        #[command(flatten)]
        course: CourseArguments,
        #[command(flatten)]
        solutions: SolutionsArgument,
        #[command(flatten)]
        arguments: libtest_mimic::Arguments,
    },
    /// Validate the case files, and verify that the reference passes and that each known mistake fails a case
    #[command(after_help = "Example:\n  kata check --cases cases/winning_card.yaml")]
    Check {
        #[command(flatten)]
        course: CourseArguments,
        /// Check only this kata; may be repeated
        #[arg(long = "kata", value_name = "NAME")]
        katas: Vec<String>,
    },
    /// Propose cases on which submissions with full marks differ from the reference
    #[command(after_help = "Example:\n  kata audit --kata winning_card --solutions submissions.zip")]
    Audit(AuditArguments),
    /// Merge the JSON reports of shards, or apply course.yaml to one report, without grading
    #[command(after_help = "Example:\n  kata merge shard-1.json shard-2.json --out report")]
    Merge(MergeArguments),
    /// Create a course with one kata and two sample solutions
    #[command(after_help = "Example:\n  kata init course")]
    Init {
        /// The course directory, created if it does not exist
        #[arg(default_value = ".", value_name = "DIR")]
        directory: PathBuf,
    },
    /// Print a kata's starter file
    #[command(after_help = "Example:\n  kata starter winning_card --language python > winning_card.py")]
    Starter {
        /// The kata's name
        kata: String,
        /// The language of the starter file
        #[arg(long, short, value_parser = languages::find_by_name)]
        language: &'static dyn Language,
        #[command(flatten)]
        course_files: CourseFiles,
    },
    /// Convert tests in another format to case files
    #[command(subcommand, after_help = "Example:\n  kata import exercism canonical-data.json --out cases")]
    Import(Import),
    /// Export files for distribution to students
    #[command(subcommand, after_help = "Example:\n  kata export kit handout --language python")]
    Export(Export),
    /// Print the JSON Schema of case files, for editors
    #[command(after_help = "Example:\n  kata schema > cases/kata.schema.json")]
    Schema {
        /// Print the schema of course.yaml instead
        #[arg(long)]
        course: bool,
    },
    /// Show the toolchains and sandbox features available on this machine
    #[command(after_help = "Example:\n  kata doctor")]
    Doctor,
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  kata completions bash > ~/.local/share/bash-completion/completions/kata")]
    Completions {
        /// The shell to generate the script for
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, Subcommand)]
pub enum Import {
    /// From an Exercism exercise's canonical-data.json: one case file for each property
    #[command(after_help = "Example:\n  kata import exercism canonical-data.json --out cases")]
    Exercism {
        /// The path of canonical-data.json
        file: PathBuf,
        #[command(flatten)]
        output: ImportOutput,
    },
    /// From pairs of .in and .out or .ans files: one program kata, named after the directory
    #[command(after_help = "Example:\n  kata import io tests/sum --out cases")]
    Io {
        /// The directory that contains the input and output files
        #[arg(value_name = "DIR")]
        directory: PathBuf,
        /// The program that printed the output files. It is run, so that its prompts are left out of the cases
        #[arg(long, value_name = "FILE")]
        reference: Option<PathBuf>,
        /// Run the reference without the sandbox, with your user's permissions
        #[arg(long, env = "KATA_NO_SANDBOX", value_parser = FalseyValueParser::new())]
        no_sandbox: bool,
        #[command(flatten)]
        output: ImportOutput,
    },
    /// From an otter-grader assignment: one kata for each question
    #[command(after_help = "Example:\n  kata import otter lab.ipynb --out cases")]
    Otter {
        /// The notebook, a directory of tests, or one test file
        path: PathBuf,
        #[command(flatten)]
        output: ImportOutput,
    },
    /// From a Python file: one kata for each function or class that has doctests
    #[command(after_help = "Example:\n  kata import doctest lab.py --out cases")]
    Doctest {
        /// The Python file
        file: PathBuf,
        #[command(flatten)]
        output: ImportOutput,
    },
}

#[derive(Debug, Args)]
pub struct ImportOutput {
    /// The output directory for the case files
    #[arg(long, value_name = "DIR", default_value = "cases")]
    pub out: PathBuf,
    /// Replace case files that already exist
    #[arg(long)]
    pub force: bool,
}

#[derive(Debug, Subcommand)]
pub enum Export {
    /// A directory for students: starter files, and the visible cases with their expected values
    #[command(after_help = "Example:\n  kata export kit handout --language python")]
    Kit {
        /// The directory to create
        #[arg(value_name = "DIR")]
        directory: PathBuf,
        /// The language of the starter files
        #[arg(long, short, value_parser = languages::find_by_name)]
        language: &'static dyn Language,
        #[command(flatten)]
        course: CourseArguments,
    },
}

#[derive(Debug, Args)]
pub struct GradeArguments {
    #[command(flatten)]
    pub course: CourseArguments,
    #[command(flatten)]
    pub solutions: SolutionsArgument,
    /// Grade this directory as one student's submission, instead of --solutions
    #[arg(long, value_name = "DIR")]
    pub submission: Option<PathBuf>,
    /// Grade only this kata; may be repeated
    #[arg(long = "kata", value_name = "NAME")]
    pub katas: Vec<String>,
    /// Grade only this student; may be repeated
    #[arg(long = "student", value_name = "ID")]
    pub students: Vec<String>,
    /// The number of solutions to run in parallel [default: the number of cores]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Grade shard K of N equal shards of the class; `kata merge` merges their reports
    #[arg(long, value_name = "K/N")]
    pub shard: Option<ShardSpec>,
    /// Regrade only solutions that changed since the report in --out, were ungraded, or match --student and --kata
    #[arg(long, requires = "out", conflicts_with_all = ["shard", "submission"])]
    pub update: bool,
    #[command(flatten)]
    pub outputs: Outputs,
}

#[derive(Debug, Args)]
pub struct AuditArguments {
    #[command(flatten)]
    pub course: CourseArguments,
    #[command(flatten)]
    pub solutions: SolutionsArgument,
    /// Audit only this kata; may be repeated
    #[arg(long = "kata", value_name = "NAME")]
    pub katas: Vec<String>,
    /// Audit mutants (small edits) of the reference instead of submissions
    #[arg(long)]
    pub mutants: bool,
    /// The output format
    #[arg(long, value_enum, default_value = "yaml")]
    pub format: AuditFormat,
    /// The time budget for each kata's search; the cases found until then are printed
    #[arg(long, value_name = "SECONDS", default_value = "60")]
    pub budget: u32,
    /// The random seed for input generation
    #[arg(long, value_name = "N", default_value = "0")]
    pub seed: i64,
    /// The number of solutions to run in parallel [default: the number of cores]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum AuditFormat {
    /// Cases to paste under `cases`
    Yaml,
    /// Machine-readable JSON
    Json,
}

#[derive(Debug, Args)]
pub struct CourseArguments {
    #[command(flatten)]
    pub files: CourseFiles,
    /// Run solutions without the sandbox, with your user's permissions. Only for trusted code
    #[arg(long, env = "KATA_NO_SANDBOX", value_parser = FalseyValueParser::new())]
    pub no_sandbox: bool,
}

impl CourseArguments {
    pub fn to_options(&self, solutions: SolutionsArgument) -> Options {
        Options {
            is_sandboxed: !self.no_sandbox,
            course: self.files.course.clone(),
            ..Options::new(&self.files.cases, solutions.path)
        }
    }
}

#[derive(Debug, Args)]
pub struct CourseFiles {
    /// A directory of case files, or one file
    #[arg(long, value_name = "PATH", env = "KATA_CASES", default_value = "cases")]
    pub cases: PathBuf,
    /// The course's defaults, policy and overrides [default: course.yaml beside the cases directory]
    #[arg(long, value_name = "FILE", env = "KATA_COURSE")]
    pub course: Option<PathBuf>,
}

impl CourseFiles {
    pub fn open(&self) -> Result<Course> {
        Course::open(&self.cases, self.course.as_deref())
    }
}

#[derive(Debug, Args)]
pub struct MergeArguments {
    /// The output of `kata grade --shard K/N --format json` for every K; or one results.json
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub course_files: CourseFiles,
    #[command(flatten)]
    pub outputs: Outputs,
}

#[derive(Debug, Args)]
pub struct SolutionsArgument {
    /// A directory, zip or tar archive of submissions, such as a learning platform's download
    #[arg(
        id = "solutions",
        long = "solutions",
        value_name = "PATH",
        env = "KATA_SOLUTIONS",
        default_value = "solutions"
    )]
    pub path: PathBuf,
}

/// What a `harness = false` test target is started with.
#[derive(Debug, Parser)]
pub struct TestTarget {
    #[command(flatten)]
    pub course: CourseArguments,
    #[command(flatten)]
    pub solutions: SolutionsArgument,
    #[command(flatten)]
    pub arguments: libtest_mimic::Arguments,
}
