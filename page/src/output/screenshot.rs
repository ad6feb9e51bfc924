//! Screenshots.

use super::ref_labels::{self};
use crate::action::actionability::{Actionability, ready};
use crate::action::pipeline::Action;
use crate::cdp::page::{self, CaptureScreenshotFormat};
use crate::navigation::settle;
use crate::script::{self, Geometry, PAGE_SCRIPT};
use crate::script::{Area, area_in_tab};
use crate::tab::Tab;
use crate::tab::screencast::Screencast;
use crate::{Element, Error, ErrorKind, Locator, Result, View, client};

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

/// What to take a [screenshot](crate::Page::screenshot) of. The default is the viewport, as PNG, with one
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
    max_side: Option<u32>,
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

    /// The whole page. It is first scrolled through, so that what loads on sight is there.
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

    /// Scales the image down, if it must, so that neither side has more pixels than this.
    pub fn max_side(mut self, pixels: u32) -> Self {
        self.max_side = Some(pixels.max(1));
        self
    }

    /// Draws the box and ref of all that can be acted on and is not covered. They go on the image, not on the page.
    pub fn refs(mut self, on: bool) -> Self {
        self.refs = on;
        self
    }
}

axref_snapshot::entries! {
    PAGE_SCRIPT:
    fn tour_page() -> () = tourPage;
    fn reveal_all() -> () = revealAll;
    fn conceal_all() -> () = concealAll;
    fn hidden_by_scroller() -> Option<(String, u64)> = hiddenByScroller;
}

pub(crate) async fn take(action: &Action<'_>, options: &ScreenshotOptions) -> Result<Vec<u8>> {
    let tab = action.tab();
    let element_area = match &options.element {
        Some(_) if options.full_page => {
            return Err(Error::invalid(
                "a screenshot is of an element or of the full page, not both",
            ));
        }
        Some(target) => {
            Some(area_in_tab(&ready(action, target, Actionability::SIGHT).await?.element).await?)
        }
        None => None,
    };
    action.progress().begin_step("the screenshot", tab.call_timeout());
    let document = tab.document().await?;
    let screencast = Screencast::start(tab.session());
    let revealed =
        if options.full_page { Some(load_lazy_content(action, &document).await?) } else { None };
    let metrics = tab.session().send(page::GetLayoutMetrics::new());
    let geometry = document.run(script::page_geometry()).await?;
    let zoom = metrics.await?.css_visual_viewport.zoom.unwrap_or(1.0);
    let area = element_area.unwrap_or_else(|| options.page_area(&geometry));
    let screen = tab.screen_session();
    let mut image = screen
        .with_timeout(tab.session().timeout())
        .send(options.command(area, &geometry, zoom)?)
        .await?
        .data
        .0;
    drop((revealed, screencast));
    if options.refs {
        let view = View::new().viewport(!options.full_page && options.element.is_none());
        image = ref_labels::draw(tab, view, area, &image, options.format.mime_type()).await?;
    }
    unless_empty(image)
}

/// Keeps off-screen `content-visibility: auto` content drawn while it lives.
struct LazyContentGuard<'a>(&'a Element);

impl Drop for LazyContentGuard<'_> {
    fn drop(&mut self) {
        drop(self.0.run(conceal_all()));
    }
}

async fn load_lazy_content<'a>(
    action: &Action<'_>,
    document: &'a Element,
) -> Result<LazyContentGuard<'a>> {
    let tab = action.tab();
    action.wake().await?;
    let since = tab.monitor().state().now();
    document.run(settle::reset_activity()).await?;
    document.run(tour_page()).await?;
    let watched = settle::Watched { element: document.clone(), has_typed: false };
    settle::settle(tab, action.progress(), since, Some(watched)).await;
    action.progress().begin_step("the screenshot", tab.call_timeout());
    let revealed = LazyContentGuard(document);
    document.run(reveal_all()).await?;
    Ok(revealed)
}

pub(crate) async fn hidden_part(tab: &Tab) -> Result<Option<(String, u64)>> {
    Ok(tab.document().await?.run(hidden_by_scroller()).await?)
}

impl ScreenshotOptions {
    fn page_area(&self, Geometry { viewport, scroll, page, .. }: &Geometry) -> Area {
        if self.full_page {
            return [-scroll.0, -scroll.1, page.0.max(viewport.0), page.1.max(viewport.1)];
        }
        [0.0, 0.0, viewport.0, viewport.1]
    }

    fn command(
        &self,
        [x, y, width, height]: Area,
        geometry: &Geometry,
        zoom: f64,
    ) -> Result<page::CaptureScreenshot> {
        let Geometry { viewport, scroll, ratio, .. } = *geometry;
        let mut density = if self.device_pixels { ratio } else { 1.0 };
        if let Some(pixels) = self.max_side {
            density = density.min(f64::from(pixels) / width.max(height));
        }
        let is_too_long =
            self.format == ImageFormat::Webp && width.max(height) * density > MAX_WEBP_SIDE;
        if is_too_long || width * height * density * density > MAX_PIXELS {
            let advice = "take the viewport or an element";
            let message =
                format!("{width} by {height} pixels is too large for one image; {advice}");
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        let format = match self.format {
            ImageFormat::Png => CaptureScreenshotFormat::Png,
            ImageFormat::Jpeg => CaptureScreenshotFormat::Jpeg,
            ImageFormat::Webp => CaptureScreenshotFormat::Webp,
        };
        // The clip is in the pixels of a page that is not zoomed.
        let [left, top, across, down] =
            [x + scroll.0, y + scroll.1, width, height].map(|length| length * zoom);
        let clip = page::Viewport::new(left, top, across, down, density / ratio);
        let overflows = x < 0.0 || y < 0.0 || x + width > viewport.0 || y + height > viewport.1;
        Ok(page::CaptureScreenshot::new()
            .format(format)
            .clip(clip)
            .capture_beyond_viewport(overflows))
    }
}

fn unless_empty(bytes: Vec<u8>) -> Result<Vec<u8>> {
    if bytes.is_empty() {
        return Err(Error::new(
            ErrorKind::Client(client::ErrorKind::Decode),
            "the browser sent no image",
        ));
    }
    Ok(bytes)
}
