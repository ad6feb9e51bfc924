//! The rules by which a newer protocol joins the published API without breaking it.

use std::collections::BTreeMap;

use crate::ledger::{field_line, item_line, value_line};
use crate::model::{Api, Field, Item, Kind, Type};
use crate::{Error, Result};

impl Api {
    /// Adds what is new in `spec`, and returns the lines to append to the ledger.
    ///
    /// What `spec` lacks stays, as deprecated. A field that joins a published item is optional,
    /// so constructors keep their arguments. A published field keeps its type while that type can
    /// still carry the values on the wire. Any other change is an error.
    pub fn merge(&mut self, spec: &Self) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        for domain in spec.domains.keys() {
            if !self.domains.contains_key(domain) {
                self.publish(format!("domain {domain}"), &mut lines);
            }
        }
        for (path, item) in &spec.items {
            self.merge_item(spec, path, item, &mut lines)?;
        }
        self.take_notes(spec);
        Ok(lines)
    }

    /// Describes how `newer` differs from this protocol, one change a line.
    pub fn changes_to(&self, newer: &Self) -> Vec<String> {
        let before = self.facts();
        let after = newer.facts();
        let gone = before.iter().filter_map(|(key, old)| match after.get(key) {
            None => Some(format!("removed  {old}")),
            Some(new) => (new != old).then(|| format!("changed  {old}  ->  {new}")),
        });
        let added = after.iter().filter(|(key, _)| !before.contains_key(*key));
        gone.chain(added.map(|(_, new)| format!("added    {new}"))).collect()
    }

    fn facts(&self) -> BTreeMap<(&str, &str), String> {
        let mut facts = BTreeMap::new();
        for (path, item) in &self.items {
            facts.insert((path.as_str(), ""), item_line(path, &item.kind));
            facts.extend(item.fields.iter().map(|f| ((&**path, &*f.name), field_line(path, f))));
            facts.extend(item.values.iter().map(|v| ((&**path, &**v), value_line(path, v))));
        }
        facts
    }

    fn publish(&mut self, line: String, lines: &mut Vec<String>) {
        self.record(&line);
        lines.push(line);
    }

    fn merge_item(
        &mut self,
        spec: &Self,
        path: &str,
        item: &Item,
        lines: &mut Vec<String>,
    ) -> Result<()> {
        let published = self.items.get(path).cloned();
        match &published {
            None => self.publish(item_line(path, &item.kind), lines),
            Some(old) if old.kind == item.kind => {}
            Some(old) => {
                let own = Type::Ref(path.to_owned());
                let plain = |kind: &Kind| matches!(kind, Kind::Enum | Kind::Id(_) | Kind::Alias(_));
                if !(plain(&old.kind) && plain(&item.kind) && self.carries(&own, spec, &own)) {
                    let change = (item_line(path, &old.kind), item_line(path, &item.kind));
                    return Err(no_rule(change, "give the new item a name under \"rename\""));
                }
            }
        }
        for value in &item.values {
            if published.as_ref().is_none_or(|old| !old.values.contains(value)) {
                self.publish(value_line(path, value), lines);
            }
        }
        for field in &item.fields {
            let mut old_fields = published.iter().flat_map(|old| &old.fields);
            match old_fields.find(|old| old.name == field.name) {
                Some(old) if self.carries(&old.ty, spec, &field.ty) => {}
                Some(old) => {
                    let change = (field_line(path, old), field_line(path, field));
                    return Err(no_rule(change, "pin the published type under \"retype\""));
                }
                None => {
                    let boxed = self.holds_inline(&field.ty, path);
                    let optional = field.optional || boxed || published.is_some();
                    let added = Field { optional, boxed, ..field.clone() };
                    self.publish(field_line(path, &added), lines);
                }
            }
        }
        Ok(())
    }

    /// Whether the published type `old` can hold what `spec` now calls `new`.
    fn carries(&self, old: &Type, spec: &Self, new: &Type) -> bool {
        match (self.on_the_wire(old), spec.on_the_wire(new)) {
            (Type::Any, _)
            | (Type::Integer | Type::Number, Type::Integer | Type::Number)
            | (Type::String | Type::Binary, Type::String | Type::Binary) => true,
            (Type::Array(old), Type::Array(new)) => self.carries(old, spec, new),
            (old, new) => old == new,
        }
    }

    fn on_the_wire<'a>(&'a self, ty: &'a Type) -> &'a Type {
        let ty = self.resolve(ty);
        match self.kind_of(ty) {
            Some(Kind::Enum) => &Type::String,
            Some(Kind::Id(inner)) => inner,
            _ => ty,
        }
    }

    fn take_notes(&mut self, spec: &Self) {
        for (name, notes) in &mut self.domains {
            match spec.domains.get(name) {
                Some(current) => *notes = current.clone(),
                None => notes.removed = true,
            }
        }
        for (path, item) in &mut self.items {
            let Some(current) = spec.items.get(path) else {
                item.notes.removed = true;
                continue;
            };
            item.notes = current.notes.clone();
            for field in &mut item.fields {
                match current.fields.iter().find(|other| other.name == field.name) {
                    Some(other) => field.notes = other.notes.clone(),
                    None => field.notes.removed = true,
                }
            }
        }
    }
}

fn no_rule((old, new): (String, String), remedy: &str) -> Error {
    Error(format!(
        "there is no rule for this change, which would break programs that use the published form:\n  \
         published: {old}\n  upstream:  {new}\nTo go on, {remedy} in protocol/corrections.json."
    ))
}
