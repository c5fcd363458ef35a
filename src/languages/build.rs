//! Running compilers in the sandbox, and caching their output by the hash of their input.

use std::fs;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use regex::Regex;
use sha2::{Digest, Sha256};

use super::compile_server::{ServerJob, ServerSpec};
use super::launch::LoadError;
use super::tools::{BuildResult, BuildTools, make_world_readable};
use crate::model::File;
use crate::sandbox::{self, Command, PIPE_CAPACITY_BYTES, SandboxPolicy, ScratchDirectory};

/// The directory, beside the sources, to which a compiler must write its output files.
pub const OUTPUT_DIRECTORY: &str = "kata-build";
/// In a cache entry, the log of a compiler that rejected the sources.
const ERROR_LOG_FILE: &str = "errors.log";
const CHECKSUM_FILE: &str = "checksum";
const CHECKSUM_PREFIX_BYTES: u64 = 1 << 20;
const MAX_LOG_BYTES: usize = 64 << 10;
const MAX_MEMORY_MIB: u64 = 3 << 10;
/// A fallback. The primary limit is on CPU time, which does not depend on system load.
const WALL_TIMEOUT: Duration = Duration::from_secs(600);
const EXIT_POLL_INTERVAL: Duration = Duration::from_micros(200);

// A log quotes the student's source, so neither pattern decides a verdict by itself: see `compile_sources`.
static SYSTEM_ERROR_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    let errors =
        "No space left|Disk quota exceeded|File too large|File size limit|Too many open files|Input/output error";
    Regex::new(&format!("{errors}|temporarily unavailable|Cannot allocate memory|Killed|signal terminated|Broken pipe"))
        .unwrap()
});
static LIMIT_ERROR_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("CPU time limit exceeded|out of memory|memory allocation of|memory exhausted|OutOfMemoryError").unwrap()
});

type ServerCall<'a> = (&'a ServerSpec, &'a [&'a str]);

/// One run of a compiler.
#[derive(Debug)]
pub struct CompileJob<'a> {
    /// The compiler's working directory holds these, and [`OUTPUT_DIRECTORY`].
    pub files: &'a [File],
    pub command: Command,
    /// The directories of earlier builds that `command` reads.
    pub dependencies: &'a [PathBuf],
    /// Whether a failed compiler's log has a diagnostic about the sources. Any other failure is internal. It must
    /// not become false because of further text in the log, which the student controls.
    pub is_source_error: fn(&str) -> bool,
}

/// A worker's `sources`, as paths and texts, in the form of a job's files.
pub fn embed_sources(sources: &[(&str, &str)]) -> Vec<File> {
    sources.iter().map(|(path, text)| File { path: (*path).to_owned(), bytes: text.as_bytes().into() }).collect()
}

impl BuildTools<'_> {
    /// The directory that holds the output of `job`. `LoadError::Compile` holds the compiler's whole log.
    pub fn run_compile_job(&self, job: &CompileJob) -> BuildResult {
        self.run_compile_job_with_server(job, None)
    }

    /// Like `run_compile_job`, with a server and the arguments that make it do what `job.command` does.
    pub(super) fn run_compile_job_with_server(&self, job: &CompileJob, server: Option<ServerCall>) -> BuildResult {
        self.installed_toolchain.self_test_result.get_or_init(|| self.run_self_test()).clone()?;
        let key = self.compute_cache_key(job, self.sandbox.is_enabled());
        let result_cell = Arc::clone(self.installed_toolchain.builds.lock().unwrap().entry(key.clone()).or_default());
        let build = || self.find_confined_build(job).map_or_else(|| self.build_with_cache(job, &key, server), Ok);
        result_cell.get_or_init(build).clone()
    }

    /// A successful build from a run with the sandbox, for a run without it. A failure may have been the sandbox's doing.
    fn find_confined_build(&self, job: &CompileJob) -> Option<PathBuf> {
        let cache_directory = self.cache.get_directory().filter(|_| !self.sandbox.is_enabled())?;
        let entry = cache_directory.join(self.compute_cache_key(job, true));
        (is_entry_intact(&entry).ok()? && !entry.join(ERROR_LOG_FILE).exists()).then_some(entry)
    }

    /// Builds and runs a trivial program, so that a toolchain whose executables cannot start is an internal error.
    fn run_self_test(&self) -> Result<(), LoadError> {
        let toolchain = self.get_toolchain();
        let Some(self_test) = &toolchain.self_test else { return Ok(()) };
        let command = Command::new(&toolchain.program).args(self_test.arguments).args([
            "-o",
            &format!("{OUTPUT_DIRECTORY}/test"),
            self_test.file_name,
        ]);
        let files = embed_sources(&[(self_test.file_name, self_test.source)]);
        let job = CompileJob { files: &files, command, dependencies: &[], is_source_error: |_| false };
        let key = self.compute_cache_key(&job, self.sandbox.is_enabled());
        let build_directories = [self.build_with_cache(&job, &key, None)?];
        let scratch = self.sandbox.create_scratch_directory([], Path::new(""))?;
        let (status, log) = self.run_to_completion(
            &Command::new(build_directories[0].join("test")),
            &build_directories,
            &scratch,
            false,
        )?;
        if status.success() {
            return Ok(());
        }
        let message = format!("a test program built by {} failed ({status})\n{log}", toolchain.program.display());
        Err(LoadError::Internal(message.trim_end().to_owned()))
    }

    fn compute_cache_key(&self, job: &CompileJob, is_confined: bool) -> String {
        // An unconfined compiler may have read the expected values, so a confined run must not reuse its output.
        let mut command = format!("{:?} {} {is_confined}", job.command, self.get_toolchain().version);
        // A copy's path differs from run to run, but its name is the key of its content.
        for dependency in job.dependencies {
            command = command
                .replace(&*dependency.to_string_lossy(), &dependency.file_name().unwrap_or_default().to_string_lossy());
        }
        let mut hasher = Sha256::new_with_prefix(command + "\0");
        job.files.iter().for_each(|file| file.update_hash(&mut hasher));
        hex::encode(hasher.finalize())
    }

    fn build_with_cache(&self, job: &CompileJob, key: &str, server: Option<ServerCall>) -> BuildResult {
        let temporary_entry = self.sandbox.workspace().join(key);
        let entry = self.cache.get_directory().map_or_else(|| temporary_entry.clone(), |directory| directory.join(key));
        if !is_entry_intact(&entry)? {
            let (server_directory, scratch);
            let root = match server.and_then(|server| self.compile_on_server(job, server)) {
                Some(directory) => {
                    server_directory = directory;
                    server_directory.path()
                }
                None => {
                    scratch = self.compile_sources(job)?;
                    scratch.root()
                }
            };
            if entry.exists() && !is_entry_intact(&entry)? {
                fs::remove_dir_all(&entry)?;
            }
            publish_entry(&root.join(OUTPUT_DIRECTORY), &entry)?;
        }
        match fs::read_to_string(entry.join(ERROR_LOG_FILE)) {
            Ok(log) => return Err(LoadError::Compile(log)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(error.into()),
        }
        // The unprivileged user cannot access the cache, but can open a copy in the workspace by its path.
        if self.sandbox.is_user_switched() && entry != temporary_entry {
            publish_entry(&entry, &temporary_entry)?;
            return Ok(temporary_entry);
        }
        Ok(entry)
    }

    /// `None` unless the server succeeds or reports a source error. The caller then runs a separate compiler process.
    fn compile_on_server(&self, job: &CompileJob, (spec, arguments): ServerCall) -> Option<tempfile::TempDir> {
        let arguments = arguments.iter().map(|argument| (*argument).to_owned()).collect();
        let server_job = ServerJob { files: job.files.to_vec(), arguments, output_directory: OUTPUT_DIRECTORY };
        let result = self
            .installed_toolchain
            .compile_servers
            .run_job(self.sandbox, &self.installed_toolchain.grants, spec, server_job)
            .ok()?;
        let is_rejected =
            result.exit_code == 1 && (job.is_source_error)(&result.log) && !SYSTEM_ERROR_PATTERN.is_match(&result.log);
        let has_result = result.exit_code == 0
            || (is_rejected
                && fs::write(result.directory.path().join(OUTPUT_DIRECTORY).join(ERROR_LOG_FILE), &result.log).is_ok());
        has_result.then_some(result.directory)
    }

    /// A scratch directory whose [`OUTPUT_DIRECTORY`] holds the output files, or a deterministic error log.
    fn compile_sources(&self, job: &CompileJob) -> Result<ScratchDirectory, LoadError> {
        let mut is_retry = false;
        loop {
            let placeholder_path = format!("{OUTPUT_DIRECTORY}/.keep");
            let files = job
                .files
                .iter()
                .map(|file| (file.path.as_str(), &*file.bytes))
                .chain([(placeholder_path.as_str(), &[][..])]);
            let scratch = self.sandbox.create_scratch_directory(files, Path::new(""))?;
            let (status, log) = self.run_to_completion(&job.command, job.dependencies, &scratch, true)?;
            if status.success() {
                return Ok(scratch);
            }
            if let Some(fault) = self.find_toolchain_fault() {
                return Err(LoadError::Internal(fault.to_string()));
            }
            // A system error in the log counts if a measurement confirms it. Otherwise it was transient, and a retry
            // clears it, or it is quoted from the student's source.
            let (has_system_error, is_over_limit) =
                (SYSTEM_ERROR_PATTERN.is_match(&log), LIMIT_ERROR_PATTERN.is_match(&log));
            let fault = (has_system_error.then(|| scratch.find_compiler_resource_fault()).flatten())
                .or_else(|| sandbox::find_memory_fault(MAX_MEMORY_MIB).filter(|_| is_over_limit))
                .or_else(|| self.sandbox.find_oom_kill_fault(status));
            if let Some(fault) = fault {
                return Err(LoadError::Internal(format!("the compiler failed: {fault}")));
            }
            if has_system_error && !std::mem::replace(&mut is_retry, true) {
                continue;
            }
            return if status.code().is_some() && (job.is_source_error)(&log) {
                fs::write(scratch.root().join(OUTPUT_DIRECTORY).join(ERROR_LOG_FILE), log)?;
                Ok(scratch)
            } else if status.signal() == Some(libc::SIGXCPU)
                || (is_over_limit && status.signal() != Some(libc::SIGKILL))
            {
                Err(LoadError::Compile(format!(
                    "the compiler exceeded its CPU time limit or its memory limit of {MAX_MEMORY_MIB} MiB"
                )))
            } else {
                Err(LoadError::Internal(format!(
                    "the compiler failed ({status}) without a diagnostic for the submitted source:\n{log}"
                )))
            };
        }
    }

    /// Returns the exit status of `command`, and the start of its merged output.
    fn run_to_completion(
        &self,
        command: &Command,
        readable_paths: &[PathBuf],
        scratch: &ScratchDirectory,
        can_fork: bool,
    ) -> io::Result<(ExitStatus, String)> {
        let (reader, writer) = sandbox::create_pipe()?;
        let descriptors = vec![fs::File::open("/dev/null")?.into(), writer.try_clone()?, writer];
        let grants = &self.installed_toolchain.grants;
        let policy =
            SandboxPolicy { grants, readable_paths, scratch, can_fork, max_data_mib: MAX_MEMORY_MIB, terminal: None };
        let mut process = self.sandbox.spawn(command, policy, descriptors)?;
        let (deadline, mut log, mut buffer) = (Instant::now() + WALL_TIMEOUT, Vec::new(), vec![0; PIPE_CAPACITY_BYTES]);
        let mut is_pipe_open = true;
        while (is_pipe_open || !process.read_usage()?.has_exited) && Instant::now() < deadline {
            let timeout = if is_pipe_open { Duration::from_secs(1) } else { EXIT_POLL_INTERVAL };
            process.poll_pipe(is_pipe_open.then(|| reader.as_fd()), timeout)?;
            match (&reader).read(&mut buffer) {
                Ok(0) => is_pipe_open = false,
                Ok(byte_count) => log.extend(&buffer[..byte_count.min(MAX_LOG_BYTES - log.len())]),
                Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => {}
                Err(error) => return Err(error),
            }
        }
        let log = String::from_utf8_lossy(&log).replace(&format!("{}/", scratch.root().display()), "");
        Ok((process.kill_and_wait()?, log))
    }
}

/// A machine that loses power can leave an entry with truncated or zeroed files.
fn is_entry_intact(entry: &Path) -> io::Result<bool> {
    match fs::read(entry.join(CHECKSUM_FILE))
        .and_then(|stored_checksum| Ok(stored_checksum == compute_checksum(entry)?.as_bytes()))
    {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        result => result,
    }
}

/// A hash of each file's name, size and prefix. A precompiled header is too large to read whole in every run.
fn compute_checksum(entry: &Path) -> io::Result<String> {
    let mut hasher = Sha256::new();
    for file in walkdir::WalkDir::new(entry).sort_by_file_name() {
        let file = file?;
        if file.file_type().is_file() && file.file_name() != CHECKSUM_FILE {
            let mut prefix = Vec::new();
            fs::File::open(file.path())?.take(CHECKSUM_PREFIX_BYTES).read_to_end(&mut prefix)?;
            hasher.update(format!("{:?} {}", file.file_name(), file.metadata()?.len()));
            hasher.update(prefix);
        }
    }
    Ok(hex::encode(hasher.finalize()))
}

/// Copies `source` so that `entry` appears atomically. A concurrent grader may publish the same content first.
fn publish_entry(source: &Path, entry: &Path) -> io::Result<()> {
    let staging_directory = tempfile::Builder::new().prefix(".partial-").tempdir_in(entry.parent().unwrap_or(entry))?;
    for file in walkdir::WalkDir::new(source).min_depth(1) {
        let file = file?;
        let destination = staging_directory.path().join(file.path().strip_prefix(source).map_err(io::Error::other)?);
        if file.file_type().is_dir() {
            fs::create_dir(destination)?;
        } else if file.file_type().is_file() {
            fs::copy(file.path(), destination)?;
        }
    }
    fs::write(staging_directory.path().join(CHECKSUM_FILE), compute_checksum(staging_directory.path())?)?;
    make_world_readable(staging_directory.path())?;
    fs::rename(staging_directory.path(), entry).or_else(|error| if entry.exists() { Ok(()) } else { Err(error) })
}
