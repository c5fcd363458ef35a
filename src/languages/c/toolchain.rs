//! Locating a C or C++ compiler, with its headers and libraries.

use std::path::{Path, PathBuf};

use crate::languages::probe::{SelfTest, Toolchain, ToolchainError, run_probe};
use crate::sandbox::Installation;

#[derive(Debug, Clone, Copy)]
pub enum Dialect {
    C,
    Cpp,
}

const C_SELF_TEST: SelfTest = SelfTest {
    file_name: "test.c",
    source: "#include <stdio.h>\nint main(void) { return puts(\"\") < 0; }\n",
    arguments: &[],
};
const CPP_SELF_TEST: SelfTest = SelfTest {
    file_name: "test.cpp",
    source: "#include <iostream>\nint main() { try { throw 0; } catch (int) { std::cout << 1.5 << std::endl; } }\n",
    arguments: &[],
};

pub fn inspect_toolchain(program: &Path, dialect: Dialect) -> Result<Toolchain, ToolchainError> {
    let (runtime_library, self_test) = match dialect {
        Dialect::C => ("libgcc_s.so.1", C_SELF_TEST),
        Dialect::Cpp => ("libstdc++.so.6", CPP_SELF_TEST),
    };
    let version = run_probe(program, &["--version"])?.stdout.lines().next().unwrap_or_default().to_owned();
    // `program` may be a wrapper script, so the driver is queried for its path. GCC and Clang each print one of these.
    let driver_output = run_probe(program, &["-###", "-E", "-x", "c", "/dev/null"])?.stderr;
    let find_value = |prefix| driver_output.lines().find_map(|line| line.strip_prefix(prefix)).map(Path::new);
    let drivers = [Some(program), find_value("COLLECT_GCC=").filter(|path| path.is_absolute())];
    let drivers: Vec<_> = drivers.into_iter().flatten().filter_map(|path| path.canonicalize().ok()).collect();
    let bin_directories = drivers.iter().filter_map(|driver| driver.parent()).chain(find_value("InstalledDir: "));

    // Without a prefix of its own, a compiler uses the system's assembler and linker.
    let mut readable_paths =
        ["/usr/bin", "/usr/include", "/usr/libexec", "/usr/local/include"].map(PathBuf::from).to_vec();
    for prefix in bin_directories.filter_map(Path::parent) {
        // A wrapper's prefix, such as a home directory, may hold files unrelated to the compiler.
        if ["lib/gcc", "lib64/gcc", "lib/clang"].iter().any(|name| prefix.join(name).exists()) {
            let names =
                ["bin", "include", "lib", "lib64", "libexec"].map(Path::new).into_iter().chain(find_value("Target: "));
            readable_paths.extend(names.map(|name| prefix.join(name)));
        }
    }
    readable_paths.extend(drivers);

    // Programs must load the runtime library that they were linked against, and not the system's older one.
    let library = PathBuf::from(run_probe(program, &[&format!("-print-file-name={runtime_library}")])?.stdout);
    let library = Some(library).filter(|path| path.is_absolute()).and_then(|path| path.canonicalize().ok());
    let is_system_directory =
        |directory: &&Path| ["/lib", "/lib64", "/usr/lib", "/usr/lib64"].iter().any(|root| directory.starts_with(root));
    let library_directory =
        library.as_deref().and_then(Path::parent).filter(|directory| !is_system_directory(directory));
    readable_paths.extend(library_directory.map(Path::to_owned));
    let runtime_env = library_directory.map(|directory| ("LD_LIBRARY_PATH", directory.into())).into_iter().collect();

    let installation = Installation { readable_paths, search_paths: Vec::new(), runtime_env };
    Ok(Toolchain { program: program.to_owned(), version, installation, self_test: Some(self_test) })
}
