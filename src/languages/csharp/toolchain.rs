//! Locating a .NET SDK.

use std::path::{Path, PathBuf};

use crate::languages::probe::{Toolchain, ToolchainError, require_version, run_probe};
use crate::sandbox::Installation;

/// The parts of an SDK that a build names. They are the first of the installation's readable paths.
#[derive(Debug, Clone, Copy)]
pub struct Sdk<'a> {
    pub compiler_directory: &'a Path,
    /// It is named for its framework, as in `net10.0`.
    pub reference_directory: &'a Path,
}

impl<'a> Sdk<'a> {
    pub fn from_toolchain(toolchain: &'a Toolchain) -> Self {
        let paths = &toolchain.installation.readable_paths;
        Self { compiler_directory: &paths[0], reference_directory: &paths[1] }
    }
}

pub fn inspect_toolchain(program: &Path) -> Result<Toolchain, ToolchainError> {
    // Each line is a version and a directory in brackets, and the newest is last.
    let sdks = run_probe(program, &["--list-sdks"])?.stdout;
    let sdk = sdks.lines().last().and_then(|line| line.strip_suffix(']')?.split_once(" ["));
    let (version, sdk_directory) = sdk.ok_or_else(|| ToolchainError::from_missing_output(program, "an SDK"))?;
    require_version(program, ".NET", version, &[8])?;
    let root = Path::new(sdk_directory).parent().unwrap_or(Path::new("/"));
    let framework_path = format!("ref/net{}.0", version.split('.').next().unwrap_or_default());
    let packs = root.join("packs/Microsoft.NETCore.App.Ref").read_dir().into_iter().flatten().flatten();
    let reference_directory = (packs.map(|pack| pack.path().join(&framework_path)).filter(|path| path.is_dir()).max())
        .ok_or_else(|| {
            ToolchainError::from_missing_output(program, "an SDK with the pack Microsoft.NETCore.App.Ref")
        })?;
    // conda installs the SDK in `lib/dotnet`, and the libraries that it links to in `lib`.
    let library_directory = root.parent().filter(|parent| parent.ends_with("lib")).map(Path::to_owned);
    let compiler_directory = Path::new(sdk_directory).join(version).join("Roslyn/bincore");
    let paths: [PathBuf; 3] = [compiler_directory, reference_directory, root.to_owned()];
    Ok(Toolchain {
        program: root.join("dotnet"),
        version: format!(".NET SDK {version}"),
        installation: Installation {
            readable_paths: paths.into_iter().chain(library_directory).collect(),
            ..Installation::default()
        },
        self_test: None,
    })
}
