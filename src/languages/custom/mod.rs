//! A language that `course.yaml` defines by its commands. It has programs only.

mod grammar;
mod installation;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use self::grammar::GRAMMAR;
use self::installation::list_installation_paths;
use super::build::{CompileJob, OUTPUT_DIRECTORY};
use super::language::Language;
use super::launch::{LaunchSpec, LoadError, StartMode};
use super::probe::{Toolchain, ToolchainError};
use super::runtime::RuntimeSpec;
use super::spec::LanguageSpec;
use super::task::Task;
use super::tools::BuildTools;
use crate::model::{File, Notation, Signature};
use crate::sandbox::{Command, Installation};
use crate::text::escape_control_chars;

pub const FILE_PLACEHOLDER: &str = "{file}";
pub const EXECUTABLE_PLACEHOLDER: &str = "{executable}";
/// What a shell or a launcher prints when a part of the toolchain is outside the sandbox.
const ACCESS_ERRORS: [&str; 4] = ["Permission denied", "Operation not permitted", "not found", "No such file"];

/// One entry of `custom_languages`.
#[derive(Debug, Clone, Default)]
pub struct CustomLanguageConfig {
    pub name: String,
    /// In lower case, without a dot.
    pub extensions: Vec<String>,
    /// Empty for an interpreted language.
    pub build_command: Vec<String>,
    pub run_command: Vec<String>,
    pub paths: Vec<PathBuf>,
    pub environment: Vec<(String, String)>,
    pub runtime_starts_processes: bool,
}

#[derive(Debug)]
struct CustomLanguage {
    config: CustomLanguageConfig,
    spec: &'static LanguageSpec,
    environment: Vec<(&'static str, OsString)>,
}

impl CustomLanguageConfig {
    /// Every stage holds languages by static reference, so this one's few hundred bytes are never freed.
    pub fn into_language(self) -> &'static dyn Language {
        let leak_texts =
            |texts: Vec<&String>| &*texts.into_iter().map(|text| &*text.clone().leak()).collect::<Vec<_>>().leak();
        let spec = Box::leak(Box::new(LanguageSpec {
            name: self.name.clone().leak(),
            aliases: &[],
            extensions: leak_texts(self.extensions.iter().collect()),
            nonstandard_extensions: &[],
            programs: leak_texts(self.list_programs().take(1).collect()),
            environment_variable: "",
            has_classes: false,
            can_combine_files: false,
            native_step_names: None,
            line_comment: "#",
            notation: Notation::JSON,
            grammar: &GRAMMAR,
            // Enough for a virtual machine such as Java's.
            runtime: RuntimeSpec { memory_overhead_mib: 64, ..RuntimeSpec::NATIVE },
        }));
        let environment = self.environment.iter().map(|(name, value)| (&*name.clone().leak(), value.into())).collect();
        Box::leak(Box::new(CustomLanguage { config: self, spec, environment }))
    }

    /// Makes relative paths start from `directory`. A program without a directory is left to the `PATH`.
    pub fn resolve_paths(&mut self, directory: &Path) {
        self.paths.iter_mut().for_each(|path| *path = directory.join(&path));
        let programs =
            [&mut self.build_command, &mut self.run_command].into_iter().filter_map(|command| command.first_mut());
        for program in programs.filter(|program| program.contains('/') && !program.contains(EXECUTABLE_PLACEHOLDER)) {
            *program = directory.join(&program).to_string_lossy().into_owned();
        }
    }

    /// The installed programs that the commands start.
    fn list_programs(&self) -> impl Iterator<Item = &String> {
        let programs = [&self.build_command, &self.run_command].into_iter().filter_map(|command| command.first());
        programs.filter(|program| !program.contains(EXECUTABLE_PLACEHOLDER))
    }
}

impl CustomLanguage {
    fn find_program(&self, program: &str) -> Result<PathBuf, ToolchainError> {
        let path = which::which(program).ok().and_then(|path| std::path::absolute(path).ok());
        path.ok_or_else(|| ToolchainError::NotInstalled {
            language: self.spec.name,
            program: program.to_owned().leak(),
        })
    }

    /// Each placeholder is replaced once, so that a file's name stays text.
    fn build_command(&self, template: &[String], file_name: &str, executable: &Path) -> Result<Command, LoadError> {
        let file_path =
            if file_name.starts_with(char::is_alphanumeric) { file_name.to_owned() } else { format!("./{file_name}") };
        let mut arguments = template.iter().map(|argument| {
            let parts = argument.split(FILE_PLACEHOLDER);
            let parts = parts.map(|part| part.replace(EXECUTABLE_PLACEHOLDER, &executable.to_string_lossy()));
            parts.collect::<Vec<_>>().join(&file_path)
        });
        let program = arguments.next().unwrap_or_default();
        let program = match template[0].contains(EXECUTABLE_PLACEHOLDER) {
            true => program.into(),
            false => self.find_program(&program).map_err(|error| LoadError::ToolchainNotFound(error.to_string()))?,
        };
        // A compiler's launcher looks for its runtime and its linker by name.
        let search_path = format!("{}:/usr/bin:/bin", program.with_file_name("").display());
        let command = Command::new(program).args(arguments).env("PATH", search_path);
        Ok(self.environment.iter().fold(command, |command, (name, value)| command.env(name, value)))
    }

    /// The directory of the build's output.
    fn build_program(&self, task: &Task, tools: BuildTools, file_name: &str) -> Result<PathBuf, LoadError> {
        let directory = task.main.path.strip_suffix(file_name).unwrap_or_default();
        let rebase_file =
            |file: &File| Some(File { path: file.path.strip_prefix(directory)?.to_owned(), ..file.clone() });
        let files: Vec<_> = task.files.iter().filter_map(rebase_file).collect();
        let executable = Path::new(OUTPUT_DIRECTORY).join("program");
        let command = self.build_command(&self.config.build_command, file_name, &executable)?;
        let job = CompileJob { files: &files, command, dependencies: &[], is_source_error: |_| true };
        tools.run_compile_job(&job).map_err(|error| match error {
            LoadError::Compile(log)
                if !log.contains(file_name) && ACCESS_ERRORS.iter().any(|text| log.contains(text)) =>
            {
                LoadError::Internal(format!(
                    "the `build` command of {} cannot run; check its `paths`:\n{log}",
                    self.spec.name
                ))
            }
            LoadError::Compile(log) => {
                LoadError::Compile(format!("{file_name} does not build\n{}", escape_control_chars(log.trim())))
            }
            error => error,
        })
    }
}

impl Language for CustomLanguage {
    fn get_spec(&self) -> &'static LanguageSpec {
        self.spec
    }

    fn inspect_toolchain(&self, program: &Path) -> Result<Toolchain, ToolchainError> {
        let (mut readable_paths, mut hasher) =
            (self.config.paths.clone(), Sha256::new_with_prefix(format!("{:?}", self.config)));
        for program in self.config.list_programs() {
            let path = self.find_program(program)?;
            let metadata = path.metadata().map_err(|error| ToolchainError::from_io(&path, error))?;
            hasher.update(format!("{:?}", (metadata.len(), metadata.modified().ok())));
            readable_paths.extend(list_installation_paths(&path));
        }
        Ok(Toolchain {
            // No flag asks every program for its version, but any change must cause a new build and a regrade.
            version: format!("{} {}", self.spec.name, hex::encode(&hasher.finalize()[..4])),
            program: program.to_owned(),
            installation: Installation { readable_paths, ..Installation::default() },
            self_test: None,
        })
    }

    fn prepare_launch(&self, task: &Task, tools: BuildTools) -> Result<LaunchSpec, LoadError> {
        let file_name = task.main.path.rsplit('/').next().unwrap_or_default();
        let has_build = !self.config.build_command.is_empty();
        let build_directory = has_build.then(|| self.build_program(task, tools, file_name)).transpose()?;
        let executable = build_directory.clone().unwrap_or_default().join("program");
        let command = self.build_command(&self.config.run_command, file_name, &executable)?;
        Ok(LaunchSpec {
            command: Command { starts_processes: self.config.runtime_starts_processes, ..command },
            readable_paths: build_directory.into_iter().collect(),
            start_mode: StartMode::Program,
            notes: Vec::new(),
        })
    }

    fn render_starter(&self, _function: Option<&Signature>) -> String {
        String::new()
    }
}
