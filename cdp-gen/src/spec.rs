//! Reads the protocol JSON, with our corrections applied.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use crate::model::{Api, Field, Item, Kind, Notes, Type, result_of, split};
use crate::{Error, Result, names, pdl};

#[derive(Deserialize)]
struct File {
    domains: Vec<Entry>,
}

/// The JSON uses one loose shape for domains, types, commands, events and fields.
#[derive(Deserialize, Default)]
#[serde(default)]
struct Entry {
    #[serde(alias = "id", alias = "domain")]
    name: String,
    description: String,
    experimental: bool,
    deprecated: bool,
    optional: bool,
    r#type: String,
    #[serde(rename = "$ref")]
    reference: Option<String>,
    items: Option<Box<Entry>>,
    r#enum: Option<Vec<String>>,
    #[serde(alias = "parameters")]
    properties: Option<Vec<Entry>>,
    returns: Vec<Entry>,
    types: Vec<Entry>,
    commands: Vec<Entry>,
    events: Vec<Entry>,
}

/// Keys are paths as the protocol spells them, such as `Network.Cookie.expires`.
#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Corrections {
    rename: HashMap<String, String>,
    retype: HashMap<String, String>,
    optional: HashSet<String>,
}

struct Reader {
    api: Api,
    corrections: Corrections,
    binary: HashSet<String>,
}

impl Api {
    /// Reads protocol JSON files.
    ///
    /// The JSON calls binary fields strings, and says so only where a field has a description.
    /// `pdl`, the text of the definitions that the JSON was made from, identifies the rest.
    pub fn from_spec(json: &[&str], pdl: &[&str], corrections: &str) -> Result<Self> {
        let corrections = serde_json::from_str(corrections)
            .map_err(|error| Error(format!("the corrections are not valid: {error}")))?;
        let binary = pdl.iter().flat_map(|text| pdl::binary_fields(text)).collect();
        let mut reader = Reader { api: Self::default(), corrections, binary };
        for text in json {
            let file: File = serde_json::from_str(text)
                .map_err(|error| Error(format!("the protocol JSON is not valid: {error}")))?;
            file.domains.iter().try_for_each(|domain| reader.domain(domain))?;
        }
        let api = reader.api;
        let mentioned = api.reach(api.items.keys().cloned().collect());
        match mentioned.iter().find(|path| !api.items.contains_key(*path)) {
            Some(path) => Err(Error(format!("the protocol uses {path} but does not define it"))),
            None => Ok(api),
        }
    }
}

impl Entry {
    fn notes(&self) -> Notes {
        Notes {
            description: self.description.clone(),
            experimental: self.experimental,
            deprecated: self.deprecated,
            removed: false,
        }
    }
}

impl Reader {
    fn domain(&mut self, domain: &Entry) -> Result<()> {
        self.api.domains.insert(domain.name.clone(), domain.notes());
        let source_of = |entry: &Entry| format!("{}.{}", domain.name, entry.name);
        for entry in &domain.types {
            let source = source_of(entry);
            let kind = match (&entry.r#enum, &entry.properties, entry.r#type.as_str()) {
                (Some(_), ..) => Kind::Enum,
                (_, Some(_), _) => Kind::Struct,
                (.., plain @ ("string" | "integer")) => Kind::Id(Type::parse(plain)),
                _ => Kind::Alias(self.type_of(&source, &source, entry)?),
            };
            self.item(&source, &self.path(&source), kind, entry)?;
        }
        for entry in &domain.commands {
            let source = source_of(entry);
            let path = self.path(&source);
            self.item(&source, &path, Kind::Command(entry.name.clone()), entry)?;
            let description = format!("The result of `{source}`.");
            let mut result = Item::new(Kind::Struct, Notes { description, ..entry.notes() });
            result.fields = self.fields(&source, &result_of(&path), &entry.returns)?;
            self.insert(&source, &result_of(&path), result)?;
        }
        for entry in &domain.events {
            let source = source_of(entry);
            self.item(&source, &self.path(&source), Kind::Event(entry.name.clone()), entry)?;
        }
        Ok(())
    }

    fn path(&self, source: &str) -> String {
        let (domain, name) = split(source);
        self.renamed(source, format!("{domain}.{}", names::upper_camel(name)))
    }

    fn renamed(&self, source: &str, usual: String) -> String {
        let rename = self.corrections.rename.get(source);
        rename.map_or(usual, |name| format!("{}.{name}", split(source).0))
    }

    fn item(&mut self, source: &str, path: &str, kind: Kind, entry: &Entry) -> Result<()> {
        let mut item = Item::new(kind, entry.notes());
        item.values = entry.r#enum.clone().unwrap_or_default();
        item.fields = self.fields(source, path, entry.properties.as_deref().unwrap_or_default())?;
        self.insert(source, path, item)
    }

    fn insert(&mut self, source: &str, path: &str, item: Item) -> Result<()> {
        match self.api.items.insert(path.to_owned(), item) {
            None => Ok(()),
            Some(_) => Err(Error(format!(
                "{source} would be a second {path}: give the newer of the two another name under \
                 \"rename\" in protocol/corrections.json"
            ))),
        }
    }

    fn fields(&mut self, source: &str, owner: &str, entries: &[Entry]) -> Result<Vec<Field>> {
        let field = |entry: &Entry| {
            let source = format!("{source}.{}", entry.name);
            let enum_path = format!("{owner}{}", names::upper_camel(&entry.name));
            let ty = match self.corrections.retype.get(&source) {
                Some(text) => Type::parse(text),
                None => self.type_of(&source, &enum_path, entry)?,
            };
            let optional = entry.optional || self.corrections.optional.contains(&source);
            Ok(Field { name: entry.name.clone(), ty, optional, boxed: false, notes: entry.notes() })
        };
        entries.iter().map(field).collect()
    }

    /// An enum that is written inline becomes an item of its own at `enum_path`.
    fn type_of(&mut self, source: &str, enum_path: &str, entry: &Entry) -> Result<Type> {
        if let Some(name) = &entry.reference {
            let local = format!("{}.{name}", split(source).0);
            return Ok(Type::Ref(self.path(if name.contains('.') { name } else { &local })));
        }
        if entry.r#enum.is_some() {
            let path = self.renamed(source, enum_path.to_owned());
            self.item(source, &path, Kind::Enum, entry)?;
            return Ok(Type::Ref(path));
        }
        if let Some(items) = &entry.items {
            return Ok(Type::Array(Box::new(self.type_of(source, enum_path, items)?)));
        }
        let binary = self.binary.contains(source)
            || entry.description.contains("Encoded as a base64 string when passed over JSON");
        match Type::parse(&entry.r#type) {
            Type::String if binary => Ok(Type::Binary),
            Type::Ref(other) => Err(Error(format!("{source} has the unknown type {other:?}"))),
            known => Ok(known),
        }
    }
}
