//! Tells which words in an editor are bold, italic, underlined, struck out, raised or lowered.

use crate::dom::style::Look;
use crate::dom::table::DomNode;
use crate::dom::text::{collapse_space, start_of};

/// A style, or a tag.
#[derive(Clone, Copy)]
enum Format {
    Styled(Look),
    Tagged(&'static str),
}

const NAMES: [(Format, &str); 6] = [
    (Format::Styled(Look::Bold), "bold"),
    (Format::Styled(Look::Italic), "italic"),
    (Format::Styled(Look::Underlined), "underlined"),
    (Format::Styled(Look::Struck), "struck"),
    (Format::Tagged("sup"), "raised"),
    (Format::Tagged("sub"), "lowered"),
];
const MAX_SPANS: usize = 8;
const MAX_SPAN_CHARS: usize = 40;

impl Format {
    fn is_on(self, node: DomNode<'_>) -> bool {
        match self {
            Self::Styled(look) => node.style().looks(look),
            Self::Tagged(tag) => node.tag() == tag,
        }
    }
}

/// A heading is bold and a link underlined by being one, which their lines say.
fn has_format(text: DomNode<'_>, host: DomNode<'_>, format: Format) -> bool {
    let mut inside = text.ancestors().take_while(|it| *it != host);
    let is_heading =
        |it: DomNode<'_>| matches!(it.tag(), "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "th");
    match format {
        Format::Styled(Look::Bold | Look::Italic) => {
            text.parent().is_some_and(|it| format.is_on(it))
                && !format.is_on(host)
                && !inside.any(is_heading)
        }
        _ => inside.any(|it| format.is_on(it) && it.tag() != "a"),
    }
}

/// The start and the end of a long one, since either may be what has changed.
fn shortened(span: &str) -> String {
    let span = collapse_space(span);
    let end = span
        .char_indices()
        .nth_back(MAX_SPAN_CHARS / 2)
        .filter(|_| span.chars().count() > MAX_SPAN_CHARS + 2);
    end.map_or(span.clone(), |(at, _)| {
        format!("{}…{}", start_of(&span, MAX_SPAN_CHARS / 2), &span[at..])
    })
}

pub(super) fn of(host: DomNode<'_>) -> Option<String> {
    let mut parts = Vec::new();
    for (format, name) in
        NAMES.into_iter().filter(|(format, _)| host.descendants().any(|it| format.is_on(it)))
    {
        let texts = host.descendants().filter(|it| it.is_text());
        let texts = Vec::from_iter(texts.map(|text| (has_format(text, host, format), text.text())));
        let runs = Vec::from_iter(texts.chunk_by(|a, b| a.0 == b.0).filter(|run| run[0].0));
        let shown = runs
            .iter()
            .take(MAX_SPANS)
            .map(|run| shortened(&String::from_iter(run.iter().map(|it| it.1))));
        let mut spans = Vec::from_iter(shown.map(|span| format!("“{span}”")));
        spans.extend(
            runs.len()
                .checked_sub(MAX_SPANS)
                .filter(|more| *more > 0)
                .map(|more| format!("and {more} more")),
        );
        parts.extend((!spans.is_empty()).then(|| format!("{name} {}", spans.join(", "))));
    }
    (!parts.is_empty()).then(|| parts.join("; "))
}
