//! Prints a library that names every item of a ledger, with its types. While that compiles against
//! `axref-cdp-types`, nothing that the ledger published has broken.

use std::error::Error;

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{FnArg, ImplItem, Item, Type};

fn main() -> Result<(), Box<dyn Error>> {
    let ledger =
        std::fs::read_to_string(std::env::args().nth(1).ok_or("usage: name_everything LEDGER")?)?;
    let generated =
        syn::parse_file(&axref_cdp_gen::Api::from_ledger(&ledger)?.generate(|_| true)?)?;
    let modules = generated.items.iter().filter_map(|item| {
        let Item::Mod(module) = item else { return None };
        let name = &module.ident;
        let uses = module.content.iter().flat_map(|(_, items)| items).map(use_of);
        Some(quote! { const _: () = { use crate::#name::*; #(const _: () = { #uses };)* }; })
    });
    println!("{}", quote! { #![allow(warnings)] use axref_cdp_types::*; #(#modules)* });
    Ok(())
}

fn use_of(item: &Item) -> TokenStream {
    match item {
        Item::Struct(item) => {
            let name = &item.ident;
            let fields = item.fields.iter().map(|field| &field.ident);
            let types = item.fields.iter().map(|field| &field.ty);
            quote! { fn read(value: #name) { #(let _: #types = value.#fields;)* } }
        }
        Item::Type(item) => {
            let name = &item.ident;
            let aliased = &item.ty;
            quote! { fn same(value: #name) -> #aliased { value } }
        }
        Item::Impl(item) => {
            item.items.iter().map(|member| use_of_member(&item.self_ty, member)).collect()
        }
        Item::Macro(item) => {
            let mut tokens = item
                .mac
                .tokens
                .clone()
                .into_iter()
                .skip_while(|token| !matches!(token, TokenTree::Ident(_)));
            let name = tokens.next();
            let variants = match tokens.next() {
                Some(TokenTree::Group(group)) => group
                    .stream()
                    .into_iter()
                    .filter(|token| matches!(token, TokenTree::Ident(_)))
                    .collect(),
                _ => Vec::new(),
            };
            quote! { fn name(_: #name) { #(#name::#variants;)* } }
        }
        _ => TokenStream::new(),
    }
}

fn use_of_member(owner: &Type, member: &ImplItem) -> TokenStream {
    match member {
        ImplItem::Fn(function) => {
            let name = &function.sig.ident;
            let (patterns, types): (Vec<_>, Vec<_>) = (function.sig.inputs.iter())
                .map(|input| match input {
                    FnArg::Typed(typed) => {
                        (typed.pat.to_token_stream(), typed.ty.to_token_stream())
                    }
                    FnArg::Receiver(_) => (quote!(this), quote!(#owner)),
                })
                .unzip();
            quote! { const _: () = { fn call(#(#patterns: #types),*) -> #owner { #owner::#name(#(#patterns),*) } }; }
        }
        ImplItem::Type(response) => {
            let response = &response.ty;
            quote! { fn respond(value: <#owner as Command>::Response) -> #response { value } }
        }
        _ => TokenStream::new(),
    }
}
