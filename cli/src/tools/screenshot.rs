//! Tools that take a screenshot or print a PDF.

use axref_page::snapshot::quote;
use axref_page::{ImageFormat, Locator, ScreenshotOptions};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Result;
use crate::config::Capability;
use crate::registry::{Info, Tool};
use crate::reply::report::{Image, Note, Report};
use crate::session::Context;

/// The most that common models take.
const MAX_PICTURE_SIDE: u32 = 8000;
/// In base64 that is under 5 MB.
const MAX_PICTURE_BYTES: usize = 3_700_000;
const SMALLER_SIDES: [u32; 4] = [8000, 4000, 2000, 1000];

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
        let mut shown = self.filename.is_none().then(|| (format, bytes.clone()));
        for side in SMALLER_SIDES {
            if shown.as_ref().is_some_and(|(_, bytes)| bytes.len() > MAX_PICTURE_BYTES) {
                let smaller = options.clone().format(ImageFormat::Jpeg).max_side(side);
                shown = Some((ImageFormat::Jpeg, page.screenshot(&smaller).await?));
            }
        }
        let is_reduced = shown.as_ref().is_some_and(|(_, shown)| shown.len() != bytes.len());
        let reduced = "The picture here is reduced to fit, and may be scaled down; the file is not";
        let note = note.into_iter().chain(is_reduced.then(|| Note::Text(reduced.to_owned())));
        let image = shown.map(|(format, bytes)| Image {
            mime_type: format.mime_type().to_owned(),
            base64: BASE64_STANDARD.encode(bytes),
        });
        Ok(Report {
            image,
            notes: note.collect(),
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
