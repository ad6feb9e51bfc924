//! Protocol names as Rust names.

use heck::{ToKebabCase, ToSnakeCase, ToUpperCamelCase};
use proc_macro2::{Ident, Span};

/// The variant that holds a value which this release does not know.
pub(crate) const CATCH_ALL: &str = "Unrecognized";

pub(crate) fn upper_camel(name: &str) -> String {
    name.to_upper_camel_case()
}

pub(crate) fn feature(domain: &str) -> String {
    domain.to_kebab_case()
}

pub(crate) fn ident(name: &str) -> Ident {
    Ident::new(name, Span::call_site())
}

/// A module, field or setter name.
pub(crate) fn snake(name: &str) -> Ident {
    match name.to_snake_case() {
        taken if matches!(&*taken, "self" | "super" | "crate" | "new" | "default" | "clone") => {
            ident(&format!("{taken}_"))
        }
        name if name != "gen" && syn::parse_str::<Ident>(&name).is_ok() => ident(&name),
        keyword => Ident::new_raw(&keyword, Span::call_site()),
    }
}

/// One distinct name per value. An earlier value keeps its name when a later one collides.
pub(crate) fn variants(values: &[String]) -> Vec<Ident> {
    let mut names: Vec<String> = Vec::new();
    for value in values {
        let mut name = upper_camel(value);
        if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
            name.insert(0, 'V');
        }
        while name == "Self" || name == CATCH_ALL || names.contains(&name) {
            name.push_str("Value");
        }
        names.push(name);
    }
    names.iter().map(|name| ident(name)).collect()
}
