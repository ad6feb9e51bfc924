//! Reads a list of the commands, events and fields that one crate uses, and checks it.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Api, Item, Kind, result_of, split};
use crate::{Error, Result, names};

/// A protocol cut down to what a list names.
pub(crate) struct Subset {
    pub(crate) api: Api,
    /// The items that travel to the browser, and those that come from it. One may do both.
    pub(crate) sent: BTreeSet<String>,
    pub(crate) received: BTreeSet<String>,
    /// The commands whose result is decoded into a type of the crate's own.
    pub(crate) own_results: BTreeMap<String, String>,
}

impl Subset {
    pub(crate) fn read(whole: &Api, list: &str) -> Result<Self> {
        let mut api = Api::default();
        let mut own_results = BTreeMap::new();
        let mut sent = Vec::new();
        let mut received = Vec::new();
        let lines = list.lines().map(str::trim);
        for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let (line, own_result) = split_off(line, "=>");
            let (line, result_fields) = split_off(line, "->");
            let (name, fields) = line.split_once(' ').unwrap_or((line, ""));
            let path = find(whole, name)?;
            let item = with_fields(whole, &path, fields)?;
            match item.kind {
                Kind::Command(_) => sent.push(path.clone()),
                Kind::Event(_) => received.push(path.clone()),
                _ => {}
            }
            if let Some(fields) = result_fields {
                let result = result_of(&path);
                api.items.insert(result.clone(), with_fields(whole, &result, fields)?);
                received.push(result);
            }
            if let Some(ty) = own_result {
                own_results.insert(path.clone(), ty.to_owned());
            }
            api.items.insert(path, item);
        }
        let plain = whole.items.iter().filter(|(_, item)| !has_fields(item));
        api.items.extend(plain.map(|(path, item)| (path.clone(), item.clone())));
        let subset =
            Self { sent: api.reach(sent), received: api.reach(received), api, own_results };
        subset.check(whole)?;
        Ok(subset)
    }

    fn check(&self, whole: &Api) -> Result<()> {
        if let Some(path) = self.paths().find(|path| !self.api.items.contains_key(*path)) {
            return Err(Error(format!("a listed field is a {path}; list the fields of that too")));
        }
        for path in &self.sent {
            let listed = &self.api.items[path].fields;
            let mut required = whole.items[path].fields.iter().filter(|field| !field.optional);
            if let Some(field) = required.find(|one| listed.iter().all(|f| f.name != one.name)) {
                return Err(Error(format!("{path} cannot be sent without {}", field.name)));
            }
        }
        Ok(())
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &String> {
        self.sent.union(&self.received)
    }
}

fn has_fields(item: &Item) -> bool {
    matches!(item.kind, Kind::Struct | Kind::Command(_) | Kind::Event(_))
}

fn split_off<'a>(line: &'a str, mark: &str) -> (&'a str, Option<&'a str>) {
    match line.split_once(mark) {
        Some((before, after)) => (before.trim(), Some(after.trim())),
        None => (line, None),
    }
}

/// The path of the item that the protocol calls `name`.
fn find(api: &Api, name: &str) -> Result<String> {
    let (domain, member) = split(name);
    let is_named = |(path, item): &(&String, &Item)| {
        split(path).0 == domain
            && match &item.kind {
                Kind::Command(wire) | Kind::Event(wire) => wire == member,
                _ => split(path).1 == names::upper_camel(member),
            }
    };
    let found = api.items.iter().find(is_named).map(|(path, _)| path.clone());
    found.ok_or_else(|| Error(format!("the protocol has no {name}")))
}

fn with_fields(api: &Api, path: &str, names: &str) -> Result<Item> {
    let item = api.items.get(path).ok_or_else(|| Error(format!("the protocol has no {path}")))?;
    let mut fields = Vec::new();
    for name in names.split_whitespace() {
        let field = item.fields.iter().find(|field| field.name == name);
        let mut field = field.ok_or_else(|| Error(format!("{path} has no field {name}")))?.clone();
        field.boxed = field.ty == crate::model::Type::Ref(path.to_owned());
        fields.push(field);
    }
    Ok(Item { fields, ..item.clone() })
}
