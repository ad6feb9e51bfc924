//! Reaches a session on Linux and macOS: a socket in a folder that only its user can enter.

use std::fs::{DirBuilder, File, Metadata};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::fs::{FlockOperation, flock};
use tokio::net::{UnixListener, UnixStream};

use crate::{Error, Result};

const MAX_SOCKET_PATH_BYTES: usize = 103;

pub(super) type Incoming = UnixStream;

pub(super) struct Address {
    folder: PathBuf,
    socket: PathBuf,
}

/// The session can be found until this is dropped.
pub(super) struct Listener {
    listener: UnixListener,
    socket: PathBuf,
}

fn user() -> u32 {
    rustix::process::geteuid().as_raw()
}

fn is_private(folder: &Metadata) -> bool {
    folder.is_dir() && folder.uid() == user() && folder.mode() & 0o077 == 0
}

/// In a group of its own, the process outlives a Ctrl-C in the terminal.
pub(super) fn detach(command: &mut Command) {
    command.process_group(0);
}

impl Address {
    pub(super) fn of(session: &str) -> Result<Self> {
        let own_name = format!("axref-{}", user());
        let file = format!("{session}.socket");
        let mut folder = dirs::runtime_dir().unwrap_or_else(std::env::temp_dir).join(&own_name);
        if folder.join(&file).as_os_str().len() > MAX_SOCKET_PATH_BYTES {
            folder = Path::new("/tmp").join(own_name);
        }
        // Whoever can write here could drive the browser, or pose as the session.
        if folder.symlink_metadata().is_ok_and(|found| !is_private(&found)) {
            let cause = "it is not a folder of yours alone; remove it";
            return Err(Error::of_file("use", &folder, cause));
        }
        Ok(Self { socket: folder.join(file), folder })
    }

    /// It may be another's by now, which `of` finds out in the session's process.
    pub(super) fn create_folder(&self) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)
    }

    /// `None` when the session is not open.
    pub(super) async fn connect(&self) -> io::Result<Option<UnixStream>> {
        Ok(UnixStream::connect(&self.socket).await.ok())
    }

    /// `None` when another process holds the session.
    pub(super) async fn listen(&self) -> io::Result<Option<Listener>> {
        let lock = File::open(&self.folder)?;
        flock(&lock, FlockOperation::LockExclusive)?;
        if self.connect().await?.is_some() {
            return Ok(None);
        }
        let _ = std::fs::remove_file(&self.socket);
        let listener = UnixListener::bind(&self.socket)?;
        Ok(Some(Listener { listener, socket: self.socket.clone() }))
    }
}

impl Listener {
    pub(super) async fn accept(&mut self) -> io::Result<Incoming> {
        loop {
            let (stream, _) = self.listener.accept().await?;
            if stream.peer_cred().is_ok_and(|peer| peer.uid() == user()) {
                return Ok(stream);
            }
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.socket);
    }
}
