//! The ledger: one line for each published domain, item, field and enum value.

use crate::model::{Api, Field, Item, Kind, Notes, Type};
use crate::{Error, Result};

impl Api {
    /// Reads a ledger. An empty one means that nothing has been published.
    pub fn from_ledger(text: &str) -> Result<Self> {
        let mut api = Self::default();
        for (index, line) in text.lines().enumerate() {
            api.record(line).ok_or_else(|| {
                Error(format!("line {} of the ledger is not valid: {line:?}", index + 1))
            })?;
        }
        Ok(api)
    }

    pub(crate) fn record(&mut self, line: &str) -> Option<()> {
        let words: Vec<&str> = line.split(' ').collect();
        let kind = match words[..] {
            ["struct", _] => Kind::Struct,
            ["enum", _] => Kind::Enum,
            ["id", _, ty] => Kind::Id(Type::parse(ty)),
            ["alias", _, ty] => Kind::Alias(Type::parse(ty)),
            ["command", _, wire] => Kind::Command(wire.to_owned()),
            ["event", _, wire] => Kind::Event(wire.to_owned()),
            ["domain", name] => {
                self.domains.insert(name.to_owned(), Notes::default());
                return Some(());
            }
            ["value", owner, ref value @ ..] => {
                self.items.get_mut(owner)?.values.push(value.join(" "));
                return Some(());
            }
            ["field", owner, name, ty, ref flags @ ..] => {
                self.items.get_mut(owner)?.fields.push(Field {
                    name: name.to_owned(),
                    ty: Type::parse(ty),
                    optional: flags.contains(&"optional"),
                    boxed: flags.contains(&"boxed"),
                    notes: Notes::default(),
                });
                return Some(());
            }
            _ => return None,
        };
        self.items.insert(words[1].to_owned(), Item::new(kind, Notes::default()));
        Some(())
    }
}

pub(crate) fn item_line(path: &str, kind: &Kind) -> String {
    match kind {
        Kind::Struct => format!("struct {path}"),
        Kind::Enum => format!("enum {path}"),
        Kind::Id(ty) => format!("id {path} {ty}"),
        Kind::Alias(ty) => format!("alias {path} {ty}"),
        Kind::Command(wire) => format!("command {path} {wire}"),
        Kind::Event(wire) => format!("event {path} {wire}"),
    }
}

pub(crate) fn field_line(owner: &str, field: &Field) -> String {
    let optional = if field.optional { " optional" } else { "" };
    let boxed = if field.boxed { " boxed" } else { "" };
    format!("field {owner} {} {}{optional}{boxed}", field.name, field.ty)
}

pub(crate) fn value_line(owner: &str, value: &str) -> String {
    format!("value {owner} {value}")
}
