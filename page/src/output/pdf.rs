//! Prints a page.

use crate::cdp::page::PrintToPdf;
use crate::tab::Tab;
use crate::{Error, ErrorKind, Result, client};

const MM_PER_INCH: f64 = 25.4;
/// Chrome would fill a template that is not given with its own.
const BLANK_TEMPLATE: &str = "<span></span>";

/// How to [print](crate::Page::pdf_with). The default is the page's own `@page` size, or else US
/// Letter, with backgrounds.
///
/// ```no_run
/// # async fn run(page: axref_page::Page) -> axref_page::Result<()> {
/// let options = axref_page::PdfOptions::new().a4().margins_mm(20.0, 15.0, 20.0, 15.0).pages("1-3");
/// let pdf = page.pdf_with(&options).await?;
/// # Ok(()) }
/// ```
#[derive(Debug, Clone, Default)]
pub struct PdfOptions {
    paper: Option<[f64; 2]>,
    margins: Option<[f64; 4]>,
    is_landscape: bool,
    omits_backgrounds: bool,
    has_outline: bool,
    scale: Option<f64>,
    pages: Option<String>,
    header: Option<String>,
    footer: Option<String>,
}

impl PdfOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The size of the upright paper, whatever the page's style asks for.
    pub fn paper_mm(mut self, width: f64, height: f64) -> Self {
        self.paper = Some([width, height]);
        self
    }

    /// Paper of 210 by 297 mm.
    pub fn a4(self) -> Self {
        self.paper_mm(210.0, 297.0)
    }

    /// Whether the paper lies on its side.
    pub fn landscape(mut self, on: bool) -> Self {
        self.is_landscape = on;
        self
    }

    /// The margins, in CSS's order. The default is 10 mm each.
    pub fn margins_mm(mut self, top: f64, right: f64, bottom: f64, left: f64) -> Self {
        self.margins = Some([top, right, bottom, left]);
        self
    }

    /// Whether background colours and pictures are printed. The default is `true`.
    pub fn backgrounds(mut self, on: bool) -> Self {
        self.omits_backgrounds = !on;
        self
    }

    /// Enlarges or shrinks the content, by a factor from 0.1 to 2.
    pub fn scale(mut self, factor: f64) -> Self {
        self.scale = Some(factor);
        self
    }

    /// Only these pages, counted from 1, as in `1-3, 7`.
    pub fn pages(mut self, ranges: &str) -> Self {
        self.pages = Some(ranges.trim().to_owned());
        self
    }

    /// HTML for the top margin of each page. Elements of the classes `pageNumber`, `totalPages`,
    /// `title`, `url` and `date` are filled in. It needs a font size of its own.
    pub fn header(mut self, html: impl Into<String>) -> Self {
        self.header = Some(html.into());
        self
    }

    /// Like [`header`](Self::header), for the bottom margin.
    pub fn footer(mut self, html: impl Into<String>) -> Self {
        self.footer = Some(html.into());
        self
    }

    /// Whether the headings become bookmarks.
    pub fn outline(mut self, on: bool) -> Self {
        self.has_outline = on;
        self
    }

    fn command(&self) -> PrintToPdf {
        let mut command = PrintToPdf::new()
            .print_background(!self.omits_backgrounds)
            .landscape(self.is_landscape)
            .prefer_css_page_size(self.paper.is_none());
        if let Some([width, height]) = self.paper.map(in_inches) {
            command = command.paper_width(width).paper_height(height);
        }
        if let Some([top, right, bottom, left]) = self.margins.map(in_inches) {
            command =
                command.margin_top(top).margin_right(right).margin_bottom(bottom).margin_left(left);
        }
        if self.header.is_some() || self.footer.is_some() {
            command = command
                .display_header_footer(true)
                .header_template(self.header.as_deref().unwrap_or(BLANK_TEMPLATE))
                .footer_template(self.footer.as_deref().unwrap_or(BLANK_TEMPLATE));
        }
        if self.has_outline {
            command = command.generate_tagged_pdf(true).generate_document_outline(true);
        }
        command.scale = self.scale;
        command.page_ranges.clone_from(&self.pages);
        command
    }
}

fn in_inches<const N: usize>(millimetres: [f64; N]) -> [f64; N] {
    millimetres.map(|length| length / MM_PER_INCH)
}

pub(crate) async fn print(tab: &Tab, options: &PdfOptions) -> Result<Vec<u8>> {
    let pdf = tab.session().send(options.command()).await?.data.0;
    if pdf.is_empty() {
        return Err(Error::new(
            ErrorKind::Client(client::ErrorKind::Decode),
            "the browser sent no PDF",
        ));
    }
    Ok(pdf)
}
