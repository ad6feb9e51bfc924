//! The Rust-facing shape of the protocol, shared by the spec reader, the ledger and the emitter.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// A set of protocol domains with their types, commands and events.
#[derive(Debug, Default, Clone)]
pub struct Api {
    pub(crate) domains: BTreeMap<String, Notes>,
    /// Keyed by `Domain.RustName`.
    pub(crate) items: BTreeMap<String, Item>,
}

#[derive(Debug, Clone)]
pub(crate) struct Item {
    pub(crate) kind: Kind,
    pub(crate) fields: Vec<Field>,
    pub(crate) values: Vec<String>,
    pub(crate) notes: Notes,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Kind {
    Struct,
    Enum,
    /// A newtype over a string or an integer.
    Id(Type),
    Alias(Type),
    /// Holds the name on the wire. Its result is the struct named by [`result_of`].
    Command(String),
    Event(String),
}

#[derive(Debug, Clone)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) ty: Type,
    pub(crate) optional: bool,
    pub(crate) boxed: bool,
    pub(crate) notes: Notes,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Type {
    Boolean,
    Integer,
    Number,
    String,
    Binary,
    Object,
    Any,
    Array(Box<Type>),
    Ref(String),
}

/// What affects only documentation and warnings, and so stays out of the ledger.
#[derive(Debug, Default, Clone)]
pub(crate) struct Notes {
    pub(crate) description: String,
    pub(crate) experimental: bool,
    pub(crate) deprecated: bool,
    pub(crate) removed: bool,
}

pub(crate) fn result_of(command: &str) -> String {
    format!("{command}Result")
}

/// Splits `Domain.Name`.
pub(crate) fn split(path: &str) -> (&str, &str) {
    path.split_once('.').unwrap_or(("", path))
}

impl Item {
    pub(crate) fn new(kind: Kind, notes: Notes) -> Self {
        Self { kind, fields: Vec::new(), values: Vec::new(), notes }
    }
}

impl Type {
    pub(crate) fn parse(text: &str) -> Self {
        match text {
            "boolean" => Self::Boolean,
            "integer" => Self::Integer,
            "number" => Self::Number,
            "string" => Self::String,
            "binary" => Self::Binary,
            "object" => Self::Object,
            "any" => Self::Any,
            _ => match text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                Some(inner) => Self::Array(Box::new(Self::parse(inner))),
                None => Self::Ref(text.to_owned()),
            },
        }
    }

    fn referent(&self) -> Option<&str> {
        match self {
            Self::Ref(path) => Some(path),
            Self::Array(inner) => inner.referent(),
            _ => None,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Boolean => "boolean",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::String => "string",
            Self::Binary => "binary",
            Self::Object => "object",
            Self::Any => "any",
            Self::Ref(path) => path,
            Self::Array(inner) => return write!(f, "[{inner}]"),
        })
    }
}

impl Api {
    /// The name of each domain's Cargo feature.
    pub fn features(&self) -> impl Iterator<Item = String> {
        self.domains.keys().map(|domain| crate::names::feature(domain))
    }

    /// The given items and everything that they mention, at any distance.
    pub(crate) fn reach(&self, mut queue: Vec<String>) -> BTreeSet<String> {
        let mut reached = BTreeSet::new();
        while let Some(path) = queue.pop() {
            if !reached.insert(path.clone()) {
                continue;
            }
            let Some(item) = self.items.get(&path) else { continue };
            queue.extend(item.fields.iter().filter_map(|f| f.ty.referent()).map(str::to_owned));
            if let Kind::Alias(ty) = &item.kind {
                queue.extend(ty.referent().map(str::to_owned));
            }
        }
        reached
    }

    /// Follows aliases.
    pub(crate) fn resolve<'a>(&'a self, ty: &'a Type) -> &'a Type {
        match self.kind_of(ty) {
            Some(Kind::Alias(target)) => self.resolve(target),
            _ => ty,
        }
    }

    pub(crate) fn kind_of(&self, ty: &Type) -> Option<&Kind> {
        let Type::Ref(path) = ty else { return None };
        self.items.get(path).map(|item| &item.kind)
    }

    /// Whether a value of `ty` holds an `owner` with no `Vec` or `Box` in between.
    pub(crate) fn holds_inline(&self, ty: &Type, owner: &str) -> bool {
        let Type::Ref(path) = ty else { return false };
        let fields = self.items.get(path).into_iter().flat_map(|item| &item.fields);
        path == owner || fields.filter(|f| !f.boxed).any(|f| self.holds_inline(&f.ty, owner))
    }
}
