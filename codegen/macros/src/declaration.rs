//! Splits the macro's input into declarations, and hands each spec to the one parser as text.

use picofloat_codegen::{Spec, for_macro};
use proc_macro2::{Span, TokenTree};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Ident, Token, Visibility};

use crate::attributes::flatten;

pub struct Input {
    pub krate: TokenTree,
    pub declarations: Vec<Declaration>,
}

pub struct Declaration {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    pub spec: syn::Result<Spec>,
}

impl Parse for Input {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (krate, mut declarations) = (input.parse()?, Vec::new());
        while !input.is_empty() {
            declarations.push(input.parse()?);
        }
        Ok(Self { krate, declarations })
    }
}

impl Parse for Declaration {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        let name = input.fork().parse::<Ident>();
        let mut text = SpannedText::default();
        while !input.is_empty() && input.parse::<Option<Token![;]>>()?.is_none() {
            text.push(input.parse()?);
        }
        match (name, text.parse()) {
            (Ok(name), spec) => Ok(Self { attributes, visibility, name, spec }),
            // With no name there is no type to declare.
            (Err(_), Err(error)) | (Err(error), Ok(_)) => Err(error),
        }
    }
}

/// Tokens as text, with the span of the token that starts at each offset.
#[derive(Default)]
struct SpannedText {
    text: String,
    spans: Vec<(usize, Span)>,
}

impl SpannedText {
    fn push(&mut self, token: TokenTree) {
        for token in flatten(token.into()) {
            self.spans.push((self.text.len(), token.span()));
            self.text += &format!("{token} ");
        }
    }

    fn parse(&self) -> syn::Result<Spec> {
        for_macro::parse_declaration(&self.text).map_err(|error| {
            let culprit = self.spans.iter().rfind(|(start, _)| *start <= error.span().start);
            syn::Error::new(culprit.map_or_else(Span::call_site, |&(_, span)| span), error)
        })
    }
}
