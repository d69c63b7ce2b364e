//! Hides from the C and C++ grammars what only a preprocessor could make sense of.
//!
//! One unknown macro, as in `class API Cart {`, can cost the grammar a whole class. So conditional
//! directives are blanked, which leaves their branches one after another, and so are names in
//! capitals that stand where no name could.

mod directives;
mod macros;

pub(in crate::languages) use macros::is_macro;

pub(in crate::languages) fn mask(text: &str) -> Vec<u8> {
    let mut masked = text.as_bytes().to_vec();
    let code = directives::hide_directives(text, &mut masked);
    macros::hide_macros(&code, &mut masked);
    masked
}
