//! The browser's process and profile, which end together.

pub(crate) mod profile;

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::lock;

const LOG_TAIL_BYTES: usize = 2048;
/// How long a browser gets to save a profile that outlives it.
const EXIT_GRACE: Duration = Duration::from_secs(3);
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// Chrome takes its pipes on descriptors 3 and 4, and exits when they close, which happens however
/// we die. The shell puts them there, and removes a temporary profile after us. Where it must
/// outlive the browser for that, it leaves the browser's id in the profile.
#[cfg(unix)]
const SUPERVISOR: &str = r#"profile=$1; shift; exec 3<&0 4>&1 </dev/null >/dev/null
[ -n "$profile" ] || exec "$@"
/bin/sh -c 'echo $$ >"$0/axref.pid"; exec "$@"' "$profile" "$@"; exec 3<&- 4>&- 2>&-
for attempt in 1 2; do rm -rf -- "$profile"; sleep 1; done"#;

/// Each browser that is ending in the background holds a clone.
static ENDING: LazyLock<Arc<()>> = LazyLock::new(Arc::default);

/// Whether a browser that was dropped may still hold its profile folder or its port.
pub(crate) fn any_is_ending() -> bool {
    Arc::strong_count(&ENDING) > 1
}

pub(crate) struct Process {
    pub(crate) child: Child,
    log: Arc<Mutex<Vec<u8>>>,
    log_reader: std::thread::JoinHandle<()>,
    temporary_profile: Option<TempDir>,
    id: u32,
    port: Option<u16>,
}

impl Process {
    pub(crate) fn spawn(
        executable: &Path,
        arguments: &[OsString],
        environment: &[(OsString, OsString)],
        temporary_profile: Option<TempDir>,
    ) -> io::Result<Self> {
        let mut command = command(executable, temporary_profile.as_ref().map(TempDir::path));
        command.envs(environment.iter().cloned());
        let mut child = command.args(arguments).stderr(Stdio::piped()).spawn()?;
        let log = Arc::new(Mutex::new(Vec::new()));
        let stderr = child.stderr.take();
        let tail = log.clone();
        let log_reader = std::thread::Builder::new().spawn(move || keep_tail(stderr, &tail))?;
        Ok(Self { id: child.id(), port: None, child, log, log_reader, temporary_profile })
    }

    /// Takes what is known once the browser answers.
    pub(crate) fn note_start(&mut self, port: Option<u16>) {
        let file = self.temporary_profile.as_ref().map(|profile| profile.path().join("axref.pid"));
        let written = file.and_then(|file| std::fs::read_to_string(file).ok()?.trim().parse().ok());
        self.id = written.unwrap_or(self.id);
        self.port = port;
    }

    /// The browser's own id, and not that of the shell around it.
    pub(crate) fn id(&self) -> Option<u32> {
        (!self.has_exited()).then_some(self.id)
    }

    pub(crate) fn port(&self) -> Option<u16> {
        self.port
    }

    /// Ending takes up to seconds, which a runtime's thread must not spend asleep. A runtime that
    /// shuts down waits for its blocking tasks, so the profile is still removed.
    pub(crate) fn end_in_background(self) {
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            let ending = (self, ENDING.clone());
            runtime.spawn_blocking(|| drop(ending));
        }
    }

    /// The end of what the browser has printed.
    pub(crate) fn log(&self) -> String {
        String::from_utf8_lossy(&lock(&self.log)).trim().to_owned()
    }

    /// Whether the browser and all of its helpers have gone, as their shared stderr shows.
    pub(crate) fn has_exited(&self) -> bool {
        self.log_reader.is_finished()
    }

    fn await_exit(&self) {
        let deadline = Instant::now() + EXIT_GRACE;
        while !self.has_exited() && Instant::now() < deadline {
            std::thread::sleep(POLL_INTERVAL);
        }
    }

    #[cfg(unix)]
    fn stop(&mut self) {
        use rustix::process::{Pid, Signal, kill_process, kill_process_group};
        // The child has not been reaped, so its id cannot have passed to another process.
        let id = Pid::from_child(&self.child);
        if self.temporary_profile.is_none() && kill_process(id, Signal::TERM).is_ok() {
            self.await_exit();
        }
        let _ = kill_process_group(id, Signal::KILL);
    }

    #[cfg(not(unix))]
    fn stop(&mut self) {
        if self.temporary_profile.is_none() {
            self.await_exit();
        }
        let _ = self.child.kill();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.stop();
        let _ = self.child.wait();
        // A helper that is still dying could write into the profile as it is removed.
        self.await_exit();
        drop(self.temporary_profile.take());
    }
}

fn keep_tail(stream: Option<impl Read>, tail: &Mutex<Vec<u8>>) {
    let (Some(mut stream), mut chunk) = (stream, [0; 1024]) else { return };
    while let Ok(count @ 1..) = stream.read(&mut chunk) {
        let mut tail = lock(tail);
        tail.extend(&chunk[..count]);
        let excess = tail.len().saturating_sub(LOG_TAIL_BYTES);
        tail.drain(..excess);
    }
}

#[cfg(unix)]
fn command(executable: &Path, temporary_profile: Option<&Path>) -> Command {
    use std::os::unix::process::CommandExt;
    let mut command = Command::new("/bin/sh");
    command.args(["-c", SUPERVISOR, "axref"]).arg(temporary_profile.unwrap_or(Path::new("")));
    command.arg(executable).stdin(Stdio::piped()).stdout(Stdio::piped());
    // In a group of its own, the shell survives a Ctrl-C long enough to clean up.
    command.process_group(0);
    // Chrome's lock socket and crash reports would otherwise stay behind.
    command.envs(temporary_profile.map(|profile| ("CHROME_CONFIG_HOME", profile)));
    command.env("TMPDIR", profile::socket_folder(temporary_profile));
    command
}

#[cfg(not(unix))]
fn command(executable: &Path, _: Option<&Path>) -> Command {
    let mut command = Command::new(executable);
    command.stdin(Stdio::null()).stdout(Stdio::null());
    command
}
