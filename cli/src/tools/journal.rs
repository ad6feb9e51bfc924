//! Tools that save a recording, a trace or a video.

use axref_page::View;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::config::Capability;
use crate::disk::Readers;
use crate::journal::recording::Recorder;
use crate::journal::trace::Trace;
use crate::journal::video::{Format, Video};
use crate::registry::schema::Count;
use crate::registry::{Info, Tool};
use crate::reply::report::{Answer, Note, Report};
use crate::session::Context;
use crate::{Error, Result};

const DEFAULT_VIDEO: Format = Format { width: 1280, height: 720, fps: 25 };
const VIDEO_SIDES: std::ops::RangeInclusive<u32> = 16..=4096;
const VIDEO_RATES: std::ops::RangeInclusive<u32> = 1..=60;

/// Save the session's successful steps as a file that `axref run` plays without a model.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct SaveRecording {
    /// Where to save it
    filename: Option<String>,
    /// Begin a new recording afterwards
    #[serde(default)]
    restart: bool,
}

impl Tool for SaveRecording {
    const INFO: Info = Info::new("save_recording", "save-recording order.json", &["filename"])
        .needs(Capability::Extra)
        .read_only();

    async fn run(self, context: &mut Context) -> Result<Report> {
        if context.recorder.is_empty() {
            return Err(Error::failed("no step has been recorded yet"));
        }
        if let Some(page) = context.tracked()
            && let Ok(now) = page.snapshot_view(&View::new()).await
        {
            context.recorder.observe(&now);
        }
        let written =
            context.recorder.write(context.secrets().by_name(), context.secrets().redactor());
        if self.restart && written.is_err() {
            context.recorder = Recorder::default();
        }
        let (text, mut advice) = written?;
        if let count @ 1.. = context.recorder.left_out {
            advice.push(format!("It lacks the {count} calls that named their tab"));
        }
        let path = context.files().to_write(self.filename.as_deref(), "recording", "json")?;
        context.files().write(&path, text.as_bytes(), Readers::Owner)?;
        if self.restart {
            context.recorder = Recorder::default();
        }
        let notes = advice.into_iter().map(Note::Text).collect();
        Ok(Report { notes, ..context.files().saved(vec![path]).into() })
    }
}

/// Begin a trace: each call's picture, diff, console messages and requests.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct StartTracing {}

impl Tool for StartTracing {
    const INFO: Info =
        Info::new("start_tracing", "start-tracing", &[]).needs(Capability::Devtools).read_only();

    async fn run(self, context: &mut Context) -> Result<Report> {
        if context.trace.is_some() {
            return Err(Error::failed("a trace is being made already; stop that one first"));
        }
        context.trace = Some(Trace::new(&context.page().await?));
        Ok(Report::message("The trace has begun"))
    }
}

/// End the trace, and save it as one HTML file with a HAR beside it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct StopTracing {
    /// Where to save the HTML file
    filename: Option<String>,
}

impl Tool for StopTracing {
    const INFO: Info = Info::new("stop_tracing", "stop-tracing trace.html", &["filename"])
        .needs(Capability::Devtools)
        .read_only();

    async fn run(self, context: &mut Context) -> Result<Report> {
        Ok(save_trace(context, self.filename.as_deref()).await?.into())
    }
}

async fn save_trace(context: &mut Context, name: Option<&str>) -> Result<Answer> {
    let none = || Error::failed("no trace is being made; start one first");
    context.trace.as_ref().ok_or_else(none)?;
    // A name that is refused, or a full disk, must not cost the trace.
    let files = context.files();
    let html = files.to_write(name, "trace", "html")?;
    let har =
        files.to_write(Some(&html.with_extension("har").to_string_lossy()), "trace", "har")?;
    if har == html {
        return Err(Error::invalid("name the HTML file; the HAR is named after it"));
    }
    let (page, redactor) = (context.tracked().cloned(), context.secrets().redactor().clone());
    let texts = context.trace.as_mut().ok_or_else(none)?.finish(page.as_ref(), &redactor).await;
    for (path, text) in [&html, &har].into_iter().zip(texts) {
        files.write(path, text.as_bytes(), Readers::Owner)?;
    }
    context.trace = None;
    Ok(files.saved(vec![html, har]))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Size {
    width: Count,
    height: Count,
}

/// Begin to film the current tab, whichever that is. It needs ffmpeg, and masks nothing.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct StartVideo {
    /// Where to save it, as WebM
    filename: Option<String>,
    /// 1280 by 720 by default
    size: Option<Size>,
    /// 25 by default
    fps: Option<Count>,
}

impl Tool for StartVideo {
    const INFO: Info = Info::new("start_video", "start-video order.webm", &["filename"])
        .needs(Capability::Devtools)
        .read_only();

    async fn run(self, context: &mut Context) -> Result<Report> {
        if context.video.is_some() {
            return Err(Error::failed("a video is being made already; stop that one first"));
        }
        let mut format = DEFAULT_VIDEO;
        format.fps = self.fps.map_or(Ok(format.fps), Count::narrow)?;
        if let Some(Size { width, height }) = self.size {
            // The codec halves each side for the colours.
            format.width = width.narrow::<u32>()? & !1;
            format.height = height.narrow::<u32>()? & !1;
        }
        let sides_fit = [format.width, format.height].iter().all(|side| VIDEO_SIDES.contains(side));
        if !sides_fit || !VIDEO_RATES.contains(&format.fps) {
            return Err(Error::invalid("a side is from 16 to 4096 pixels, and fps from 1 to 60"));
        }
        let path = context.files().to_write(self.filename.as_deref(), "video", "webm")?;
        context.video = Some(Video::start(&context.page().await?, path, format).await?);
        Ok(Report::message("The video has begun"))
    }
}

/// End the video, and save it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct StopVideo {}

impl Tool for StopVideo {
    const INFO: Info =
        Info::new("stop_video", "stop-video", &[]).needs(Capability::Devtools).read_only();

    async fn run(self, context: &mut Context) -> Result<Report> {
        Ok(save_video(context).await?.into())
    }
}

async fn save_video(context: &mut Context) -> Result<Answer> {
    let none = || Error::failed("no video is being made; start one first");
    let path = context.video.take().ok_or_else(none)?.finish().await?;
    context.files().adopt(&path);
    Ok(context.files().saved(vec![path]))
}

/// Saves a trace and a video that are still running, before the browser goes. The next reply tells.
pub(crate) async fn save_unfinished(context: &mut Context) {
    let mut results = Vec::new();
    if context.trace.is_some() {
        results.push(save_trace(context, None).await);
    }
    if context.video.is_some() {
        results.push(save_video(context).await);
    }
    for result in results {
        context.notes.push(match result {
            Ok(saved) => Note::Saved(saved),
            Err(error) => Note::Text(format!("A trace or video was not saved: {error}")),
        });
    }
}
