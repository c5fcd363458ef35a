//! What one run shares: the sandbox, the build cache, and each toolchain from when it is first needed.

use std::sync::{Arc, OnceLock};

use crate::error::Result;
use crate::languages::{BuildTools, Cache, InstalledToolchain, Language, ToolchainError};
use crate::sandbox::{ProtectedPaths, Sandbox};

#[derive(Debug)]
pub struct ExecutionContext {
    // Dropped first, so that fork servers exit before their files are removed.
    installed_toolchains: Vec<OnceLock<Result<InstalledToolchain, ToolchainError>>>,
    /// Indexed as `installed_toolchains` is.
    pub languages: Vec<&'static dyn Language>,
    pub cache: Cache,
    pub sandbox: Arc<Sandbox>,
    /// The normalized names of the functions that the run's katas call.
    pub function_names: Vec<String>,
}

impl ExecutionContext {
    pub fn new(
        mut protected_paths: ProtectedPaths,
        languages: Vec<&'static dyn Language>,
        is_sandboxed: bool,
    ) -> Result<Self> {
        let cache = Cache::new();
        protected_paths.secret_paths.extend(cache.get_directory().map(Into::into));
        let installed_toolchains = languages.iter().map(|_| OnceLock::new()).collect();
        Ok(Self {
            installed_toolchains,
            languages,
            cache,
            sandbox: Sandbox::new(protected_paths, is_sandboxed)?.into(),
            function_names: Vec::new(),
        })
    }

    pub fn get_tools(&self, language: &dyn Language) -> Result<BuildTools<'_>, &ToolchainError> {
        let index = self
            .languages
            .iter()
            .position(|known_language| known_language.get_name() == language.get_name())
            .unwrap_or_default();
        let installed_toolchain = self.installed_toolchains[index]
            .get_or_init(|| InstalledToolchain::find_toolchain(language, &self.sandbox))
            .as_ref()?;
        Ok(BuildTools {
            installed_toolchain,
            sandbox: &self.sandbox,
            cache: &self.cache,
            function_names: &self.function_names,
        })
    }
}
