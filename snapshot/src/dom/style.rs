//! An element's computed styles, as `js/styles.js` writes them.

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Overflow {
    #[default]
    Visible,
    Clips,
    Scrolls,
}

/// How an element's text is drawn, each as the letter that stands for it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Look {
    /// Its opacity or its scale is 0.
    Faded = b'f' as isize,
    /// It clips, and has no room inside, or its `clip-path` leaves nothing.
    Collapsed = b'c' as isize,
    /// It is fixed, transformed or wider than what clips it, and so may lie out of sight.
    Moved = b'm' as isize,
    Struck = b's' as isize,
    /// These are read only in an editor.
    Underlined = b'u' as isize,
    Bold = b'b' as isize,
    Italic = b'i' as isize,
}

#[derive(Debug, Default)]
pub(crate) struct Style {
    /// Empty for an element that a partial read has passed over.
    pub(crate) display: Box<str>,
    pub(crate) is_drawn: bool,
    pub(crate) is_visible: bool,
    pub(crate) cursor: Box<str>,
    looks: Box<str>,
    pub(crate) position: Box<str>,
    pub(crate) floats: bool,
    /// Across, and down.
    pub(crate) overflow: [Overflow; 2],
    pub(crate) keeps_white_space: bool,
    pub(crate) is_editable: bool,
    /// It is a list item with a number or a letter.
    pub(crate) is_numbered: bool,
    /// Its marker shows a counter.
    marker_counts: bool,
    /// What it does to counters.
    pub(crate) counters: Box<str>,
    /// `::before` and `::after`, each as its styles, a tab and its content. Empty where there is none.
    pub(crate) generated: [Box<str>; 2],
    /// Its scroll buttons and markers, which are no elements and stand beside it in Chrome's tree.
    pub(crate) scroll_parts: Box<str>,
    /// The `text-transform` of its `::first-letter`, if it has one.
    first_letter: Box<str>,
    /// All else that Chrome's tree depends on.
    signature: Box<str>,
}

fn shows_a_counter(content: &str) -> bool {
    ["counter(", "counters(", "-quote"].iter().any(|sign| content.contains(sign))
}

impl Style {
    pub(crate) fn parse(text: &str) -> Self {
        let mut lines = text.split('\n');
        let [
            display,
            visibility,
            cursor,
            own_box,
            space,
            modify,
            rest,
            counters,
            before,
            after,
            parts,
            letter,
        ] = std::array::from_fn(|_| lines.next().unwrap_or_default());
        let (cursor, looks) = cursor.split_once('\t').unwrap_or((cursor, ""));
        let mut words = own_box.split(' ');
        let [position, float, across, down, skips] =
            std::array::from_fn(|_| words.next().unwrap_or_default());
        Self {
            display: display.into(),
            is_drawn: !visibility.is_empty(),
            is_visible: visibility == "visible",
            cursor: cursor.into(),
            looks: looks.into(),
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
            marker_counts: shows_a_counter(rest),
            counters: counters.into(),
            generated: [before.into(), after.into()],
            scroll_parts: parts.into(),
            first_letter: letter.into(),
            signature: [display, visibility, position, float, skips, space, modify, rest]
                .join(" ")
                .into(),
        }
    }

    pub(crate) fn looks(&self, look: Look) -> bool {
        self.looks.as_bytes().contains(&(look as u8))
    }

    /// Whether it has no box of its own that would break a line.
    pub(crate) fn is_inline(&self) -> bool {
        matches!(&*self.display, "inline" | "contents")
    }

    pub(crate) fn is_block(&self) -> bool {
        let flows =
            ["inline", "ruby", "-webkit-inline"].iter().any(|s| self.display.starts_with(s));
        !flows && !matches!(&*self.display, "contents" | "math")
    }

    pub(crate) fn is_out_of_flow(&self) -> bool {
        self.floats || matches!(&*self.position, "absolute" | "fixed")
    }

    pub(crate) fn is_list_item(&self) -> bool {
        self.display.ends_with("list-item")
    }

    /// Whether its generated content depends on what comes before it.
    pub(crate) fn counts(&self) -> bool {
        self.marker_counts || self.generated.iter().any(|it| !it.is_empty() && shows_a_counter(it))
    }

    /// The text of `::before` and `::after`, or `None` if that is more than plain strings.
    pub(crate) fn generated_text(&self) -> Option<String> {
        let mut text = String::new();
        for (styles, content) in self.generated.iter().filter_map(|it| it.split_once('\t')) {
            let string = content
                .strip_prefix('"')?
                .strip_suffix('"')
                .filter(|it| !it.contains(['"', '\\']))?;
            let styles = Vec::from_iter(styles.split(' '));
            match styles[..] {
                ["none", ..] | [_, "hidden" | "collapse", ..] => {}
                [_, _, "visible", _, _, "none", ..] => text.push_str(string),
                _ if string.contains(char::is_alphabetic) => return None,
                _ => text.push_str(string),
            }
        }
        (self.scroll_parts.is_empty() && matches!(&*self.first_letter, "" | "none")).then_some(text)
    }

    pub(crate) fn generates_as(&self, other: &Self) -> bool {
        (&self.generated, &self.scroll_parts, &self.first_letter)
            == (&other.generated, &other.scroll_parts, &other.first_letter)
    }

    /// Whether Chrome's tree is the same with either, generated content and counters aside.
    pub(crate) fn reads_as(&self, other: &Self) -> bool {
        self.signature == other.signature
    }
}
