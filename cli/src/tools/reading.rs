//! Tools that read the page.

use axref_page::snapshot::quote;
use axref_page::{ImageFormat, Locator, Ref, ScreenshotOptions, View};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Capability, Count, Info, Tool};
use crate::context::Context;
use crate::report::{Answer, Image, Note, Report, Tree};
use crate::{Error, Result};

/// The most that common models take.
const MAX_PICTURE_SIDE: u32 = 8000;

/// Read the page as a tree of roles, names and refs. Act on the refs. Options narrow it, and combine.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct TakeSnapshot {
    /// A ref or selector: only this part
    pub(crate) target: Option<String>,
    /// The element in words, for the user
    #[serde(rename = "element")]
    _element: Option<String>,
    /// Only what can be acted on
    #[serde(default)]
    interactive: bool,
    /// Only what is on screen
    #[serde(default)]
    viewport: bool,
    /// As Markdown without refs, for reading
    #[serde(default)]
    markdown: bool,
    /// Only the main content, without navigation, sidebars and footers
    #[serde(default)]
    main: bool,
    /// Only this many levels
    depth: Option<Count>,
    /// At most this many characters; the end says where to read on from
    max_chars: Option<Count>,
    /// The ref to read on from
    from: Option<String>,
    /// Only lines with this text, or matching this /regex/
    find: Option<String>,
    /// Show link addresses
    #[serde(default)]
    urls: bool,
    /// Show [box=x,y,width,height] in viewport pixels
    #[serde(default)]
    boxes: bool,
    /// Only what changed since the last snapshot with these options
    #[serde(default)]
    pub(crate) diff: bool,
    /// A file to write this to instead
    filename: Option<String>,
}

impl Tool for TakeSnapshot {
    const INFO: Info = Info::new("snapshot", "snapshot -i", &[]).read_only();

    async fn run(mut self, context: &mut Context) -> Result<Report> {
        self.boxes |= context.settings().replies.snapshot_boxes.is_on() && !self.markdown;
        let page = context.page().await?;
        let mut view = self.view()?;
        let key = format!("{view:?} {:?}", self.target);
        if let Some(target) = &self.target {
            view = view.within(&page.locate(target).await?);
        }
        let needs_the_page =
            self.target.is_some() || self.viewport || self.boxes || self.max_chars.is_some();
        let is_filtered = self.interactive
            || self.markdown
            || self.main
            || self.depth.is_some_and(|levels| levels.0 > 0)
            || self.from.is_some()
            || self.find.is_some();
        let snapshot = if needs_the_page {
            page.snapshot_view(&view).await?
        } else if is_filtered {
            page.snapshot_view(&View::new()).await?.view(&view)?
        } else {
            page.snapshot().await?.view(&view)?
        };
        let earlier = context
            .tabs()
            .await?
            .current()
            .and_then(|tab| tab.shown.replace((key.clone(), snapshot.clone())));
        let location = match page.location_of(&snapshot).filter(|_| self.target.is_none()) {
            None => page.location().await.ok(),
            known => known,
        };
        let tree = match earlier.filter(|(earlier, _)| self.diff && *earlier == key) {
            Some((_, earlier)) => Tree::Changes(snapshot.diff(&earlier)),
            None => Tree::Page(snapshot),
        };
        Ok(Report { location, tree: Some(tree), ..Report::default() }.save_if_named(self.filename))
    }
}

impl TakeSnapshot {
    /// The view, all but its scope.
    pub(crate) fn view(&self) -> Result<View> {
        let mut view = View::new()
            .interactive(self.interactive)
            .viewport(self.viewport)
            .markdown(self.markdown)
            .main_content(self.main)
            .urls(self.urls)
            .boxes(self.boxes);
        if let Some(Count(levels @ 1..)) = self.depth {
            view = view.depth(levels);
        }
        if let Some(Count(budget)) = self.max_chars {
            view = view.max_chars(budget);
        }
        if let Some(start) = &self.from {
            view = view.start_at(start.parse::<Ref>()?);
        }
        Ok(match self.find.as_deref().map(|text| (text, slashed(text))) {
            Some((_, Some(regex))) => view.find_regex(regex),
            Some((text, None)) => view.find(text),
            None => view,
        })
    }
}

/// `/error/i` as a pattern with its flags inside.
pub(super) fn slashed(text: &str) -> Option<String> {
    let (pattern, flags) = text.trim().strip_prefix('/')?.rsplit_once('/')?;
    let is_regex = !pattern.is_empty() && flags.chars().all(|flag| "gimsuy".contains(flag));
    is_regex.then(|| format!("(?{}:{pattern})", flags.replace(['g', 'u', 'y'], "")))
}

/// Search the page, and get the matching lines with their rows and refs. Cheaper than a snapshot.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Find {
    /// Text, in any letter case
    text: Option<String>,
    /// A regex instead, bare or as /pattern/i
    regex: Option<String>,
    /// At most this many matches
    max_results: Option<Count>,
    /// A file to write this to instead
    filename: Option<String>,
}

impl Tool for Find {
    const INFO: Info = Info::new("find", "find 'Add to basket'", &["text"]).read_only();

    async fn run(self, context: &mut Context) -> Result<Report> {
        let view = match (self.text, self.regex) {
            (Some(text), None) => View::new().find(text),
            (None, Some(regex)) => View::new().find_regex(slashed(&regex).unwrap_or(regex)),
            _ => return Err(Error::invalid("give either text or regex")),
        };
        let view = view.max_matches(self.max_results.map_or(usize::MAX, |count| count.0));
        let found = context.page().await?.snapshot_view(&View::new()).await?.view(&view)?;
        Ok(Report::from(Answer::Matches(found)).save_if_named(self.filename))
    }
}

/// Run JavaScript in the page, and get its result as JSON.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Evaluate {
    /// () => ..., or (element) => ... with a target
    function: String,
    /// A ref or selector: the element to pass
    target: Option<String>,
    /// The element in words, for the user
    #[serde(rename = "element")]
    _element: Option<String>,
    /// A file to write this to instead
    filename: Option<String>,
}

impl Tool for Evaluate {
    const INFO: Info =
        Info::new("evaluate", "eval 'el => el.dataset.turn' e3", &["function", "target"]);

    async fn run(self, context: &mut Context) -> Result<Report> {
        let page = context.page().await?;
        let was_blocked = page.dialog().is_some();
        let value = match &self.target {
            Some(target) => page.evaluate_on(target, &self.function, &[]).await,
            None => page.evaluate(&self.function, &[]).await,
        };
        match value {
            Err(error) if error.kind() == axref_page::ErrorKind::Dialog && !was_blocked => Ok(
                Report::message("The script is held up by a dialog, and its result will be lost"),
            ),
            value => Ok(Report::from(Answer::Value(value?)).save_if_named(self.filename)),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Encoding {
    Png,
    Jpeg,
    Webp,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Scale {
    Css,
    Device,
}

/// Take a picture of the viewport, the page or an element. To act, use a snapshot instead.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct TakeScreenshot {
    /// Where to save it; with a name, the picture is not returned
    filename: Option<String>,
    /// A ref or selector: only this element
    target: Option<String>,
    /// The element in words, for the user
    #[serde(rename = "element")]
    _element: Option<String>,
    /// The whole page
    #[serde(default)]
    full_page: bool,
    /// Draw refs on the picture
    #[serde(default)]
    refs: bool,
    r#type: Option<Encoding>,
    /// css (the default) matches the mouse's coordinates
    scale: Option<Scale>,
}

impl Tool for TakeScreenshot {
    const INFO: Info =
        Info::new("take_screenshot", "screenshot page.png --full-page", &["filename"]).read_only();

    async fn run(self, context: &mut Context) -> Result<Report> {
        let name = self.filename.as_deref().unwrap_or_default().trim().to_ascii_lowercase();
        let (format, extension) = match (self.r#type, name.rsplit('.').next()) {
            (Some(Encoding::Jpeg), _) | (None, Some("jpg" | "jpeg")) => (ImageFormat::Jpeg, "jpeg"),
            (Some(Encoding::Webp), _) | (None, Some("webp")) => (ImageFormat::Webp, "webp"),
            _ => (ImageFormat::Png, "png"),
        };
        let options = ScreenshotOptions::new()
            .format(format)
            .full_page(self.full_page)
            .refs(self.refs)
            .device_pixels(self.scale == Some(Scale::Device));
        let mut options =
            self.target.iter().map(Locator::from).fold(options, ScreenshotOptions::element);
        if self.filename.is_none() {
            options = options.max_side(MAX_PICTURE_SIDE);
        }
        let page = context.page().await?;
        let bytes = page.screenshot(&options).await?;
        let hidden = if self.full_page { page.hidden_by_scroller().await? } else { None };
        let note = hidden.map(|(scroller, pixels)| {
            let scroller = quote(&scroller);
            Note::Text(format!(
                "{pixels} more pixels are hidden in {scroller}; scroll it to see them"
            ))
        });
        let image = self.filename.is_none().then(|| Image {
            mime_type: format.mime_type().to_owned(),
            base64: BASE64_STANDARD.encode(&bytes),
        });
        Ok(Report {
            image,
            notes: note.into_iter().collect(),
            ..context.files().save(self.filename.as_deref(), extension, &bytes)?.into()
        })
    }
}

/// Save the page as a PDF.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct SavePdf {
    /// Where to save it
    filename: Option<String>,
}

impl Tool for SavePdf {
    const INFO: Info =
        Info::new("pdf_save", "pdf page.pdf", &["filename"]).needs(Capability::Pdf).read_only();

    async fn run(self, context: &mut Context) -> Result<Report> {
        let bytes = context.page().await?.pdf().await?;
        Ok(context.files().save(self.filename.as_deref(), "pdf", &bytes)?.into())
    }
}
