//! Finds the seams: where two texts are drawn apart though Chrome's tree may not say so.
//!
//! Chrome drops a white-space node beside a comment, an inline block, a hidden or empty element, or
//! other white space. It also drops a block whose role is `presentation`. A seam that it did keep
//! is harmless to report, so only the plainest cases are left out.

use super::context::Context;
use crate::dom::geometry::{Area, Aspect, Geometry};
use crate::dom::table::DomNode;
use crate::model::line::Seam;

/// Chrome looks this deep into a neighbour for the text that makes a space matter.
const MAX_PLAIN_DEPTH: usize = 2;
/// A gap of this share of the line's height reads as a space.
const GAP_SHARE: f64 = 0.12;
/// A baseline lies about this share of a text's height above its bottom.
const DESCENT_SHARE: f64 = 0.2;

/// What stands between two texts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Gap {
    Seam(Seam),
    /// The second is raised or lowered, by a style alone.
    Sign(char),
}

#[derive(Clone, Copy)]
struct Text<'a> {
    node: DomNode<'a>,
    context: Context<'a>,
}

/// What has come since the latest text with something in it.
#[derive(Default)]
struct Between<'a> {
    /// The first white space.
    space: Option<Text<'a>>,
    /// How many other nodes came after it, and how many before.
    passed: usize,
    passed_before_space: usize,
    /// What was found between the texts, or is still owed to a text that was hidden.
    owed: Option<Seam>,
    ends_line: bool,
    has_block: bool,
    has_word_break: bool,
}

/// Is told of each node that is drawn, in order.
pub(super) struct SeamFinder<'a> {
    geometry: &'a Geometry<'a>,
    last: Option<Text<'a>>,
    between: Between<'a>,
}

impl Text<'_> {
    fn is_shown(&self) -> bool {
        self.node.parent().is_some_and(|parent| parent.style().is_visible)
    }

    fn starts_with_space(&self) -> bool {
        self.node.text().starts_with(|character| character <= ' ')
    }
}

/// Whether a block is sure to have a node that ends a run of text.
fn is_plain_block(block: DomNode<'_>) -> bool {
    // The parts of a list or table inherit its `presentation`.
    let inherits = |part: &DomNode<'_>| {
        part.role().is_empty()
            && matches!(
                part.tag(),
                "li" | "dt" | "dd" | "tr" | "td" | "th" | "tbody" | "thead" | "tfoot" | "caption"
            )
    };
    let owner = block.lineage().find(|part| !inherits(part)).unwrap_or(block);
    // Our tree lets these flow with their text, whatever their box.
    let flows = matches!(
        block.tag(),
        "a" | "abbr"
            | "code"
            | "del"
            | "dfn"
            | "em"
            | "ins"
            | "mark"
            | "s"
            | "strong"
            | "sub"
            | "sup"
            | "time"
    );
    !flows && !matches!(owner.role(), "presentation" | "none")
}

impl<'a> SeamFinder<'a> {
    pub(super) fn new(geometry: &'a Geometry<'a>) -> Self {
        Self { geometry, last: None, between: Between::default() }
    }

    pub(super) fn pass_element(&mut self, node: DomNode<'_>) {
        self.between.passed += 1;
        self.between.ends_line |= node.tag() == "br";
        self.between.has_word_break |= node.tag() == "wbr";
        self.between.has_block |= node.style().is_block();
    }

    /// An element whose own text is in no tree.
    pub(super) fn pass_unread(&mut self, is_drawn: bool) {
        self.between.passed += 1;
        self.between.owed = self.between.owed.or(is_drawn.then_some(Seam::Space));
    }

    /// Returns the seam before a text, if it must be reported.
    pub(super) fn pass_text(&mut self, node: DomNode<'a>, context: &Context<'a>) -> Option<Gap> {
        let (text, between) = (Text { node, context: *context }, &mut self.between);
        if node.text().is_empty() || (node.is_blank() && between.space.is_some()) {
            // Comments between two texts of one element do not part them.
            let is_beside_last = self.last.is_some_and(|last| last.node.parent() == node.parent());
            if between.space.is_none() && is_beside_last {
                between.passed_before_space += 1;
            } else {
                between.passed += 1;
            }
            return None;
        }
        if node.is_blank() {
            between.ends_line |= context.in_pre;
            between.space = Some(text);
            between.passed_before_space += std::mem::take(&mut between.passed);
            return None;
        }
        let gap = self.last.replace(text).and_then(|last| self.gap_between(&last, &text));
        let owed = match gap {
            Some(Gap::Seam(seam)) if !text.is_shown() => Some(seam),
            _ => None,
        };
        self.between = Between { owed, ..Between::default() };
        gap.filter(|_| text.is_shown())
    }

    fn gap_between(&self, before: &Text<'_>, after: &Text<'_>) -> Option<Gap> {
        let Between { space, passed, owed, ends_line, has_block, has_word_break, .. } =
            self.between;
        let is_exposed = !after.context.stands_in;
        if owed == Some(Seam::Break) {
            return owed.map(Gap::Seam);
        }
        if before.context.block != after.context.block {
            let are_plain =
                [before, after].iter().all(|it| it.context.block.is_none_or(is_plain_block));
            return (!are_plain || !is_exposed).then_some(Gap::Seam(Seam::Break));
        }
        // It had no text, and may be a floating picture in the middle of a sentence.
        if has_block {
            return Some(Gap::Seam(Seam::Space));
        }
        if ends_line || before.node.text().ends_with(|character| character <= ' ') {
            return None;
        }
        if owed.is_some() {
            return owed.map(Gap::Seam);
        }
        if let Some(space) = space {
            return (!is_exposed || !self.keeps_space(before, &space, after))
                .then_some(Gap::Seam(Seam::Space));
        }
        // In a name, Chrome puts a space for each `<wbr>`.
        if has_word_break && !after.starts_with_space() {
            return Some(Gap::Seam(Seam::None));
        }
        let is_signed = |rest: &str| {
            rest.starts_with(char::is_numeric) && before.node.text().ends_with(char::is_numeric)
        };
        let words_touch = before.node.text().ends_with(char::is_alphanumeric)
            && before.context.script == after.context.script
            && (after.node.text().starts_with(char::is_alphanumeric)
                || after.node.text().strip_prefix(['-', '−']).is_some_and(is_signed));
        let is_one_run = before.node.parent() == after.node.parent() && passed == 0;
        (words_touch && !is_one_run).then(|| self.measure(before, after)).flatten()
    }

    fn keeps_space(&self, before: &Text<'_>, space: &Text<'_>, after: &Text<'_>) -> bool {
        let levels_below = |text: &Text<'_>| {
            let levels = text.context.depth.checked_sub(space.context.depth)?;
            (levels <= MAX_PLAIN_DEPTH && text.context.own_box == space.context.own_box)
                .then_some(levels)
        };
        self.between.passed_before_space == 0
            && levels_below(before).is_some()
            && levels_below(after) == Some(self.between.passed)
            && !after.starts_with_space()
    }

    /// What lies between two texts that have no white space between them.
    fn measure(&self, before: &Text<'_>, after: &Text<'_>) -> Option<Gap> {
        if !before.is_shown() || !after.is_shown() {
            return Some(Gap::Seam(Seam::Space));
        }
        let [left, right] = [(before, 1), (after, 0)].map(|(text, end)| {
            let ends = self.geometry.numbers::<8>(text.node, Aspect::Ends)?;
            (ends != [0.0; 8]).then(|| Area::new(ends.as_chunks().0[end]))
        });
        let (left, right) = (left?, right?);
        let shares_box = before.context.own_box == after.context.own_box;
        if right.top >= left.bottom - 1.0 {
            return (!shares_box).then_some(Gap::Seam(Seam::Space));
        }
        if let Some(gap) = off_the_line([before, after], [left, right]) {
            return Some(gap);
        }
        let gap = (right.left - left.right).max(left.left - right.right);
        if gap > left.height().min(right.height()) * GAP_SHARE {
            return Some(Gap::Seam(Seam::Space));
        }
        (!shares_box && (right.top - left.top).abs() <= 1.0).then_some(Gap::Seam(Seam::None))
    }
}

/// For two texts that touch, of which one may stand higher than the other.
fn off_the_line([before, after]: [&Text<'_>; 2], [left, right]: [Area; 2]) -> Option<Gap> {
    let [from, to] = [left, right].map(|it| it.bottom - it.height() * DESCENT_SHARE);
    let (small, large) = (left.height().min(right.height()), left.height().max(right.height()));
    if (from - to).abs() <= (small * 0.18).max(large * 0.1) || right.left - left.right > small / 2.0
    {
        return None;
    }
    let script = after.node.text().trim_end();
    let is_a_script = match right.height() - left.height() {
        ..-1.0 => true,
        1.0.. => false,
        _ => after.context.depth > before.context.depth,
    };
    let is_numeric = script.trim_start_matches(['-', '−']).starts_with(char::is_numeric);
    if is_a_script
        && (is_numeric || script.chars().count() == 1)
        && !after.node.parent()?.style().is_editable
    {
        return Some(Gap::Sign(if to < from { '^' } else { '_' }));
    }
    let is_short = before.node.text().chars().count() == 1 && left.height() < right.height();
    (is_numeric || (is_short && !before.node.text().ends_with(char::is_numeric)))
        .then_some(Gap::Seam(Seam::Space))
}
