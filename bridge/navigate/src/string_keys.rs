//! This module finds the strings that name a member, such as the `"total"` of TypeScript's `Cart["total"]`.
//!
//! The index knows no words in strings, and TypeScript's servers pass over a file that has the name only in such types.

use symbridge_base::error::Result;
use symbridge_cache::syntax;
use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::find_whole;
use symbridge_workspace::Query;

use crate::occurrences::Site;
use crate::resolve::Target;
use crate::strings::holders_of;

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// Returns the keys that are the name of `target`, if that is a member. They may be another type's. Blocks.
pub(crate) fn find(query: &Query, target: &Target) -> Result<Vec<Site>> {
    let language = target.language();
    let Some(is_key_string) = language.navigation.is_key_string else { return Ok(Vec::new()) };
    if target.owner().is_none_or(|owner| owner.kind.is_callable()) {
        return Ok(Vec::new());
    }

    let name = &*target.symbol().name;
    let index = &query.workspace.index;
    let is_source =
        |path: &RelPath| index.grammar_of(path).is_some_and(|it| it.language() == language && it.can_parse());
    let mut sites = Vec::new();
    for document in holders_of(query, name, is_source)? {
        let text = document.source.text();
        let is_quoted =
            |&offset: &usize| text[..offset].ends_with(QUOTES) && text[offset + name.len()..].starts_with(QUOTES);
        let offsets: Vec<usize> = find_whole(text, name, &[]).filter(is_quoted).collect();
        // Most files that hold the name have it in no string, and need not be parsed.
        if offsets.is_empty() {
            continue;
        }
        let Ok(tree) = syntax::tree(document.grammar, text) else { continue };
        for offset in offsets {
            let with_quotes = tree.root_node().descendant_for_byte_range(offset - 1, offset + name.len() + 1);
            if with_quotes.is_some_and(|string| string.start_byte() == offset - 1 && is_key_string(string)) {
                sites.push(Site::at(&document, offset as u32));
            }
        }
    }
    Ok(sites)
}

#[cfg(test)]
mod tests {
    use symbridge_fixture::Fixture;

    use super::*;

    /// Asserts how many keys `code` has for the member `total`.
    #[track_caller]
    fn check(code: &str, expected: usize) {
        let fixture = Fixture::new(&format!("//- cart.ts\ninterface Cart {{ total: number }}\n//- user.ts\n{code}"));
        let target = Target { declarations: vec![(fixture.document("cart.ts"), 1)] };
        assert_eq!(find(&fixture.query(), &target).unwrap().len(), expected);
    }

    #[test]
    fn a_string_is_a_key_in_an_index_before_in_and_as_a_type_argument() {
        check("type A<T extends Box> = T['cart']['total'];", 1);
        check("type A = Cart['tax' | 'total'] | Omit<Cart, 'total' | 'tax'>;", 2);
        check("if ('total' in cart) cart?.[`total`];", 2);
        check("let a: Field<'total'> | Cart[('total')] = cart[b ? 'total' : 'tax'] + cart['total' as const];", 4);
    }

    #[test]
    fn other_strings_are_none() {
        check("const a = ['total']; f('total'); type B = 'total' | 'tax'; 'total'[0]; // x['total']", 0);
    }
}
