//! The accessible name and description.

use super::{given, is_editing_host, is_focusable, role_of, value_of};
use crate::Role;
use crate::ax::Kind;
use crate::dom::geometry::{Aspect, Geometry};
use crate::dom::state::Link;
use crate::dom::table::DomNode;
use crate::dom::text::{collapse_space, start_of, transformed};
use crate::facts::labels::Labels;

const MAX_NAME_CHARS: usize = 1000;
/// Chrome visits about this many elements for a name. It also bounds the recursion.
const MAX_VISITED: usize = 100;

#[derive(Clone, Copy)]
pub(in crate::facts) struct Namer<'a> {
    pub(in crate::facts) labels: &'a Labels<'a>,
    pub(in crate::facts) geometry: &'a Geometry<'a>,
}

/// The computation of one name.
struct Naming<'a> {
    namer: Namer<'a>,
    /// The first is the element that is being named.
    visited: Vec<DomNode<'a>>,
    in_reference: bool,
}

impl<'a> Namer<'a> {
    fn begin(self, node: DomNode<'a>) -> Naming<'a> {
        Naming { namer: self, visited: vec![node], in_reference: false }
    }

    pub(in crate::facts) fn name(self, node: DomNode<'a>, role: &str) -> String {
        let name = self.begin(node).name(node, role, true);
        collapse_space(start_of(&name, MAX_NAME_CHARS))
    }

    pub(in crate::facts) fn description(self, node: DomNode<'a>, name: &str) -> String {
        let described = self.begin(node).referenced(node, "aria-describedby");
        let title = given(node, "title").filter(|title| collapse_space(title) != name);
        let own = given(node, "aria-description").or(title).map(str::to_owned);
        collapse_space(start_of(&described.or(own).unwrap_or_default(), MAX_NAME_CHARS))
    }
}

fn unless_blank(text: String) -> Option<String> {
    (!text.trim_ascii().is_empty()).then_some(text)
}

fn shown_role(role: &str) -> Role {
    Kind::of(role).unwrap_or_default().role()
}

fn is_named_by_content(node: DomNode<'_>, role: &str) -> bool {
    use Role::*;
    match shown_role(role) {
        Button | Checkbox | Heading | Link | Menuitem | Menuitemcheckbox | Menuitemradio
        | Option | Radio | Switch | Tab | Term | Tooltip | Treeitem => true,
        Row => node.ancestors().any(|it| matches!(it.role(), "grid" | "treegrid")),
        role if role.is_cell() => true,
        Generic => false,
        role => lends_its_content(role) && is_focusable(node) && !is_editing_host(node),
    }
}

/// A container of many things adds nothing to the name of what it is in.
fn lends_its_content(role: Role) -> bool {
    use Role::*;
    !matches!(
        role,
        Alert
            | Alertdialog
            | Application
            | Article
            | Banner
            | Blockquote
            | Combobox
            | Complementary
            | Contentinfo
            | Dialog
            | Document
            | Feed
            | Figure
            | Form
            | Grid
            | Group
            | Iframe
            | Img
            | Listbox
            | Log
            | Main
            | Marquee
            | Menu
            | Menubar
            | Meter
            | Navigation
            | Note
            | Progressbar
            | Radiogroup
            | Scrollbar
            | Search
            | Searchbox
            | Separator
            | Slider
            | Spinbutton
            | Status
            | Table
            | Tablist
            | Tabpanel
            | Textbox
            | Timer
            | Toolbar
            | Tree
            | Treegrid
    )
}

/// The strings of a `content` value, or of its alternative text where it has one.
fn strings_in(content: &str) -> String {
    let (mut text, mut in_string, mut depth) = (String::new(), false, 0);
    let mut characters = content.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' => in_string = !in_string,
            '(' if !in_string => depth += 1,
            ')' if !in_string => depth -= 1,
            '/' if !in_string && depth == 0 => text.clear(),
            // Only a quote, a backslash and a control character are escaped.
            '\\' => match characters.next() {
                Some(literal @ ('"' | '\\')) => text.extend((depth == 0).then_some(literal)),
                _ => text.extend(characters.find(|it| *it == ' ')),
            },
            _ if in_string && depth == 0 => text.push(character),
            _ => {}
        }
    }
    text
}

impl<'a> Naming<'a> {
    /// `is_top` is false for an element that only adds to another's name.
    fn name(&mut self, node: DomNode<'a>, role: &str, is_top: bool) -> String {
        let attribute = |name: &str| given(node, name).map(str::to_owned);
        let takes_content = if is_top {
            is_named_by_content(node, role)
        } else {
            self.in_reference || lends_its_content(shown_role(role))
        };
        let takes_title = !matches!(
            shown_role(role),
            Role::Generic
                | Role::Paragraph
                | Role::Caption
                | Role::Deletion
                | Role::Definition
                | Role::Term
        ) || is_focusable(node)
            || self.in_reference;
        let takes_hint = matches!(
            shown_role(role),
            Role::Textbox | Role::Searchbox | Role::Combobox | Role::Spinbutton
        );
        (!is_top && Some(&node) != self.visited.first())
            .then(|| self.embedded_value(node, role))
            .flatten()
            .or_else(|| self.referenced(node, "aria-labelledby"))
            .or_else(|| attribute("aria-label"))
            .or_else(|| self.native(node, role))
            .or_else(|| {
                takes_content.then(|| self.content(node)).and_then(|it| {
                    if is_top || node.has("title") { unless_blank(it) } else { Some(it) }
                })
            })
            .or_else(|| attribute("title").filter(|_| takes_title))
            .or_else(|| {
                attribute("placeholder").or(attribute("aria-placeholder")).filter(|_| takes_hint)
            })
            .unwrap_or_default()
    }

    /// A field inside a label stands for its value.
    fn embedded_value(&mut self, node: DomNode<'a>, role: &str) -> Option<String> {
        use Role::*;
        let value = match shown_role(role) {
            Slider | Spinbutton | Scrollbar | Progressbar | Meter => {
                given(node, "aria-valuetext").map_or_else(|| value_of(node, role), str::to_owned)
            }
            Textbox | Searchbox | Combobox => match node.field() {
                Some(field) if field.password.is_some() => return Some(" ".to_owned()),
                Some(field) => field.value.clone(),
                None => node.visible_text(MAX_NAME_CHARS),
            },
            Listbox => {
                let chosen = node.descendants().filter(|it| {
                    super::is_true(*it, "aria-selected")
                        || node.field().is_some_and(|field| field.chosen.contains(&it.key()))
                });
                Vec::from_iter(chosen.map(|it| it.whole_text(MAX_NAME_CHARS))).join(" ")
            }
            _ => return None,
        };
        unless_blank(value)
    }

    fn referenced(&mut self, node: DomNode<'a>, attribute: &'a str) -> Option<String> {
        if self.in_reference || !node.has(attribute) {
            return None;
        }
        self.in_reference = true;
        let texts = node.links(attribute).map(|link| match link {
            Link::Hidden(text) => text.clone(),
            Link::Row(key) => node.table().get(*key).map_or_else(String::new, |label| {
                let known = self.visited.len();
                let shown = unless_blank(self.name(label, role_of(label), false));
                self.visited.truncate(known);
                let is_hidden = !label.style().is_visible;
                shown.or(is_hidden.then(|| label.whole_text(MAX_NAME_CHARS))).unwrap_or_default()
            }),
        });
        let text = Vec::from_iter(texts).join(" ");
        self.in_reference = false;
        unless_blank(text)
    }

    /// What HTML and SVG themselves name an element by.
    fn native(&mut self, node: DomNode<'a>, role: &str) -> Option<String> {
        let labels = self.namer.labels.for_control(node).iter();
        let labels = Vec::from_iter(labels.map(|label| self.part(*label)));
        if let Some(text) = unless_blank(labels.join(" ")) {
            return Some(text);
        }
        let attribute = |name: &str| given(node, name).map(str::to_owned);
        let child = |tag: &str| node.child_elements().find(|it| it.tag() == tag);
        let face = |usual: &str| {
            let value = node.field().and_then(|field| unless_blank(field.value.clone()));
            value.or_else(|| unless_blank(usual.to_owned()))
        };
        match (node.tag(), node.input_type()) {
            (_, "button") => face(""),
            (_, "reset") => face("Reset"),
            (_, "submit") => face("Submit"),
            (_, "image") => attribute("alt").or(face("")).or(attribute("title")).or(face("Submit")),
            (_, "file") if node.has("multiple") => Some("Choose Files".to_owned()),
            (_, "file") => Some("Choose File".to_owned()),
            ("img" | "area", _) if role == "none" => Some(String::new()),
            ("img" | "area", _) => attribute("alt"),
            ("optgroup", _) => attribute("label"),
            ("option", _) => attribute("label").or(unless_blank(node.whole_text(MAX_NAME_CHARS))),
            ("fieldset", _) => unless_blank(self.part(child("legend")?)),
            ("table", _) => unless_blank(self.part(child("caption")?)),
            _ if node.element().is_svg => unless_blank(child("title")?.whole_text(MAX_NAME_CHARS)),
            _ => None,
        }
    }

    /// What an element adds to the name of another. It does so once at most.
    fn part(&mut self, node: DomNode<'a>) -> String {
        let is_read = node.style().is_drawn && !node.is_aria_hidden() && !node.has("inert");
        if !is_read || self.visited.len() > MAX_VISITED || self.visited.contains(&node) {
            return String::new();
        }
        self.visited.push(node);
        if node.style().is_visible {
            self.name(node, role_of(node), false)
        } else {
            self.content(node)
        }
    }

    fn content(&mut self, node: DomNode<'a>) -> String {
        if node.field().is_some() {
            return String::new();
        }
        let is_visible = node.style().is_visible;
        let [before, after] = self.namer.geometry.words(node, Aspect::Generated);
        let [_, transform] = self.namer.geometry.words(node, Aspect::Font);
        let mut text = strings_in(if is_visible { before } else { "" });
        for child in node.children() {
            let part = match child.is_element() {
                _ if text.len() > MAX_NAME_CHARS * 4 => break,
                true => self.part(child),
                false if is_visible => {
                    transformed(start_of(child.text(), MAX_NAME_CHARS), transform).into()
                }
                false => continue,
            };
            let style = child.style();
            let breaks = style.is_block() || matches!(child.tag(), "br" | "wbr");
            let is_object = !style.is_inline()
                || matches!(child.tag(), "img" | "svg")
                || given(child, "aria-label").or(child.attribute("aria-labelledby")).is_some();
            let is_apart = style.is_drawn && (breaks || (is_object && !part.is_empty()));
            let gap = if is_apart { " " } else { "" };
            text.extend([gap, &part, gap]);
        }
        text + &strings_in(if is_visible { after } else { "" })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn generated_content_gives_its_strings() {
        for (content, text) in [
            ("none", ""),
            (r#""a" counter(x, "no") "b""#, "ab"),
            (r#"url("a/b.png") / "Logo""#, "Logo"),
            (r#""★" / """#, ""),
            (r#""say \"1/2\"\a now""#, r#"say "1/2" now"#),
        ] {
            assert_eq!(super::strings_in(content), text, "{content}");
        }
    }
}
