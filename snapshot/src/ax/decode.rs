//! Decodes a reply's nodes one at a time into an arena, borrowing from the bytes as it goes.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, de};

use super::{Arena, AxNode, Id, Kind};
use crate::State;
use crate::model::state::States;

/// A result or event with a list of nodes.
#[derive(Deserialize)]
pub(crate) struct Nodes {
    pub(crate) nodes: Arena,
}

impl<'de> Deserialize<'de> for Arena {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        fold(source)
    }
}

/// A node that is made from the DOM, in Chrome's words, where Chrome has none.
#[derive(Debug, Default)]
pub(crate) struct StandIn {
    pub(crate) node: Id,
    /// The backend id to act on. For white space, which has none, that is its parent's.
    pub(crate) dom: Id,
    /// The index of the stand-in that holds it.
    pub(crate) parent: usize,
    pub(crate) role: String,
    pub(crate) name: String,
    pub(crate) value: String,
    pub(crate) description: String,
    pub(crate) url: String,
    pub(crate) properties: BTreeMap<&'static str, String>,
}

impl StandIn {
    /// Whether it only holds others.
    pub(crate) fn is_wrapper(&self) -> bool {
        self.role == "generic" && self.name.is_empty()
    }
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct WireNode<'a> {
    #[serde(borrow)]
    node_id: Scalar<'a>,
    ignored: bool,
    #[serde(deserialize_with = "or_default")]
    role: Wrapped<'a>,
    #[serde(deserialize_with = "or_default")]
    name: Wrapped<'a>,
    #[serde(deserialize_with = "or_default")]
    value: Wrapped<'a>,
    #[serde(deserialize_with = "or_default")]
    description: Wrapped<'a>,
    #[serde(deserialize_with = "fold")]
    properties: Properties<'a>,
    #[serde(deserialize_with = "fold")]
    child_ids: ChildIds,
    #[serde(rename = "backendDOMNodeId", deserialize_with = "or_default")]
    dom: Id,
    frame_id: Scalar<'a>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Wrapped<'a> {
    #[serde(borrow)]
    value: Scalar<'a>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Property<'a> {
    #[serde(borrow)]
    name: Scalar<'a>,
    value: Wrapped<'a>,
}

/// A string, number or boolean, as text. Anything else is empty.
#[derive(Default)]
struct Scalar<'a>(Cow<'a, str>);

#[derive(Default)]
struct Properties<'a> {
    states: States,
    level: u8,
    url: Scalar<'a>,
    value_text: Scalar<'a>,
    range: [f32; 2],
}

#[derive(Default)]
struct ChildIds(Vec<Id>);

/// Takes in a list's items as they are read, so that the list itself is never built.
trait Fold<'de>: Default {
    type Item: Deserialize<'de>;
    fn add(&mut self, item: Self::Item);
}

impl<'de> Fold<'de> for ChildIds {
    type Item = Scalar<'de>;

    fn add(&mut self, id: Scalar<'de>) {
        self.0.extend(id.0.parse::<Id>());
    }
}

impl<'de: 'a, 'a> Fold<'de> for Properties<'a> {
    type Item = Property<'a>;

    fn add(&mut self, Property { name, value: Wrapped { value } }: Property<'a>) {
        let state = match (&*name.0, &*value.0) {
            ("level", level) => return self.level = level.parse().unwrap_or(u8::MAX),
            ("url", _) => return self.url = value,
            ("valuetext", _) => return self.value_text = value,
            ("valuemin", min) => return self.range[0] = min.parse().unwrap_or_default(),
            ("valuemax", max) => return self.range[1] = max.parse().unwrap_or_default(),
            ("focusable", "true") => return self.states.add(States::FOCUSABLE),
            ("editable", "richtext") => return self.states.add(States::RICH_TEXT),
            ("editable", _) => return self.states.add(States::PLAIN_TEXT),
            ("checked", "true") => State::Checked,
            ("checked" | "pressed", "mixed") => State::Mixed,
            ("pressed", "true") => State::Pressed,
            ("disabled", "true") => State::Disabled,
            ("expanded", "true") => State::Expanded,
            ("expanded", "false") => State::Collapsed,
            ("selected", "true") => State::Selected,
            ("focused", "true") => State::Active,
            ("readonly", "true") => State::Readonly,
            ("required", "true") => State::Required,
            ("invalid", cause) if cause != "false" => State::Invalid,
            _ => return,
        };
        self.states.add(state);
    }
}

impl<'de> Fold<'de> for Arena {
    type Item = WireNode<'de>;

    fn add(&mut self, wire: WireNode<'de>) {
        self.nodes_sent += 1;
        if self.nodes.is_empty() {
            self.frame = wire.frame_id.0.to_string();
        }
        let (Some(kind), Ok(id)) = (Kind::of(&wire.role.value.0), wire.node_id.0.parse()) else {
            return;
        };
        // Chrome wavers over whether a draggable or a popover is a group, and nameless it says nothing.
        let is_bare_group = wire.role.value.0 == "group" && wire.name.value.0.is_empty();
        let kind = match kind {
            _ if wire.ignored => Kind::Ignored,
            _ if is_bare_group => Kind::Block,
            kind => kind,
        };
        let Properties { states, level, url, value_text, range } = wire.properties;
        let is_leaf = matches!(kind, Kind::Text | Kind::LineBreak | Kind::ListMarker);
        let has_address = matches!(kind, Kind::Root | Kind::Aria(crate::Role::Link));
        let node = AxNode {
            id,
            dom: wire.dom,
            kind,
            states,
            level,
            name: self.add_text(&wire.name.value.0),
            value: self.add_text(if value_text.0.is_empty() {
                &wire.value.value.0
            } else {
                &value_text.0
            }),
            description: self.add_text(&wire.description.value.0),
            range,
            url: self.add_text(if has_address { &url.0 } else { "" }),
            children: self.add_children(if is_leaf { &[] } else { &wire.child_ids.0 }),
        };
        self.nodes.push(node);
    }
}

impl Arena {
    /// Adds the stand-ins of one region, which are listed parents first.
    pub(crate) fn add_stand_ins(&mut self, region: &[StandIn]) {
        fn wrapped(text: &str) -> Wrapped<'_> {
            Wrapped { value: Scalar(text.into()) }
        }
        let mut children = vec![Vec::new(); region.len()];
        for stand_in in region.iter().skip(1) {
            children.get_mut(stand_in.parent).into_iter().for_each(|all| all.push(stand_in.node));
        }
        for (stand_in, children) in region.iter().zip(children) {
            let mut properties =
                Properties { url: wrapped(&stand_in.url).value, ..Properties::default() };
            for (name, value) in &stand_in.properties {
                properties.add(Property { name: wrapped(name).value, value: wrapped(value) });
            }
            // The seams say where its lines break.
            self.add(WireNode {
                node_id: Scalar(stand_in.node.to_string().into()),
                role: wrapped(if stand_in.is_wrapper() { "emphasis" } else { &stand_in.role }),
                name: wrapped(&stand_in.name),
                value: wrapped(&stand_in.value),
                description: wrapped(&stand_in.description),
                properties,
                child_ids: ChildIds(children),
                dom: stand_in.dom,
                ..WireNode::default()
            });
        }
    }
}

/// A client's own types may write `null` for what Chrome left out.
fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    source: D,
) -> Result<T, D::Error> {
    Option::deserialize(source).map(Option::unwrap_or_default)
}

fn fold<'de, D: Deserializer<'de>, F: Fold<'de>>(source: D) -> Result<F, D::Error> {
    struct Folder<F>(PhantomData<F>);

    impl<'de, F: Fold<'de>> Visitor<'de> for Folder<F> {
        type Value = F;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a list")
        }

        fn visit_unit<E: de::Error>(self) -> Result<F, E> {
            Ok(F::default())
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<F, A::Error> {
            let mut folded = F::default();
            while let Some(item) = items.next_element()? {
                folded.add(item);
            }
            Ok(folded)
        }
    }

    source.deserialize_any(Folder(PhantomData))
}

impl<'de: 'a, 'a> Deserialize<'de> for Scalar<'a> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(ScalarVisitor).map(Scalar)
    }
}

struct ScalarVisitor;

impl<'de> Visitor<'de> for ScalarVisitor {
    type Value = Cow<'de, str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(text.into())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(text.to_owned().into())
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<Self::Value, E> {
        Ok(if flag { "true" } else { "false" }.into())
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Self::Value, E> {
        Ok(number.to_string().into())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Self::Value, E> {
        Ok(number.to_string().into())
    }

    /// Chrome holds these as 32-bit floats, so 0.3 arrives as 0.30000001192092896.
    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Self::Value, E> {
        Ok((number as f32).to_string().into())
    }

    fn visit_unit<E: de::Error>(self) -> Result<Self::Value, E> {
        Ok("".into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        IgnoredAny.visit_seq(items).map(|_| "".into())
    }

    fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<Self::Value, A::Error> {
        IgnoredAny.visit_map(members).map(|_| "".into())
    }
}
