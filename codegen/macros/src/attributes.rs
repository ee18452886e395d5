//! Which of a declaration's attributes its impls need too.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::Attribute;
use syn::ext::IdentExt;

/// The attributes that can remove the type: `cfg`, however deep within `cfg_attr`.
///
/// Soundness does not rest on this: the impls check the layout of whatever type has the name.
pub fn conditions(attributes: &[Attribute]) -> TokenStream {
    let conditions =
        attributes.iter().filter_map(|attribute| condition(attribute.meta.to_token_stream()));
    quote!(#(#[#conditions])*)
}

fn condition(attribute: TokenStream) -> Option<TokenStream> {
    match &flatten(attribute.clone())[..] {
        [TokenTree::Ident(name), _] if name.unraw() == "cfg" => Some(attribute),
        [TokenTree::Ident(name), TokenTree::Group(arguments)] if name.unraw() == "cfg_attr" => {
            let arguments: Vec<_> = arguments.stream().into_iter().collect();
            let mut arguments = arguments
                .split(|token| matches!(token, TokenTree::Punct(mark) if mark.as_char() == ','))
                .map(|tokens| quote!(#(#tokens)*));
            let predicate = arguments.next()?;
            let conditions: Vec<_> = arguments.filter_map(condition).collect();
            (!conditions.is_empty()).then(|| quote!(cfg_attr(#predicate, #(#conditions),*)))
        }
        _ => None,
    }
}

/// Opens the invisible groups in which another macro's fragments, such as `$attribute:meta`, arrive.
pub fn flatten(tokens: TokenStream) -> Vec<TokenTree> {
    let open = |token| match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => flatten(group.stream()),
        token => vec![token],
    };
    tokens.into_iter().flat_map(open).collect()
}
