//! An element's computed styles, as `js/styles.js` writes them.

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Overflow {
    #[default]
    Visible,
    Clips,
    Scrolls,
}

#[derive(Debug, Default)]
pub(crate) struct Style {
    /// Empty for an element that a partial read has passed over.
    pub(crate) display: Box<str>,
    pub(crate) is_drawn: bool,
    pub(crate) is_visible: bool,
    pub(crate) cursor: Box<str>,
    pub(crate) position: Box<str>,
    pub(crate) floats: bool,
    /// Across, and down.
    pub(crate) overflow: [Overflow; 2],
    pub(crate) keeps_white_space: bool,
    pub(crate) is_editable: bool,
    /// It is a list item with a number or a letter.
    pub(crate) is_numbered: bool,
    /// Its generated content depends on what comes before it.
    pub(crate) counts: bool,
    /// It has scroll buttons or markers, which are no elements and stand beside it in Chrome's tree.
    pub(crate) has_scroll_parts: bool,
    /// All that Chrome's tree depends on.
    signature: Box<str>,
}

impl Style {
    pub(crate) fn parse(text: &str) -> Self {
        let mut lines = text.splitn(7, '\n');
        let [display, visibility, cursor, own_box, space, modify, rest] =
            std::array::from_fn(|_| lines.next().unwrap_or_default());
        let mut words = own_box.split(' ');
        let [position, float, across, down, skips] =
            std::array::from_fn(|_| words.next().unwrap_or_default());
        Self {
            display: display.into(),
            is_drawn: !visibility.is_empty(),
            is_visible: visibility == "visible",
            cursor: cursor.into(),
            position: position.into(),
            floats: !matches!(float, "" | "none"),
            overflow: [across, down].map(|word| match word {
                "" | "visible" => Overflow::Visible,
                "auto" | "scroll" => Overflow::Scrolls,
                _ => Overflow::Clips,
            }),
            keeps_white_space: !matches!(space, "" | "collapse"),
            is_editable: modify.starts_with("read-write"),
            is_numbered: rest.split_once("::list ").is_some_and(|(_, kind)| {
                !["disc", "circle", "square", "none"].iter().any(|it| kind.starts_with(it))
            }),
            counts: ["counter(", "counters(", "-quote"].iter().any(|sign| rest.contains(sign)),
            has_scroll_parts: rest.contains("::scroll"),
            signature: [display, visibility, position, float, skips, space, modify, rest]
                .join(" ")
                .into(),
        }
    }

    /// Whether it has no box of its own that would break a line.
    pub(crate) fn is_inline(&self) -> bool {
        matches!(&*self.display, "inline" | "contents")
    }

    pub(crate) fn is_block(&self) -> bool {
        let flows = ["inline", "ruby", "-webkit-inline"].iter().any(|s| self.display.starts_with(s));
        !flows && !matches!(&*self.display, "contents" | "math")
    }

    pub(crate) fn is_out_of_flow(&self) -> bool {
        self.floats || matches!(&*self.position, "absolute" | "fixed")
    }

    pub(crate) fn is_list_item(&self) -> bool {
        self.display.ends_with("list-item")
    }

    /// Whether Chrome's tree is the same with either.
    pub(crate) fn reads_as(&self, other: &Self) -> bool {
        self.signature == other.signature
    }
}
