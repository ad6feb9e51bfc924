//! Records a video of the current tab, through ffmpeg.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use axref_page::client::Events;
use axref_page::snapshot::quote;
use axref_page::{Page, Session};
use tempfile::{NamedTempFile, TempPath};
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, ChildStdin, Command};
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::{Instant, timeout};

use crate::cdp::page::{
    ScreencastFrame, ScreencastFrameAck, StartScreencast, StartScreencastFormat,
};
use crate::{Error, ErrorKind, Result};

const LONGEST: Duration = Duration::from_secs(3600);
const FIRST_FRAME_TIMEOUT: Duration = Duration::from_secs(10);
const ENCODING_TIMEOUT: Duration = Duration::from_secs(60);
const JPEG_QUALITY: i64 = 85;

#[derive(Clone, Copy)]
pub(crate) struct Format {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) fps: u32,
}

/// Dropping it ends the film, and ffmpeg finishes the file.
pub(crate) struct Video {
    path: PathBuf,
    /// Where ffmpeg writes, if there is a file that must outlive a failure.
    draft: Option<TempPath>,
    current: watch::Sender<Session>,
    encoder: Child,
    camera: JoinHandle<()>,
}

/// On a session of its own, because a page starts and stops casts on the one that it has.
struct Screencast {
    session: Session,
    frames: Events<ScreencastFrame>,
}

impl Screencast {
    async fn start(tab: &Session, format: Format) -> Result<Self> {
        let id = tab.target_id().ok_or_else(|| Error::failed("that is not a tab"))?;
        let session = tab.browser().attach(id).await?;
        let frames = session.events();
        let start = StartScreencast::new()
            .format(StartScreencastFormat::Jpeg)
            .quality(JPEG_QUALITY)
            .max_width(format.width)
            .max_height(format.height);
        session.send(start).await?;
        Ok(Self { session, frames })
    }

    /// A tab that has closed gives no more, and the video keeps its last frame.
    async fn next_frame(&mut self) -> Vec<u8> {
        while let Some(frame) = self.frames.recv().await {
            if let Ok(frame) = frame {
                self.session.send(ScreencastFrameAck::new(frame.session_id)).forget();
                return frame.data.0;
            }
        }
        std::future::pending().await
    }
}

impl Drop for Screencast {
    fn drop(&mut self) {
        self.session.detach_in_background();
    }
}

/// ffmpeg's arguments for the kind of file that a name stands for.
fn encoding_for(path: &Path) -> Result<&'static str> {
    match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
        "mp4" | "m4v" | "mov" => Ok("-c:v libx264 -preset veryfast -f mp4"),
        "webm" | "mkv" | "" => Ok("-c:v libvpx -deadline realtime -cpu-used 8 -b:v 2M -f webm"),
        _ => Err(Error::invalid("a video's name ends in .webm or .mp4")),
    }
}

fn start_encoder(
    path: &Path,
    encoding: &str,
    Format { width, height, fps }: Format,
) -> Result<Child> {
    let fit = format!(
        "scale={width}:{height}:force_original_aspect_ratio=decrease,pad={width}:{height}:-1:-1"
    );
    let mut command = Command::new("ffmpeg");
    command
        .args(["-loglevel", "fatal", "-f", "image2pipe", "-c:v", "mjpeg"])
        .args(["-framerate", &fps.to_string(), "-i", "pipe:0", "-vf", &fit])
        .args(encoding.split(' '))
        .args(["-pix_fmt", "yuv420p", "-y"])
        .arg(path)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped());
    // Ctrl-C must reach only us, so that the film gets its end.
    #[cfg(unix)]
    command.process_group(0);
    command.spawn().map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound => Error::failed(
            "a video needs ffmpeg, which is not on the PATH; ask the user to install it",
        ),
        _ => Error::failed(format!("ffmpeg did not start: {error}")),
    })
}

/// A page sends a picture only when it changes, so the last is repeated to keep time.
async fn film(
    mut cast: Screencast,
    mut picture: Vec<u8>,
    mut current: watch::Receiver<Session>,
    mut encoder: ChildStdin,
    format: Format,
) {
    let end = Instant::now() + LONGEST;
    let mut ticks = tokio::time::interval(Duration::from_secs(1) / format.fps);
    while Instant::now() < end {
        tokio::select! {
            next = cast.next_frame() => picture = next,
            _ = ticks.tick() => {
                if encoder.write_all(&picture).await.is_err() {
                    return;
                }
            }
            changed = current.changed() => {
                if changed.is_err() {
                    break;
                }
                let tab = current.borrow().clone();
                cast = Screencast::start(&tab, format).await.unwrap_or(cast);
            }
        }
    }
    let _ = encoder.write_all(&picture).await;
}

impl Video {
    /// `path` is absolute, so that ffmpeg cannot take it for an option or an address.
    pub(crate) async fn start(page: &Page, path: PathBuf, format: Format) -> Result<Self> {
        let encoding = encoding_for(&path)?;
        let mut cast = Screencast::start(page.session(), format).await?;
        let first = timeout(FIRST_FRAME_TIMEOUT, cast.next_frame()).await;
        let first = first.map_err(|_| Error::new(ErrorKind::Timeout, "the tab drew no picture"))?;
        let draft = path.parent().filter(|_| path.is_file()).map(NamedTempFile::new_in).transpose();
        let draft = draft.map_err(|error| Error::of_file("write", &path, error))?;
        let draft = draft.map(NamedTempFile::into_temp_path);
        let mut encoder = start_encoder(draft.as_deref().unwrap_or(&path), encoding, format)?;
        let input = encoder.stdin.take().ok_or_else(|| Error::failed("ffmpeg takes no input"))?;
        let (current, changes) = watch::channel(page.session().clone());
        let camera = tokio::spawn(film(cast, first, changes, input, format));
        Ok(Self { path, draft, current, encoder, camera })
    }

    pub(crate) fn follow(&self, page: &Page) {
        if self.current.borrow().id() != page.session().id() {
            self.current.send_replace(page.session().clone());
        }
    }

    pub(crate) async fn finish(self) -> Result<PathBuf> {
        let Self { path, draft, current, mut encoder, camera } = self;
        drop(current);
        if timeout(ENCODING_TIMEOUT, encoder.wait()).await.is_err() {
            camera.abort();
            let _ = encoder.start_kill();
            return Err(Error::new(ErrorKind::Timeout, "ffmpeg did not finish the video"));
        }
        let ended = encoder.wait_with_output().await.map_err(Error::failed)?;
        if !ended.status.success() {
            let words = quote(String::from_utf8_lossy(&ended.stderr).trim());
            return Err(Error::failed(format!(
                "ffmpeg failed, which needs libvpx or libx264 here: {words}"
            )));
        }
        let replaced = draft.map(|draft| draft.persist(&path)).transpose();
        replaced.map_err(|error| Error::of_file("write", &path, error))?;
        Ok(path)
    }
}
