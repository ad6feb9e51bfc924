//! The protocol's descriptions as rustdoc.

use proc_macro2::TokenStream;
use quote::quote;

use crate::model::Notes;

/// Doc comments and the deprecation mark. `fallback` stands in for a missing description.
pub(crate) fn attributes(notes: &Notes, fallback: &str) -> TokenStream {
    let text = if notes.description.is_empty() { fallback } else { &notes.description };
    // Trimmed and unfenced, so that rustdoc finds no code block to run as a test.
    let unfenced = text.lines().map(str::trim).filter(|line| !line.starts_with("```"));
    let mut lines: Vec<String> = unfenced.map(escape).collect();
    if notes.experimental {
        lines.extend([String::new(), " **Experimental**: Chrome may change or drop it.".into()]);
    }
    let deprecation = deprecation(notes);
    quote! { #(#[doc = #lines])* #deprecation }
}

/// A last paragraph that says which Cargo feature brings an item.
pub(crate) fn feature(name: &str) -> TokenStream {
    let line = format!(" Cargo feature: `{name}`.");
    quote! { #[doc = ""] #[doc = #line] }
}

pub(crate) fn deprecation(notes: &Notes) -> TokenStream {
    match notes {
        Notes { removed: true, .. } => quote!(#[deprecated = "removed from the protocol"]),
        Notes { deprecated: true, .. } => quote!(#[deprecated = "deprecated in the protocol"]),
        _ => TokenStream::new(),
    }
}

/// Keeps `<tag>` and `[text]` from being read as HTML and links.
fn escape(line: &str) -> String {
    let mut escaped = String::from(" ");
    let mut in_code = false;
    for character in line.chars() {
        in_code ^= character == '`';
        if !in_code && matches!(character, '<' | '>' | '[' | ']') {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
