//! Locating Node and its global modules.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::languages::cache::Cache;
use crate::languages::probe::{Toolchain, ToolchainError, require_version, run_probe};
use crate::sandbox::Installation;

const PROBE_SCRIPT: &str = r"[process.execPath, process.version].join('\n')";

pub fn inspect_toolchain(program: &Path) -> Result<Toolchain, ToolchainError> {
    let output = run_cached_probe(program)?;
    let [executable, version] = output.lines().collect::<Vec<_>>()[..] else {
        return Err(ToolchainError::from_missing_output(program, "Node's executable and version"));
    };
    require_version(program, "Node", version, &[18])?;
    let executable = PathBuf::from(executable);
    let prefix = executable.ancestors().nth(2).unwrap_or(&executable);
    let installation = Installation {
        readable_paths: vec![executable.clone(), prefix.join("lib"), prefix.join("share/nodejs")],
        search_paths: vec![prefix.join("lib/node_modules"), std::path::absolute("node_modules").unwrap_or_default()],
        // Node exits if it cannot read OpenSSL's configuration, whose path depends on the build.
        runtime_env: vec![("OPENSSL_CONF", "/dev/null".into())],
    };
    Ok(Toolchain { program: executable, version: format!("Node {version}"), installation, self_test: None })
}

/// Node starts slowly, so the output is cached for a file that reports itself as the executable. A version manager's
/// shim reports another file, which depends on its configuration, and is probed in every run.
fn run_cached_probe(program: &Path) -> Result<String, ToolchainError> {
    let canonical_path = program.canonicalize().map_err(|error| ToolchainError::from_io(program, error))?;
    let metadata = canonical_path.metadata().map_err(|error| ToolchainError::from_io(program, error))?;
    let cache_key = format!(
        "{:?}",
        (PROBE_SCRIPT, &canonical_path, metadata.ino(), metadata.len(), metadata.ctime(), metadata.ctime_nsec())
    );
    let file_name = format!("probe-{}", hex::encode(Sha256::digest(cache_key)));
    let cache_path = Cache::new().get_directory().map(|directory| directory.join(file_name));
    let is_same_executable = |output: &str| output.lines().next().is_some_and(|line| Path::new(line) == canonical_path);
    let cached_text = cache_path.as_ref().and_then(|cache_path| fs::read_to_string(cache_path).ok());
    // The terminator shows that the entry was written completely.
    if let Some(output) =
        cached_text.as_ref().and_then(|text| text.strip_suffix("\n.")).filter(|text| is_same_executable(text))
    {
        return Ok(output.to_owned());
    }
    let output = run_probe(program, &["-p", PROBE_SCRIPT])?.stdout;
    if let Some(cache_path) = cache_path.filter(|_| is_same_executable(&output)) {
        // A failed write only costs the next run a probe.
        let _ = fs::write(cache_path, format!("{output}\n."));
    }
    Ok(output)
}
