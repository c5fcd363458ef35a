//! Compilers that stay running between jobs, for a language whose compiler is slow to start.
//!
//! A server is confined as any compiler is, runs no student code, and has only one job's files at a time. A request is
//! a line of arguments separated by NUL. A reply is the exit status, the log's length in four big-endian bytes, and the log.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::model;
use crate::sandbox::{self, Command, Grants, PIPE_CAPACITY_BYTES, Process, Sandbox, SandboxPolicy, ScratchDirectory};

/// A job is much shorter than its solution's run time, so one server is enough for several threads.
const THREADS_PER_SERVER: usize = 4;
/// After this timeout the job is retried in a separate compiler process, under the normal limits.
const JOB_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_DATA_MIB: u64 = 3 << 10;

/// How to start a server.
#[derive(Debug, Clone)]
pub struct ServerSpec {
    pub command: Command,
    pub readable_paths: Vec<PathBuf>,
}

#[derive(Debug)]
pub struct ServerJob {
    pub files: Vec<model::File>,
    pub arguments: Vec<String>,
    /// The directory, beside `files`, that the compiler fills.
    pub output_directory: &'static str,
}

#[derive(Debug)]
pub struct ServerResult {
    pub exit_code: u8,
    pub log: String,
    /// Holds the job's `output_directory`.
    pub directory: TempDir,
}

type Request = (ServerJob, Sender<io::Result<ServerResult>>);

/// Each server belongs to a thread, because a confined process ends with the thread that started it.
#[derive(Debug)]
pub struct CompileServers {
    sender: Sender<Option<Request>>,
    receiver: Arc<Mutex<Receiver<Option<Request>>>>,
    threads: Mutex<Vec<JoinHandle<()>>>,
    pending_job_count: AtomicUsize,
}

impl Default for CompileServers {
    fn default() -> Self {
        let (sender, receiver) = channel();
        Self {
            sender,
            receiver: Arc::new(Mutex::new(receiver)),
            threads: Mutex::default(),
            pending_job_count: AtomicUsize::new(0),
        }
    }
}

impl CompileServers {
    pub fn run_job(
        &self,
        sandbox: &Arc<Sandbox>,
        grants: &Grants,
        spec: &ServerSpec,
        job: ServerJob,
    ) -> io::Result<ServerResult> {
        let mut threads = self.threads.lock().unwrap();
        if self.pending_job_count.load(Relaxed) >= threads.len() * THREADS_PER_SERVER {
            let (sandbox, grants, spec, receiver) =
                (Arc::clone(sandbox), grants.clone(), spec.clone(), Arc::clone(&self.receiver));
            threads
                .push(std::thread::Builder::new().spawn(move || serve_requests(&sandbox, &grants, &spec, &receiver))?);
        }
        self.pending_job_count.fetch_add(1, Relaxed);
        drop(threads);
        let (sender, receiver) = channel();
        let _ = self.sender.send(Some((job, sender)));
        let result = receiver.recv().map_err(io::Error::other);
        self.pending_job_count.fetch_sub(1, Relaxed);
        result?
    }
}

impl Drop for CompileServers {
    fn drop(&mut self) {
        let threads = std::mem::take(self.threads.get_mut().unwrap());
        threads.iter().for_each(|_| _ = self.sender.send(None));
        threads.into_iter().for_each(|thread| _ = thread.join());
    }
}

fn serve_requests(sandbox: &Sandbox, grants: &Grants, spec: &ServerSpec, receiver: &Mutex<Receiver<Option<Request>>>) {
    let mut idle_server = None;
    let receive_request = || receiver.lock().unwrap().recv();
    while let Ok(Some((job, sender))) = receive_request() {
        let server = idle_server.take().map_or_else(|| Server::start_process(sandbox, grants, spec), Ok);
        let _ = sender.send(server.and_then(|mut server| {
            let result = server.run_job(&job, sandbox.workspace())?;
            // After any other status, the compiler's state may be corrupt.
            idle_server = (result.exit_code <= 1).then_some(server);
            Ok(result)
        }));
    }
}

struct Server<'a> {
    process: Process<'a>,
    scratch: ScratchDirectory,
    request_pipe: io::PipeWriter,
    reply_pipe: File,
}

impl<'a> Server<'a> {
    fn start_process(sandbox: &'a Sandbox, grants: &Grants, spec: &ServerSpec) -> io::Result<Self> {
        let scratch = sandbox.create_scratch_directory([], Path::new(""))?;
        let ((stdin, requests), (replies, stdout)) = (io::pipe()?, sandbox::create_pipe()?);
        let descriptors = vec![stdin.into(), stdout, File::create("/dev/null")?.into()];
        let policy = SandboxPolicy {
            grants,
            readable_paths: &spec.readable_paths,
            scratch: &scratch,
            can_fork: true,
            max_data_mib: MAX_DATA_MIB,
            terminal: None,
        };
        Ok(Self {
            process: sandbox.spawn(&spec.command, policy, descriptors)?,
            scratch,
            request_pipe: requests,
            reply_pipe: replies,
        })
    }

    fn run_job(&mut self, job: &ServerJob, workspace: &Path) -> io::Result<ServerResult> {
        let root = self.scratch.root().to_owned();
        for file in &job.files {
            let path = root.join(&file.path);
            fs::create_dir_all(path.parent().unwrap_or(&root))?;
            fs::write(path, &file.bytes)?;
        }
        fs::create_dir(root.join(job.output_directory))?;
        // The server may run as another user. Only that user can enter `root`.
        for entry in walkdir::WalkDir::new(&root).min_depth(1) {
            fs::set_permissions(entry?.path(), Permissions::from_mode(0o777))?;
        }
        self.request_pipe.write_all(format!("{}\n", job.arguments.join("\0")).as_bytes())?;
        let (exit_code, log) = self.read_reply()?;
        let directory = tempfile::Builder::new().prefix("compiled-").tempdir_in(workspace)?;
        for entry in root.read_dir()? {
            let entry = entry?;
            fs::rename(entry.path(), directory.path().join(entry.file_name()))?;
        }
        Ok(ServerResult { exit_code, log: log.replace(&format!("{}/", root.display()), ""), directory })
    }

    fn read_reply(&mut self) -> io::Result<(u8, String)> {
        let (deadline, mut reply, mut buffer) =
            (Instant::now() + JOB_TIMEOUT, Vec::new(), vec![0; PIPE_CAPACITY_BYTES]);
        loop {
            if let Some(([exit_code, length @ ..], log)) = reply.split_first_chunk::<5>()
                && log.len() >= u32::from_be_bytes(*length) as usize
            {
                return Ok((
                    *exit_code,
                    String::from_utf8_lossy(&log[..log.len().min(PIPE_CAPACITY_BYTES)]).into_owned(),
                ));
            }
            let timeout = deadline.checked_duration_since(Instant::now()).ok_or(io::ErrorKind::TimedOut)?;
            self.process.poll_pipe(Some(self.reply_pipe.as_fd()), timeout)?;
            match self.reply_pipe.read(&mut buffer) {
                Ok(0) => return Err(io::ErrorKind::UnexpectedEof.into()),
                Ok(byte_count) => reply.extend(&buffer[..byte_count]),
                Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => {}
                Err(error) => return Err(error),
            }
        }
    }
}
