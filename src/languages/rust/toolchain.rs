//! Locating rustc and its standard library.

use std::path::{Path, PathBuf};

use crate::languages::probe::{SelfTest, Toolchain, ToolchainError, require_version, run_probe};
use crate::sandbox::Installation;

const SELF_TEST: SelfTest =
    SelfTest { file_name: "test.rs", source: "fn main() { println!() }", arguments: &["-Cprefer-dynamic"] };

pub fn inspect_toolchain(program: &Path) -> Result<Toolchain, ToolchainError> {
    // Each probe loads the compiler, which takes a tenth of the time to grade a class whose builds are cached.
    let (paths_result, version_result) = std::thread::scope(|scope| {
        let version_thread = std::thread::Builder::new().spawn_scoped(scope, || run_probe(program, &["--version"]));
        let paths_result = run_probe(program, &["--print", "sysroot", "--print", "target-libdir"]);
        (paths_result, version_thread.ok().and_then(|thread| thread.join().ok()))
    });
    let output = paths_result?.stdout;
    let Some((sysroot, library_directory)) = output.split_once('\n') else {
        return Err(ToolchainError::from_missing_output(program, "rustc's sysroot and library directory"));
    };
    let program = Path::new(sysroot).join("bin/rustc");
    let version = version_result.unwrap_or_else(|| run_probe(&program, &["--version"]))?.stdout;
    require_version(&program, "Rust", &version, &[1, 78])?;
    // The system's C compiler does the linking.
    let linker_directories = ["/usr/bin", "/usr/libexec"].map(PathBuf::from);
    let readable_paths =
        [program.clone(), Path::new(sysroot).join("lib")].into_iter().chain(linker_directories).collect();
    let installation = Installation {
        readable_paths,
        search_paths: vec![library_directory.into()],
        runtime_env: vec![("LD_LIBRARY_PATH", library_directory.into())],
    };
    Ok(Toolchain { program, version, installation, self_test: Some(SELF_TEST) })
}
