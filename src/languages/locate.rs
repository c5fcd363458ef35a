//! Finding a language's toolchain on this machine.

use std::path::PathBuf;

use super::language::Language;
use super::probe::ToolchainError;
use super::tools::InstalledToolchain;
use crate::sandbox::Sandbox;

impl InstalledToolchain {
    /// The programs that might be the toolchain of `language`, found without running any.
    pub fn find_candidates(language: &dyn Language) -> Result<Vec<PathBuf>, ToolchainError> {
        let spec = language.get_spec();
        if let Some(value) = std::env::var_os(spec.environment_variable).filter(|value| !value.is_empty()) {
            let program = which::which(&value).map_err(|_| ToolchainError::InvalidOverride {
                variable: spec.environment_variable,
                value: value.into(),
            })?;
            return Ok(vec![program]);
        }
        let programs: Vec<_> = spec.programs.iter().flat_map(which::which_all).flatten().collect();
        if programs.is_empty() { Err(build_not_installed_error(language)) } else { Ok(programs) }
    }

    /// The first candidate that passes its probe and that `sandbox` can execute.
    pub fn find_toolchain(language: &dyn Language, sandbox: &Sandbox) -> Result<Self, ToolchainError> {
        let mut first_error = None;
        for program in Self::find_candidates(language)? {
            match language.inspect_toolchain(&program).and_then(|toolchain| Self::from_toolchain(toolchain, sandbox)) {
                Ok(installed_toolchain) => return Ok(installed_toolchain),
                Err(error) => _ = first_error.get_or_insert(error),
            }
        }
        Err(first_error.unwrap_or_else(|| build_not_installed_error(language)))
    }
}

fn build_not_installed_error(language: &dyn Language) -> ToolchainError {
    ToolchainError::NotInstalled { language: language.get_name(), program: language.get_spec().programs[0] }
}
