//! Locating a Python interpreter and its module search path.

use std::path::{Path, PathBuf};

use crate::languages::probe::{Toolchain, ToolchainError, require_version, run_probe};
use crate::sandbox::Installation;

/// Imports only built-in modules, so that no file in the working directory runs outside the sandbox. `_exit` skips
/// the interpreter's finalization, which takes a sixth of the time.
const PROBE_SCRIPT: &str = "import posix, sys
print(sys.executable, sys.version.split()[0], sys.prefix, sys.base_prefix, *filter(None, sys.path), sep='\\n', flush=True)
posix._exit(0)";

pub fn inspect_toolchain(program: &Path) -> Result<Toolchain, ToolchainError> {
    let output = run_probe(program, &["-E", "-X", "utf8", "-c", PROBE_SCRIPT])?.stdout;
    let [executable, version, prefix, base_prefix, search_paths @ ..] = &output.lines().collect::<Vec<_>>()[..] else {
        return Err(ToolchainError::from_missing_output(program, "Python's executable, version and prefixes"));
    };
    require_version(program, "Python", version, &[3, 8])?;
    let (prefix, base_prefix) = (Path::new(prefix), Path::new(base_prefix));
    let readable_paths =
        vec![executable.into(), prefix.join("pyvenv.cfg"), prefix.join("lib"), base_prefix.join("lib")];
    let installation = Installation {
        readable_paths,
        search_paths: search_paths.iter().map(PathBuf::from).collect(),
        runtime_env: Vec::new(),
    };
    Ok(Toolchain { program: executable.into(), version: format!("Python {version}"), installation, self_test: None })
}
