//! Splits the macro's input into declarations, and hands each spec to the one parser as text.

use picofloat_codegen::{BlockFormat, Spec, SpecError, for_macro};
use proc_macro2::{Span, TokenTree};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Ident, Token, Visibility};

use crate::attributes::flatten;

/// What a declaration's text parses as.
pub trait Declared: Sized {
    const PARSE: fn(&str) -> Result<Self, SpecError>;
}

impl Declared for Spec {
    const PARSE: fn(&str) -> Result<Self, SpecError> = for_macro::parse_declaration;
}

impl Declared for BlockFormat {
    const PARSE: fn(&str) -> Result<Self, SpecError> = for_macro::parse_block_declaration;
}

pub struct Input<S> {
    pub krate: TokenTree,
    pub declarations: Vec<Declaration<S>>,
}

pub struct Declaration<S = Spec> {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    pub spec: syn::Result<S>,
}

impl<S: Declared> Parse for Input<S> {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (krate, mut declarations) = (input.parse()?, Vec::new());
        while !input.is_empty() {
            declarations.push(input.parse()?);
        }
        Ok(Self { krate, declarations })
    }
}

impl<S: Declared> Parse for Declaration<S> {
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

    fn parse<S: Declared>(&self) -> syn::Result<S> {
        S::PARSE(&self.text).map_err(|error| {
            let culprit = self.spans.iter().rfind(|(start, _)| *start <= error.span().start);
            syn::Error::new(culprit.map_or_else(Span::call_site, |&(_, span)| span), error)
        })
    }
}
