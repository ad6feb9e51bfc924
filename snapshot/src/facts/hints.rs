//! Finds a word for an icon that has no name.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::dom::geometry::{Aspect, Geometry};
use crate::dom::table::DomNode;
use crate::dom::text::words;

/// Classes that say how a thing looks, or who made it, and not what it is.
const NOISE: &str = "fa fas far fal fab fad fa-solid fa-regular fa-light fa-brands fa-fw fa-lg fa-sm \
    fa-xs icon icons btn button svg img glyphicon bi mdi block absolute relative fixed group";
/// So are those that start with one of these and a dash.
const MAKERS: &str = "material css sc jsx jss svelte emotion ng makeStyles";
/// And those whose first word is one of these, or a margin or padding.
const UTILITIES: &str = "w h z m p size min max gap top left right bottom inset text bg border rounded \
    shadow font flex grid items justify self shrink grow cursor opacity overflow transition duration \
    fill stroke ring outline d inline leading tracking select whitespace pointer space col row";
const ICON_SETS: &str = "fa bi mdi icon glyphicon lucide codicon anticon";
/// Frameworks count their ids up, so these before a number are no name that anybody chose.
const ID_MAKERS: &str = "ember ext gwt mui radix headlessui react rc mat cdk yui uid id";
/// These come and go, and so tell nothing apart for long.
const STATES: [&str; 7] = ["active", "selected", "disabled", "open", "focus", "hover", "current"];
const MAX_ICONS: usize = 3;
const MAX_ICON_NODES: usize = 30;
const VOWELS: &str = "aeiouy";

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn is_noise(class: &str) -> bool {
    let (first, rest) = class.split_once('-').unwrap_or((class, ""));
    let utility = class.strip_prefix('-').unwrap_or(class).split('-').next().unwrap_or_default();
    let is_spacing =
        matches!(utility.as_bytes(), [b'm' | b'p', side] if b"xytblrse".contains(side));
    let is_scale = first == "fa" && matches!(rest.as_bytes(), [b'0'..=b'9', b'x']);
    is_spacing
        || is_scale
        || class.contains([':', '[', '('])
        || is_in(NOISE, class)
        || is_in(UTILITIES, utility)
        || (first != class && is_in(MAKERS, first))
}

fn is_icon_class(class: &str) -> bool {
    class.ends_with("-icon") || class.split_once('-').is_some_and(|(set, _)| is_in(ICON_SETS, set))
}

fn is_generated_id(id: &str) -> bool {
    let id = id.to_ascii_lowercase();
    let counts = |rest: &str| rest.starts_with(|it: char| it.is_ascii_digit() || "-_".contains(it));
    id.contains([':', '«'])
        || id.starts_with("_r_")
        || ID_MAKERS.split(' ').any(|maker| id.strip_prefix(maker).is_some_and(counts))
}

fn is_sayable(piece: &str) -> bool {
    let letters = piece.to_ascii_lowercase().into_bytes();
    let is_vowel = |letter: &u8| VOWELS.as_bytes().contains(letter);
    let is_odd = letters.windows(5).any(|run| !run.iter().any(is_vowel))
        || letters.windows(2).any(|run| run[0] == b'q' && run[1] != b'u')
        || letters.windows(3).any(|run| run[0] == b'j' && !is_vowel(&run[1]) && run[1] != b's');
    letters.len() < 4 || (letters.iter().any(is_vowel) && !is_odd)
}

/// Whether a run of ASCII letters and digits could have been written by a person, and not by a hash.
fn is_word(part: &str) -> bool {
    let bytes = part.as_bytes();
    let is_short = (bytes.len() <= 2 && bytes[0].is_ascii_lowercase())
        || (bytes.len() <= 4 && bytes.iter().all(u8::is_ascii_digit))
        || (bytes.len() <= 5 && bytes.iter().all(u8::is_ascii_uppercase));
    let letters = part.trim_end_matches(|character: char| character.is_ascii_digit());
    let pieces = letters.as_bytes().chunk_by(|_, next| !next.is_ascii_uppercase());
    let pieces = Vec::from_iter(pieces.filter_map(|piece| str::from_utf8(piece).ok()));
    let is_camel_case = !pieces.is_empty()
        && part.len() - letters.len() <= 2
        && pieces.iter().all(|it| it.len() > 1 && it.bytes().all(|b| b.is_ascii_alphabetic()));
    let has_vowel =
        |piece: &str| piece.contains(|it: char| VOWELS.contains(it.to_ascii_lowercase()));
    let short = pieces.iter().filter(|piece| piece.len() < 3 || !has_vowel(piece)).count();
    is_short
        || (is_camel_case
            && pieces.iter().all(|piece| is_sayable(piece))
            && (pieces.len() == 1 || short * 2 < pieces.len()))
}

/// A name without a UUID, or the two underscores and five characters that CSS modules end it with.
fn without_suffix(name: &str) -> String {
    let is_uuid = |run: &[u8]| {
        run[..8].iter().all(u8::is_ascii_hexdigit)
            && run[8] == b'-'
            && run.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f' | b'-'))
    };
    if let Some(at) = name.as_bytes().windows(36).position(is_uuid) {
        return [&name[..at], &name[at + 36..]].concat();
    }
    let is_hash = |hash: &str| {
        hash.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
            && hash.bytes().any(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
    };
    match name.split_at_checked(name.len().saturating_sub(7)) {
        Some((start, end)) if end.len() == 7 && end.strip_prefix("__").is_some_and(is_hash) => {
            start
        }
        _ => name,
    }
    .to_owned()
}

/// The words of a class, id or file name, without what a bundler added.
fn without_hashes(name: &str) -> String {
    let name = without_suffix(name);
    let kept = Vec::from_iter(words(&name).filter(|part| !part.is_ascii() || is_word(part)));
    let letters = |word: &&str| word.chars().filter(|it| !it.is_ascii_digit()).count();
    let longest = kept.iter().map(letters).max().unwrap_or(0);
    let says_something = longest >= 3 || (longest > 0 && kept.len() == words(&name).count());
    if says_something { kept.join("-") } else { String::new() }
}

/// Takes an address, bare or in `url("")`.
fn file_name(address: &str) -> &str {
    let address = if address.contains("data:") { "" } else { address };
    let path = address.trim_end_matches("\")").split('?').next().unwrap_or_default();
    let file = path.rsplit(['/', '#', '"']).next().unwrap_or_default();
    let is_extension =
        |end: &str| !end.is_empty() && end.bytes().all(|it| it.is_ascii_alphanumeric());
    file.rsplit_once('.')
        .filter(|(stem, end)| !stem.is_empty() && is_extension(end))
        .map_or(file, |it| it.0)
}

/// Says whether an attribute's value, or one class, is this element's own.
type IsOwn<'a> = &'a dyn Fn(&str, &str) -> bool;

fn class_clue(node: DomNode<'_>, is_own: IsOwn<'_>) -> String {
    let classes = node.attribute("class").unwrap_or_default().split_whitespace();
    let classes =
        classes.filter(|class| !is_noise(class) && is_own("class", class)).map(without_hashes);
    let classes = Vec::from_iter(classes.filter(|class| !class.is_empty()));
    match (classes.iter().find(|class| is_icon_class(class)), &classes[..]) {
        (Some(icon), _) | (_, [icon]) => icon.clone(),
        // A modifier repeats the class that it modifies.
        (_, [first, second, ..]) if second.starts_with(first) => second.clone(),
        (_, [first, second, ..]) => format!("{first} {second}"),
        _ => String::new(),
    }
}

fn first_clue_of(node: DomNode<'_>, is_own: IsOwn<'_>, geometry: &Geometry<'_>) -> Option<String> {
    let says_something = |clue: &String| !clue.trim().is_empty();
    let mut given = ["title", "aria-label"].into_iter().filter_map(|name| node.attribute(name));
    if let Some(given) = given.find(|text| !text.trim().is_empty()) {
        return Some(given.to_owned());
    }
    let own = |name: &str| node.attribute(name).filter(|value| is_own(name, value));
    let mut parts = own("part").unwrap_or_default().split(' ');
    let has_icon_class = |it: DomNode<'_>| {
        it.attribute("class").is_some_and(|all| {
            all.split(' ')
                .any(|class| is_icon_class(class) && !is_noise(class) && is_own("class", class))
        })
    };
    let defers = !has_icon_class(node) && icons_in(node).any(has_icon_class);
    let class = if defers { String::new() } else { class_clue(node, is_own) };
    // Where most classes are for styling, so are the others.
    let classes = node.attribute("class").unwrap_or_default().split_whitespace();
    let is_styled = node.tag() == "svg" || classes.filter(|class| is_noise(class)).count() > 2;
    let names = [
        own("data-icon"),
        parts.find(|part| !matches!(*part, "base" | "content" | "root")),
        node.attribute("id").filter(|id| !is_generated_id(id)),
        own("data-testid").filter(|_| is_styled),
        Some(&*class),
        own("data-testid"),
    ];
    names.into_iter().flatten().map(without_hashes).find(says_something).or_else(|| {
        let [source, background, content] = geometry.words(node, Aspect::Pictures);
        let picture = [background, content].into_iter().find(|value| value.starts_with("url("));
        let files = [source, picture.unwrap_or_default()];
        files.into_iter().map(|address| without_hashes(file_name(address))).find(says_something)
    })
}

fn icons_in(node: DomNode<'_>) -> impl Iterator<Item = DomNode<'_>> {
    let is_icon = |it: &DomNode<'_>| matches!(it.tag(), "img" | "use" | "svg") || it.has("class");
    node.descendants().filter(is_icon).take(MAX_ICONS)
}

/// The wordless elements like it that stand beside it, each perhaps in a wrapper.
fn peers_of(node: DomNode<'_>) -> Vec<DomNode<'_>> {
    let is_alone =
        |it: &DomNode<'_>| it.previous_element().is_none() && it.next_element().is_none();
    let outer = node.lineage().take(3).find(|it| !is_alone(it)).unwrap_or(node);
    let beside = [outer.previous_element(), outer.next_element()].into_iter().flatten();
    let beside = beside.filter(|it| it.descendants().len() < MAX_ICON_NODES && !it.holds_words());
    beside.filter_map(|it| it.subtree().find(|it| it.tag() == node.tag())).collect()
}

/// What tells an element from its neighbours, or else any clue. Empty where there is none.
pub(super) fn hint_of(node: DomNode<'_>, geometry: &Geometry<'_>) -> String {
    let peers = peers_of(node);
    let is_own = |name: &str, value: &str| {
        let has_it = |it: DomNode<'_>| {
            it.attribute(name)
                .is_some_and(|all| all == value || all.split(' ').any(|one| one == value))
        };
        let is_a_state = name == "class" && STATES.contains(&value);
        !is_a_state && !peers.iter().any(|peer| peer.subtree().any(has_it))
    };
    let first = |is_own: IsOwn<'_>| {
        std::iter::once(node)
            .chain(icons_in(node))
            .find_map(|it| first_clue_of(it, is_own, geometry))
    };
    let mut wrappers = node.ancestors().take(2).take_while(|it| it.child_elements().count() == 1);
    let of_wrapper = || wrappers.find_map(|it| first_clue_of(it, &is_own, geometry));
    first(&is_own)
        .or_else(|| (!peers.is_empty()).then(of_wrapper)?)
        .or_else(|| first(&|_, _| true))
        .unwrap_or_default()
}

/// A word for the picture that is all a cell shows, such as a tick.
pub(super) fn picture_in(cell: DomNode<'_>, geometry: &Geometry<'_>) -> Option<String> {
    let speaks = |it: DomNode<'_>| {
        it.is_native_control()
            || it.has("alt")
            || it.has("aria-label")
            || !matches!(it.role(), "" | "img" | "presentation")
    };
    if cell.descendants().len() > MAX_ICON_NODES
        || cell.holds_words()
        || cell.descendants().any(speaks)
    {
        return None;
    }
    if cell.holds_text() {
        let hidden = cell.descendants().find(|it| it.is_aria_hidden())?;
        return hidden.visible_text(MAX_ICON_NODES).chars().next().map(|sign| match sign {
            '✓' | '✔' | '☑' | '✅' => "tick".to_owned(),
            '✗' | '✘' | '✕' | '✖' | '×' | '❌' => "cross".to_owned(),
            _ => format!("sign-{:x}", u32::from(sign)),
        });
    }
    let is_a_leaf = |it: &DomNode<'_>| {
        it.tag() == "svg" || (!it.element().is_svg && it.child_elements().next().is_none())
    };
    let picture = icons_in(cell).find(|it| is_a_leaf(it) && it.style().is_visible)?;
    let mut parts = std::iter::once(picture).chain(icons_in(picture));
    parts.find_map(|it| first_clue_of(it, &|_, _| true, geometry)).or_else(|| {
        // With no word for it, like shapes can still be told from the others.
        let shape = geometry.words::<4>(picture, Aspect::Pictures)[3];
        (!shape.is_empty()).then(|| format!("shape-{}", FxBuildHasher.hash_one(shape) % 1000))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_loses_what_a_bundler_added() {
        for (name, words) in [
            ("Toolbar_trash__x9Kq2", "Toolbar-trash"),
            ("icon-close", "icon-close"),
            ("close-3f2a9c1e-7b4d-4e8f-9a1b-2c3d4e5f6a7b", "close"),
            ("kXjZqw", ""),
            ("12345", ""),
            ("削除", "削除"),
        ] {
            assert_eq!(without_hashes(name), words, "{name}");
        }
    }

    #[test]
    fn a_picture_is_known_by_its_file() {
        let addresses = [
            "/img/pen.svg?v=2",
            "url(\"https://example.com/a/pen.png\")",
            "sprite.svg#pen",
            "data:image/png;base64,pen",
        ];
        assert_eq!(addresses.map(file_name), ["pen", "pen", "pen", ""]);
    }
}
