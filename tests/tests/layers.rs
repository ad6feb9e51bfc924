//! The crates' modules form no import cycle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::Visit;

/// The client's public handles hand each other out, so they count as one module.
const CLIENT_HANDLES: [&str; 6] = ["browser", "call", "diagnosis", "events", "session", "stream"];

/// From the crate's root.
type ModulePath = Vec<String>;

/// The paths that one file names, as they are written.
#[derive(Default)]
struct Named {
    imports: Vec<ModulePath>,
    others: Vec<ModulePath>,
}

impl Named {
    fn add_tree(&mut self, prefix: &[String], tree: &syn::UseTree) {
        let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        match tree {
            syn::UseTree::Path(path) => self.add_tree(&with(&path.ident), &path.tree),
            syn::UseTree::Group(group) => {
                group.items.iter().for_each(|item| self.add_tree(prefix, item))
            }
            syn::UseTree::Name(name) => self.imports.push(with(&name.ident)),
            syn::UseTree::Rename(rename) => self.imports.push(with(&rename.ident)),
            syn::UseTree::Glob(_) => self.imports.push(prefix.to_vec()),
        }
    }
}

impl Visit<'_> for Named {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_tree(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.others.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        syn::visit::visit_path(self, path);
    }

    /// The only inline modules are tests and lists of re-exports.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}
}

fn read_modules(folder: &Path, path: &[String], modules: &mut BTreeMap<ModulePath, Named>) {
    for entry in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = entry.file_stem().unwrap().to_str().unwrap().to_owned();
        let is_parent = ["lib", "mod"].contains(&&*name);
        let own = if is_parent { path.to_vec() } else { [path, &[name]].concat() };
        if entry.is_dir() {
            read_modules(&entry, &own, modules);
        } else if entry.extension().is_some_and(|extension| extension == "rs") {
            let file = syn::parse_file(&std::fs::read_to_string(&entry).unwrap()).unwrap();
            modules.entry(own).or_default().visit_file(&file);
        }
    }
}

/// The module that defines what a path names, through any re-exports.
fn resolve(modules: &BTreeMap<ModulePath, Named>, from: &[String], path: &[String]) -> ModulePath {
    let mut at = from.to_vec();
    for (index, name) in path.iter().enumerate() {
        let child = [&at[..], std::slice::from_ref(name)].concat();
        match &**name {
            "crate" => at.clear(),
            "super" => drop(at.pop()),
            "self" => {}
            _ if modules.contains_key(&child) => at = child,
            _ => {
                let import = modules[&at].imports.iter().find(|import| import.last() == Some(name));
                return match import.filter(|_| index > 0) {
                    Some(import) => resolve(modules, &at, import),
                    None => at,
                };
            }
        }
    }
    at
}

/// The modules that are in a cycle with their siblings, or that depend on one.
fn tangled_modules(source: &Path) -> Vec<String> {
    let mut modules = BTreeMap::new();
    read_modules(source, &[], &mut modules);
    let is_handle = |name: &str| source.ends_with("client/src") && CLIENT_HANDLES.contains(&name);
    let node = |path: &[String]| match path {
        [name] if is_handle(name) => "handles".to_owned(),
        _ => path.join("::"),
    };
    let mut edges = BTreeSet::new();
    for (from, named) in &modules {
        for to in
            named.imports.iter().chain(&named.others).map(|path| resolve(&modules, from, path))
        {
            if let Some(fork) = from.iter().zip(&to).position(|(a, b)| a != b) {
                edges.insert((node(&from[..=fork]), node(&to[..=fork])));
            }
        }
    }
    edges.retain(|(from, to)| from != to);
    assert!(edges.len() > 20, "the imports were not understood");
    loop {
        let before = edges.clone();
        edges.retain(|(from, to)| {
            before.iter().any(|edge| edge.0 == *to) && before.iter().any(|edge| edge.1 == *from)
        });
        if edges.len() == before.len() {
            return edges.into_iter().map(|(from, to)| format!("{from} -> {to}")).collect();
        }
    }
}

#[test]
fn no_modules_form_a_cycle() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let tangles = ["client", "snapshot", "page", "cli"]
        .map(|name| tangled_modules(&root.join(name).join("src")));
    assert!(tangles.iter().all(Vec::is_empty), "{tangles:#?}");
}
