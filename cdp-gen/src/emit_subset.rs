//! Writes a subset as private Rust types, each with only the traits that its direction needs.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::quote;

use crate::emit::format_source;
use crate::model::{Api, Field, Item, Kind, Type, result_of, split};
use crate::subset::Subset;
use crate::{Error, Result, docs, names};

impl Api {
    /// Rust source for just the commands, events and fields that `list` names, to `include!` in a
    /// private module. It builds far quicker than whole domains, and a name that this protocol
    /// lacks is an error.
    ///
    /// Each line of the list is a name and the fields that are used:
    ///
    /// ```text
    /// # A command, with the fields of its result. Without `->` the result is ignored.
    /// Page.navigate url -> errorText
    /// # A command whose result is decoded into a type of your own.
    /// Accessibility.getFullAXTree frameId => crate::Nodes
    /// # An event, and a type that it holds.
    /// Page.frameNavigated frame
    /// Page.Frame id parentId
    /// ```
    ///
    /// Ids are plain strings and integers, and a missing required field fails to decode. The module
    /// must have `serde_json` and the `Binary`, `Command` and `Event` of `axref-cdp-types` in scope.
    pub fn generate_subset(&self, list: &str) -> Result<String> {
        let subset = Subset::read(self, list)?;
        let mut domains: BTreeMap<&str, TokenStream> = BTreeMap::new();
        for path in subset.paths() {
            let item = subset.item(path, &subset.api.items[path])?;
            if !item.is_empty() {
                domains.entry(split(path).0).or_default().extend(item);
            }
        }
        let modules = domains.into_iter().map(|(domain, items)| {
            let name = names::snake(domain);
            quote! { #[allow(deprecated, clippy::all)] pub(crate) mod #name { #items } }
        });
        format_source(modules.collect())
    }
}

impl Subset {
    fn item(&self, path: &str, item: &Item) -> Result<TokenStream> {
        let (domain, name) = split(path);
        let ident = names::ident(name);
        let role = match &item.kind {
            Kind::Id(_) | Kind::Alias(_) => return Ok(TokenStream::new()),
            Kind::Enum => return Ok(self.enumeration(path, item)),
            Kind::Struct => TokenStream::new(),
            Kind::Command(wire) => {
                let method = format!("{domain}.{wire}");
                let result = self.result_type(path)?;
                quote! {
                    impl super::Command for #ident {
                        const METHOD: &'static str = #method;
                        type Response = #result;
                    }
                }
            }
            Kind::Event(wire) => {
                let method = format!("{domain}.{wire}");
                quote! { impl super::Event for #ident { const METHOD: &'static str = #method; } }
            }
        };
        let is_sent = self.sent.contains(path);
        let serialize = is_sent.then(|| quote!(#[derive(Clone, serde::Serialize)]));
        let deserialize =
            self.received.contains(path).then(|| quote!(#[derive(serde::Deserialize)]));
        let builder = is_sent.then(|| self.builder(path, &item.fields));
        let deprecation = docs::deprecation(&item.notes);
        let fields = item.fields.iter().map(|field| self.declaration(field));
        Ok(quote! {
            #deprecation #serialize #deserialize
            pub(crate) struct #ident { #(#fields,)* }
            #builder
            #role
        })
    }

    fn result_type(&self, command: &str) -> Result<TokenStream> {
        if let Some(own) = self.own_results.get(command) {
            return own.parse().map_err(|_| Error(format!("{own:?} is not a Rust type")));
        }
        let result = result_of(command);
        if self.received.contains(&result) {
            return Ok(self.rust_type(&Type::Ref(result)));
        }
        Ok(quote!(serde::de::IgnoredAny))
    }

    fn declaration(&self, field: &Field) -> TokenStream {
        let wire = &field.name;
        let name = names::snake(wire);
        let deprecation = docs::deprecation(&field.notes);
        let mut ty = self.rust_type(&field.ty);
        if field.boxed {
            ty = quote!(Box<#ty>);
        }
        let mut serde = quote!(rename = #wire);
        if field.optional {
            ty = quote!(Option<#ty>);
            serde.extend(quote!(, skip_serializing_if = "Option::is_none"));
        }
        quote! { #deprecation #[serde(#serde)] pub(crate) #name: #ty }
    }

    /// A constructor that takes the required fields, and a setter for each other one.
    fn builder(&self, path: &str, fields: &[Field]) -> TokenStream {
        let mut parameters = Vec::new();
        let mut values = Vec::new();
        let mut setters = Vec::new();
        for field in fields {
            let name = names::snake(&field.name);
            let ty = self.rust_type(&field.ty);
            if field.optional {
                let deprecation = docs::deprecation(&field.notes);
                values.push(quote!(#name: None));
                setters.push(quote! {
                    #deprecation
                    pub(crate) fn #name(mut self, #name: impl Into<#ty>) -> Self {
                        self.#name = Some(#name.into());
                        self
                    }
                });
            } else {
                parameters.push(quote!(#name: impl Into<#ty>));
                values.push(quote!(#name: #name.into()));
            }
        }
        let ident = names::ident(split(path).1);
        quote! {
            #[allow(dead_code)]
            impl #ident {
                pub(crate) fn new(#(#parameters),*) -> Self { Self { #(#values),* } }
                #(#setters)*
            }
        }
    }

    fn enumeration(&self, path: &str, item: &Item) -> TokenStream {
        let ident = names::ident(split(path).1);
        let values = &item.values;
        let variants = names::variants(values);
        let other = names::ident(names::CATCH_ALL);
        let serialize = self.sent.contains(path).then(|| {
            quote! {
                impl serde::Serialize for #ident {
                    fn serialize<S: serde::Serializer>(&self, sink: S) -> Result<S::Ok, S::Error> {
                        sink.serialize_str(self.as_str())
                    }
                }
            }
        });
        let deserialize = self.received.contains(path).then(|| {
            quote! {
                impl<'de> serde::Deserialize<'de> for #ident {
                    fn deserialize<D: serde::Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
                        Ok(match &*String::deserialize(source)? {
                            #(#values => Self::#variants,)*
                            _ => Self::#other,
                        })
                    }
                }
            }
        });
        quote! {
            #[derive(Clone, Copy, PartialEq)]
            #[allow(dead_code)]
            pub(crate) enum #ident { #(#variants,)* #other }

            #[allow(dead_code)]
            impl #ident {
                pub(crate) fn as_str(self) -> &'static str {
                    match self { #(Self::#variants => #values,)* Self::#other => "other" }
                }
            }
            #serialize
            #deserialize
        }
    }

    fn rust_type(&self, ty: &Type) -> TokenStream {
        if let Some(Kind::Id(plain) | Kind::Alias(plain)) = self.api.kind_of(ty) {
            return self.rust_type(plain);
        }
        match ty {
            Type::Binary => quote!(super::Binary),
            Type::Any => quote!(super::serde_json::Value),
            Type::Object => quote!(super::serde_json::Map<String, super::serde_json::Value>),
            Type::Array(inner) => {
                let inner = self.rust_type(inner);
                quote!(Vec<#inner>)
            }
            Type::Ref(path) => {
                let module = names::snake(split(path).0);
                let name = names::ident(split(path).1);
                quote!(super::#module::#name)
            }
            plain => crate::emit::rust_type(plain),
        }
    }
}
