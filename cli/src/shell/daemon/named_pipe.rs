//! Reaches a session on Windows: a named pipe, to which only its creator and administrators can
//! write.
//!
//! Any user could take a known name first, and pose as the session. So the pipe's name is random,
//! and stands in a file in the user's own folder, which Windows deletes when the process ends.

use std::fs::File;
use std::io::{self, Write};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use tokio::net::windows::named_pipe::{
    ClientOptions, NamedPipeClient, NamedPipeServer, ServerOptions,
};
use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_PIPE_BUSY, ERROR_SHARING_VIOLATION, HANDLE_FLAG_INHERIT,
    SetHandleInformation,
};
use windows_sys::Win32::Storage::FileSystem::{FILE_FLAG_DELETE_ON_CLOSE, FILE_SHARE_READ};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};

use crate::{Error, Result};

const POLL_INTERVAL: Duration = Duration::from_millis(20);

pub(super) type Incoming = NamedPipeServer;

pub(super) struct Address {
    folder: PathBuf,
    name_file: PathBuf,
}

/// The session can be found until this is dropped.
pub(super) struct Listener {
    _name_file: File,
    name: String,
    waiting: NamedPipeServer,
}

fn has_code(error: &io::Error, code: u32) -> bool {
    error.raw_os_error() == Some(code.cast_signed())
}

/// A child inherits every handle that it can. With ours, it would keep whoever reads our output
/// waiting until the session ends.
#[expect(unsafe_code, reason = "std has no stable way to keep a handle from a child")]
pub(super) fn detach(command: &mut Command) {
    let standard =
        [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()];
    for handle in standard {
        // SAFETY: the call touches no memory of ours, and only fails on a handle that is not valid.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
}

impl Address {
    pub(super) fn of(session: &str) -> Result<Self> {
        let missing = || Error::failed("a session needs your local application data folder");
        let folder = dirs::data_local_dir().ok_or_else(missing)?.join("axref");
        // The prefix keeps a session called `nul` or `con` from naming a device.
        Ok(Self { name_file: folder.join(format!("session-{session}")), folder })
    }

    pub(super) fn create_folder(&self) -> io::Result<()> {
        std::fs::create_dir_all(&self.folder)
    }

    /// `None` when the session is not open. It waits while others have every instance of the pipe.
    pub(super) async fn connect(&self) -> io::Result<Option<NamedPipeClient>> {
        let Ok(name) = std::fs::read_to_string(&self.name_file) else { return Ok(None) };
        loop {
            match ClientOptions::new().open(&name) {
                Err(error) if has_code(&error, ERROR_PIPE_BUSY) => {}
                Err(error) if has_code(&error, ERROR_ACCESS_DENIED) => {
                    return Err(io::Error::other(
                        "it was opened from an elevated shell; use one too",
                    ));
                }
                opened => return Ok(opened.ok()),
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    /// `None` when another process holds the session.
    pub(super) async fn listen(&self) -> io::Result<Option<Listener>> {
        let mut sole_writer = File::options();
        sole_writer.write(true).create(true).truncate(true);
        sole_writer.share_mode(FILE_SHARE_READ).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
        loop {
            match sole_writer.open(&self.name_file) {
                Err(error) if has_code(&error, ERROR_SHARING_VIOLATION) => {}
                // The last session's file is still being deleted.
                Err(error) if has_code(&error, ERROR_ACCESS_DENIED) => {}
                opened => return Listener::start(opened?).map(Some),
            }
            if self.connect().await?.is_some() {
                return Ok(None);
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }
}

impl Listener {
    fn start(mut name_file: File) -> io::Result<Self> {
        let name = format!(r"\\.\pipe\axref-{}", uuid::Uuid::new_v4());
        let waiting = ServerOptions::new().first_pipe_instance(true).create(&name)?;
        name_file.write_all(name.as_bytes())?;
        Ok(Self { _name_file: name_file, name, waiting })
    }

    /// The next instance is made before this one is given away, so that the name never lapses.
    pub(super) async fn accept(&mut self) -> io::Result<Incoming> {
        self.waiting.connect().await?;
        let next = ServerOptions::new().create(&self.name)?;
        Ok(std::mem::replace(&mut self.waiting, next))
    }
}
