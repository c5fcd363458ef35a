//! A process that outlives the grader, to kill its process groups and remove its temporary files.

use std::collections::BTreeSet;
use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

/// Waits for EOF on standard input. A line before that holds two exclusive bounds on user ids, and the directories
/// from which those users' files are removed.
const CLEANUP_SCRIPT: &str = r#"
trap '' HUP INT TERM
read -r lower_uid upper_uid directories
while read -r _; do :; done
read -r groups < "$1/groups"
for group in $groups; do kill -s KILL -- "-$group"; done
[ ! -e "$1" ] || rm -rf "$1" || { sleep 1; chmod -R u+rwx "$1"; rm -rf "$1"; }
[ -z "$directories" ] || find $directories -maxdepth 1 -uid "+$lower_uid" -uid "-$upper_uid" -exec rm -rf {} +
"#;

#[derive(Debug)]
pub struct CleanupProcess {
    workspace: PathBuf,
    process: Child,
    /// The live process groups, and the file whose first line lists them.
    process_groups: Mutex<(BTreeSet<u32>, File)>,
}

impl CleanupProcess {
    pub fn start() -> io::Result<Self> {
        let directory =
            tempfile::Builder::new().prefix("kata-").permissions(Permissions::from_mode(0o700)).tempdir()?;
        let workspace = directory.path().canonicalize()?;
        let group_file = File::create(workspace.join("groups"))?;
        group_file.set_permissions(Permissions::from_mode(0o600))?;
        let process = Command::new("/bin/sh")
            .args(["-c", CLEANUP_SCRIPT, "kata-cleanup"])
            .arg(&workspace)
            .env_clear()
            .env("PATH", "/usr/bin:/bin:/run/current-system/sw/bin")
            .current_dir("/")
            // Ctrl-C goes to the grader's whole group.
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let _ = directory.keep();
        Ok(Self { workspace, process, process_groups: Mutex::new((BTreeSet::new(), group_file)) })
    }

    pub fn workspace(&self) -> &Path {
        &self.workspace
    }

    /// Has the entries of `directories` that `user_ids` own removed when the grader exits.
    #[cfg(all(target_os = "linux", not(feature = "posix-backend")))]
    pub fn register_users(&self, user_ids: std::ops::Range<u32>, directories: &[&str]) -> io::Result<()> {
        let line = format!("{} {} {}\n", user_ids.start - 1, user_ids.end, directories.join(" "));
        self.process.stdin.as_ref().map_or(Ok(()), |mut pipe| io::Write::write_all(&mut pipe, line.as_bytes()))
    }

    pub fn register_group(&self, group_id: u32) {
        self.update_groups(|groups| groups.insert(group_id));
    }

    /// Must precede reaping the group's leader, after which `group_id` can be reused.
    pub fn unregister_group(&self, group_id: u32) {
        self.update_groups(|groups| groups.remove(&group_id));
    }

    fn update_groups(&self, update: impl FnOnce(&mut BTreeSet<u32>) -> bool) {
        let (groups, file) = &mut *self.process_groups.lock().unwrap();
        update(groups);
        let line: String = groups.iter().map(|group| format!("{group} ")).chain(["\n".to_owned()]).collect();
        // If this fails, Linux still kills each solution when its parent exits.
        let _ = file.write_all_at(line.as_bytes(), 0);
    }
}

impl Drop for CleanupProcess {
    fn drop(&mut self) {
        // This is faster than starting `rm`. The script removes whatever is left.
        if self.process_groups.get_mut().is_ok_and(|(groups, _)| groups.is_empty()) {
            let _ = std::fs::remove_dir_all(&self.workspace);
        }
        // `wait` closes the pipe first.
        let _ = self.process.wait();
    }
}
