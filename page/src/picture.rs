//! Screenshots and PDF.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;

use crate::action::{Action, Needs};
use crate::client::{self, Value, json};
use crate::drawing::Drawing;
use crate::{Element, Error, ErrorKind, Locator, Page, Result, Role, View, kit, text_of};

const MAX_PIXELS: f64 = 100e6;
const MAX_WEBP_SIDE: f64 = 16_383.0;

/// How an image is encoded.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImageFormat {
    /// Exact.
    #[default]
    Png,
    /// Smaller.
    Jpeg,
    /// Smaller still, and at most 16,383 pixels a side.
    Webp,
}

impl ImageFormat {
    /// Such as `image/png`.
    pub fn mime_type(self) -> &'static str {
        match self {
            Self::Png => "image/png",
            Self::Jpeg => "image/jpeg",
            Self::Webp => "image/webp",
        }
    }
}

/// What to take a [screenshot](Page::screenshot) of. The default is the viewport, as PNG, with one
/// pixel for each CSS pixel so that its coordinates are the mouse's.
///
/// ```no_run
/// # async fn run(page: axref_page::Page) -> axref_page::Result<()> {
/// let png = page.screenshot(&axref_page::ScreenshotOptions::new().full_page(true)).await?;
/// # Ok(()) }
/// ```
#[derive(Debug, Clone, Default)]
pub struct ScreenshotOptions {
    element: Option<Locator>,
    full_page: bool,
    format: ImageFormat,
    device_pixels: bool,
    refs: bool,
}

impl ScreenshotOptions {
    /// The viewport.
    pub fn new() -> Self {
        Self::default()
    }

    /// One element, which is scrolled into view.
    pub fn element(mut self, target: impl Into<Locator>) -> Self {
        self.element = Some(target.into());
        self
    }

    /// The whole page.
    pub fn full_page(mut self, on: bool) -> Self {
        self.full_page = on;
        self
    }

    /// How to encode it.
    pub fn format(mut self, format: ImageFormat) -> Self {
        self.format = format;
        self
    }

    /// At the screen's own resolution.
    pub fn device_pixels(mut self, on: bool) -> Self {
        self.device_pixels = on;
        self
    }

    /// Draws the box and ref of all that can be acted on. They go on the image, not on the page.
    pub fn refs(mut self, on: bool) -> Self {
        self.refs = on;
        self
    }
}

#[derive(Deserialize)]
pub(crate) struct Geometry {
    pub(crate) viewport: (f64, f64),
    scroll: (f64, f64),
    page: (f64, f64),
    ratio: f64,
}

/// Left, top, width and height, from the viewport's corner.
type Area = [f64; 4];

impl Geometry {
    pub(crate) async fn of(document: &Element) -> Result<Self> {
        kit::call(document, "pageGeometry", &[]).await
    }
}

async fn area_of(element: &Element) -> Result<Area> {
    let (mut area, mut inner) = (kit::call::<Area>(element, "areaOf", &[]).await?, element.clone());
    while let Some(owner) = inner.frame_owner().await? {
        let viewport = Geometry::of(&inner).await?.viewport;
        area = kit::call(&owner, "areaThroughFrame", &[json!(area), json!(viewport)]).await?;
        inner = owner;
    }
    Ok(area)
}

fn bytes(base64: &Value) -> Result<Vec<u8>> {
    let empty =
        || Error::new(ErrorKind::Client(client::ErrorKind::Decode), "the browser sent no image");
    BASE64_STANDARD.decode(text_of(base64)).ok().filter(|bytes| !bytes.is_empty()).ok_or_else(empty)
}

impl Page {
    /// Takes a screenshot, and returns the encoded image.
    pub async fn screenshot(&self, options: &ScreenshotOptions) -> Result<Vec<u8>> {
        if options.full_page && options.element.is_some() {
            return Err(Error::invalid(
                "a screenshot is of an element or of the full page, not both",
            ));
        }
        let action = Action::take_turn(self).await;
        self.unless_dialog(async {
            let element = match &options.element {
                Some(target) => Some(area_of(&action.ready(target, Needs::SIGHT).await?.element).await?),
                None => None,
            };
            let document = self.0.snapshots.document().await?;
            let Geometry { viewport, scroll, page, ratio } = Geometry::of(&document).await?;
            let [x, y, width, height] = element.unwrap_or(match options.full_page {
                true => [-scroll.0, -scroll.1, page.0.max(viewport.0), page.1.max(viewport.1)],
                false => [0.0, 0.0, viewport.0, viewport.1],
            });
            let density = if options.device_pixels { ratio } else { 1.0 };
            let too_long = options.format == ImageFormat::Webp && width.max(height) * density > MAX_WEBP_SIDE;
            if too_long || width * height * density * density > MAX_PIXELS {
                let message = format!("{width} by {height} pixels is too large for one image; take the viewport or an element");
                return Err(Error::new(ErrorKind::TooLarge, message));
            }
            let params = json!({
                "format": options.format.mime_type().trim_start_matches("image/"),
                "clip": { "x": x + scroll.0, "y": y + scroll.1, "width": width, "height": height, "scale": density / ratio },
                "captureBeyondViewport": x < 0.0 || y < 0.0 || x + width > viewport.0 || y + height > viewport.1,
            });
            let drawing = Drawing::start(&self.0.session);
let mut image = self.0.session.send_raw("Page.captureScreenshot", &params).await?["data"].take();
drop(drawing);
            if options.refs {
                let marks = self.marks([x, y, width, height], options).await?;
                let values = [image, options.format.mime_type().into(), width.into(), marks];
                image = kit::call(&document, "drawRefs", &values).await?;
            }
            bytes(&image)
        })
        .await
    }

    async fn marks(&self, [left, top, ..]: Area, options: &ScreenshotOptions) -> Result<Value> {
        let view = View::new()
            .interactive(true)
            .boxes(true)
            .viewport(!options.full_page && options.element.is_none());
        let snapshot = self.0.snapshots.capture_view(&view).await?;
        let nodes =
            snapshot.nodes().filter(|node| node.is_actionable() && node.role() != Role::Option);
        let mark = |node: crate::snapshot::Node<'_>| {
            let rect = node.rect().filter(|rect| rect.width > 0)?;
            Some(json!([
                node.reference(),
                f64::from(rect.x) - left,
                f64::from(rect.y) - top,
                rect.width,
                rect.height
            ]))
        };
        Ok(nodes.filter_map(mark).collect())
    }

    /// Prints the page to a PDF, with its backgrounds.
    pub async fn pdf(&self) -> Result<Vec<u8>> {
        bytes(
            &self
                .send(
                    "Page.printToPDF",
                    json!({ "printBackground": true, "preferCSSPageSize": true }),
                )
                .await?["data"],
        )
    }
}
