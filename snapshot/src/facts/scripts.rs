//! Writes raised, lowered and stacked text on one line: `10^3`, `H_2O`, `2 3/4`.

use crate::dom::table::DomNode;
use crate::dom::text::has_words;

const MAX_SCRIPT_BYTES: usize = 200;
/// How many nodes away a neighbouring text is looked for.
const MAX_DISTANCE: usize = 40;
/// These are raised by custom, and mean the same on the line.
const ENDINGS: [&str; 9] = ["st", "nd", "rd", "th", "er", "re", "ème", "TM", "SM"];

/// Every character that is ever added.
pub(crate) const MARKS: &str = "^_/()√,";

/// What to write before an element's text, and after it.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Marks {
    pub(crate) before: String,
    pub(crate) after: String,
}

/// The characters that are drawn right before and after an element. A space stands for none.
fn neighbours(node: DomNode<'_>, block: Option<DomNode<'_>>) -> [char; 2] {
    let end = node.position() + node.descendants().len() + 1;
    let nearest = |positions: &mut dyn Iterator<Item = usize>| {
        let nodes = positions.take(MAX_DISTANCE).map_while(|at| node.table().at(at));
        let is_on_the_line =
            |it: &DomNode<'_>| it.tag() != "br" && block.is_none_or(|block| block.contains(*it));
        let is_drawn = |it: &DomNode<'_>| !it.is_element() && !it.text().is_empty();
        nodes.take_while(is_on_the_line).find(is_drawn).map_or("", DomNode::text)
    };
    let [before, after] = [nearest(&mut (0..node.position()).rev()), nearest(&mut (end..))];
    [before.chars().next_back(), after.chars().next()].map(|it| it.unwrap_or(' '))
}

fn is_same_kind(a: char, b: char) -> bool {
    (a.is_numeric() && b.is_numeric()) || (a.is_alphabetic() && b.is_alphabetic())
}

/// `next` is the character that follows. Brackets show where a text ends, unless that is plain.
fn around(sign: &str, text: &str, next: char) -> Marks {
    let body = text.strip_prefix(['-', '−', '+']).filter(|it| !it.is_empty()).unwrap_or(text);
    let is_one_piece =
        body.chars().count() == 1 || body.chars().all(|it| it.is_alphanumeric() || it == '.');
    let is_bracketed =
        text.starts_with(['(', '[']) && text.find([')', ']']) == Some(text.len() - 1);
    let runs_on = text.chars().next_back().is_some_and(|last| is_same_kind(last, next));
    let [open, close] =
        if is_bracketed || (is_one_piece && !runs_on) { ["", ""] } else { ["(", ")"] };
    Marks { before: [sign, open].concat(), after: close.to_owned() }
}

fn spaced([before, after]: [char; 2]) -> Marks {
    let space = |beside: char| if beside.is_alphanumeric() { " " } else { "" }.to_owned();
    Marks { before: space(before), after: space(after) }
}

fn of_script(node: DomNode<'_>, sign: &str, block: Option<DomNode<'_>>) -> Option<Marks> {
    let text = node.visible_text(MAX_SCRIPT_BYTES);
    let [before, after] = neighbours(node, block);
    let is_link = node
        .descendants()
        .chain(node.parent().filter(|it| it.children().count() == 1))
        .any(|it| it.tag() == "a");
    match (before, after) {
        _ if text.starts_with('[') || ENDINGS.contains(&&*text) => None,
        _ if !has_words(&text) && !matches!(&*text, "+" | "-" | "−") => None,
        ('/' | '⁄', _) | (_, '/' | '⁄') if !before.is_alphabetic() && is_a_fraction(node) => {
            Some(spaced([before, after]))
        }
        // The number of a footnote, whose link keeps its name.
        _ if is_link || before.is_whitespace() => Some(spaced([before, after])),
        _ => Some(around(sign, &text, after)),
    }
}

/// Whether it is a half of `<sup>3</sup>/<sub>4</sub>`.
fn is_a_fraction(node: DomNode<'_>) -> bool {
    match node.tag() {
        "sup" => node.next_element().is_some_and(|it| it.tag() == "sub"),
        _ => node.previous_element().is_some_and(|it| it.tag() == "sup"),
    }
}

/// MathML's parts may be empty of signs, and still be several: `<mfrac>` in `<msup>`.
fn of_formula(node: DomNode<'_>, parent: DomNode<'_>) -> Option<Marks> {
    let index = || parent.child_elements().take_while(|it| *it != node).count();
    let sign = match parent.tag() {
        "mfrac" => ["", "/"].get(index())?,
        "msup" | "mover" => ["", "^"].get(index())?,
        "msub" | "munder" => ["", "_"].get(index())?,
        "msubsup" | "munderover" => ["", "_", "^"].get(index())?,
        "mmultiscripts" if index() > 0 => &["^", "_"][index() % 2],
        "mroot" => {
            return Some(Marks {
                before: ["", " "][index().min(1)].to_owned(),
                after: [",", ""][index().min(1)].to_owned(),
            });
        }
        _ => return None,
    };
    let text = String::from_iter(node.whole_text(MAX_SCRIPT_BYTES).split_whitespace());
    let is_compound = node.subtree().filter(|it| it.is_text()).nth(1).is_some();
    let is_last = node.next_element().is_none();
    let next = if is_last {
        neighbours(parent, parent.ancestors().find(|it| it.tag() == "math"))[1]
    } else {
        ' '
    };
    match *sign {
        "" if parent.tag() != "mfrac" && !node.subtree().any(|it| it.tag() == "mfrac") => None,
        _ if is_compound => Some(Marks { before: format!("{sign}("), after: ")".to_owned() }),
        _ => Some(around(sign, &text, next)),
    }
}

/// The marks of an element, the outermost first. `block` is the box that it flows in.
pub(super) fn marks_of(node: DomNode<'_>, block: Option<DomNode<'_>>) -> [Option<Marks>; 2] {
    let formula = || node.ancestors().find(|it| it.tag() == "math");
    let own = match node.tag() {
        "sup" => of_script(node, "^", block),
        "sub" => of_script(node, "_", block),
        "msqrt" | "mroot" => Some(Marks { before: "√(".to_owned(), after: ")".to_owned() }),
        "mfrac" => Some(spaced(neighbours(
            node,
            formula().and_then(|it| it.ancestors().find(|it| it.style().is_block())),
        ))),
        _ => None,
    };
    let parent = node.parent().filter(|it| it.tag().starts_with('m'));
    [parent.and_then(|parent| of_formula(node, parent)), own]
}
