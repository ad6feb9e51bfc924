//! Writes the model as Rust tokens.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::model::{Api, Field, Item, Kind, Type, result_of, split};
use crate::{Error, Result, docs, names};

/// The client's own ids convert to these, whichever features are on.
const ALWAYS_PRESENT: [&str; 2] = ["Browser.BrowserContextId", "Target.TargetId"];

impl Api {
    /// Rust source for the domains whose feature is `enabled`, and for the types that they reach.
    pub fn generate(&self, enabled: impl Fn(&str) -> bool) -> Result<String> {
        let wanted = self.items.keys().filter(|path| {
            ALWAYS_PRESENT.contains(&path.as_str()) || enabled(&names::feature(split(path).0))
        });
        let reached = self.reach(wanted.cloned().collect());
        let modules = self.domains.iter().filter_map(|(domain, notes)| {
            let own = |(path, _): &(&String, _)| split(path).0 == domain && reached.contains(*path);
            let items = self.items.iter().filter(own).map(|(path, item)| self.item(path, item));
            let items: Vec<TokenStream> = items.collect();
            let attributes = docs::attributes(notes, &format!("The `{domain}` domain."));
            let feature = docs::feature(&names::feature(domain));
            let name = names::snake(domain);
            (!items.is_empty())
                .then(|| quote! { #attributes #feature pub mod #name { #(#items)* } })
        });
        format_source(modules.collect())
    }

    fn item(&self, path: &str, item: &Item) -> TokenStream {
        let (domain, name) = split(path);
        let ident = names::ident(name);
        let wire_name = match &item.kind {
            Kind::Command(wire) | Kind::Event(wire) => wire,
            _ => name,
        };
        let method = format!("{domain}.{wire_name}");
        let mut attributes = docs::attributes(&item.notes, &format!("`{method}`."));
        if !ALWAYS_PRESENT.contains(&path) {
            attributes.extend(docs::feature(&names::feature(domain)));
        }
        let body = match &item.kind {
            Kind::Id(Type::String) => return quote! { string_id! { #attributes #ident } },
            Kind::Id(_) => return quote! { integer_id! { #attributes #ident } },
            Kind::Enum => {
                let values = &item.values;
                let variants = names::variants(&item.values);
                return quote! { open_enum! { #attributes #ident { #(#variants = #values,)* } } };
            }
            Kind::Alias(ty) => {
                let ty = rust_type(ty);
                return quote! { #attributes pub type #ident = #ty; };
            }
            _ => self.structure(&ident, &item.fields),
        };
        let role = match &item.kind {
            Kind::Command(_) => {
                let result = names::ident(&result_of(name));
                quote! {
                    impl crate::Command for #ident {
                        const METHOD: &'static str = #method;
                        type Response = #result;
                    }
                }
            }
            Kind::Event(_) => quote! {
                impl crate::Event for #ident { const METHOD: &'static str = #method; }
            },
            _ => TokenStream::new(),
        };
        quote! { #attributes #body #role }
    }

    fn structure(&self, ident: &Ident, fields: &[Field]) -> TokenStream {
        let declarations = fields.iter().map(|field| self.declaration(field));
        let (optional, required): (Vec<&Field>, Vec<&Field>) =
            fields.iter().partition(|field| field.optional);
        let (parameters, values): (Vec<_>, Vec<_>) =
            required.iter().map(|field| self.parameter(field)).unzip();
        let required_names = required.iter().map(|field| names::snake(&field.name));
        let optional_names = optional.iter().map(|field| names::snake(&field.name));
        let setters = optional.iter().map(|field| {
            let (name, (parameter, value)) = (names::snake(&field.name), self.parameter(field));
            let attributes = docs::attributes(&field.notes, &format!("Sets `{}`.", field.name));
            quote! {
                #attributes
                #[must_use]
                pub fn #name(mut self, #parameter) -> Self {
                    self.#name = Some(#value);
                    self
                }
            }
        });
        // `serde(default)` keeps a message usable when another Chrome omits a required field.
        quote! {
            #[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
            #[serde(default)]
            #[non_exhaustive]
            pub struct #ident { #(#declarations,)* }

            impl #ident {
                /// Takes the required fields.
                pub fn new(#(#parameters),*) -> Self {
                    Self { #(#required_names: #values,)* #(#optional_names: None,)* }
                }
                #(#setters)*
            }
        }
    }

    fn declaration(&self, field: &Field) -> TokenStream {
        let wire = &field.name;
        let name = names::snake(&field.name);
        let attributes = docs::attributes(&field.notes, &format!("`{wire}`."));
        let mut ty = rust_type(&field.ty);
        if field.boxed {
            ty = quote!(Box<#ty>);
        }
        let mut serde = quote!(rename = #wire);
        let is_number = |ty: &Type| *self.resolve(ty) == Type::Number;
        if field.optional {
            ty = quote!(Option<#ty>);
            serde.extend(quote!(, skip_serializing_if = "Option::is_none"));
        } else if is_number(&field.ty) {
            serde.extend(quote!(, deserialize_with = "crate::number::one"));
        } else if matches!(self.resolve(&field.ty), Type::Array(inner) if is_number(inner)) {
            serde.extend(quote!(, deserialize_with = "crate::number::many"));
        }
        quote! { #attributes #[serde(#serde)] pub #name: #ty }
    }

    /// A parameter that takes the field, and the expression that stores it.
    fn parameter(&self, field: &Field) -> (TokenStream, TokenStream) {
        let name = names::snake(&field.name);
        let ty = rust_type(&field.ty);
        let converts = matches!(field.ty, Type::String | Type::Binary | Type::Any)
            || matches!(self.kind_of(&field.ty), Some(Kind::Id(_)));
        match (converts, field.boxed) {
            (true, _) => (quote!(#name: impl Into<#ty>), quote!(#name.into())),
            (_, true) => (quote!(#name: #ty), quote!(Box::new(#name))),
            _ => (quote!(#name: #ty), quote!(#name)),
        }
    }
}

pub(crate) fn format_source(tokens: TokenStream) -> Result<String> {
    let file = syn::parse2(tokens)
        .map_err(|error| Error(format!("the generated code is not valid Rust: {error}")))?;
    Ok(prettyplease::unparse(&file))
}

pub(crate) fn rust_type(ty: &Type) -> TokenStream {
    match ty {
        Type::Boolean => quote!(bool),
        Type::Integer => quote!(i64),
        Type::Number => quote!(f64),
        Type::String => quote!(String),
        Type::Binary => quote!(crate::Binary),
        Type::Object => quote!(serde_json::Map<String, serde_json::Value>),
        Type::Any => quote!(serde_json::Value),
        Type::Array(inner) => {
            let inner = rust_type(inner);
            quote!(Vec<#inner>)
        }
        Type::Ref(path) => {
            let (domain, name) = split(path);
            let module = names::snake(domain);
            let name = names::ident(name);
            quote!(crate::#module::#name)
        }
    }
}
