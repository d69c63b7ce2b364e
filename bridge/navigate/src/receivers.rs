//! This module tells, by syntax alone, that a place such as `http.GetAsync(url)` is about another type's member.
//!
//! That is so if each declaration of `http` in the file has a type, and none of those is related to the member's own.
//! It is no proof, since scopes are not followed. Such places stay unverified, and are only counted instead of listed.

use std::collections::{BTreeSet, HashMap};

use symbridge_base::error::Result;
use symbridge_cache::languages::Language;
use symbridge_cache::syntax::{self, Kind, Modifiers, Node, NodeExt};
use symbridge_cache::text::words::{find_whole, is_word_char};
use symbridge_workspace::Query;

use crate::find::declarations_named;
use crate::occurrences::Site;
use crate::resolve::Target;
use crate::supertypes::base_name;

/// These stand where a type does, and say nothing of it. So does a type parameter.
const UNTELLING_TYPES: &[&str] = &["var", "dynamic", "object", "Object"];

/// Takes out of `sites` those whose receiver is of a type that is unrelated to that of `target`, and returns how many
/// they were. The sites must be in file order. Blocks.
pub fn remove_of_other_types(query: &Query, target: &Target, sites: &mut Vec<Site>) -> Result<usize> {
    let language = target.language();
    // Any type can have an extension method, and without nominal types, any can fit another by its shape.
    let has_one_family = language.linking.has_nominal_types && !target.symbol().has(Modifiers::EXTENSION);
    let Some(owner) = target.owner().filter(|owner| owner.kind.is_type() && has_one_family) else { return Ok(0) };
    // A type also gets the methods of what it dereferences to, or of a trait that an `impl` block gives it.
    if language.navigation.has_bases_in_extension_blocks {
        return Ok(0);
    }

    let own_lineage = with_ancestors(query, language, &owner.name)?;
    let mut is_related: HashMap<String, bool> = HashMap::new();
    let mut kept = Vec::new();
    for in_one_file in sites.chunk_by(|a, b| a.file.path == b.file.path) {
        let document = query.workspace.document(&in_one_file[0].file)?;
        let text = document.source.text();
        let tree = syntax::tree(document.grammar, text).ok();
        for site in in_one_file {
            let types = tree.as_ref().and_then(|tree| types_of_receiver(tree.root_node(), text, site.offset as usize));
            let mut may_be_own = types.is_none();
            for name in types.unwrap_or_default() {
                if !is_related.contains_key(name) {
                    let derives = with_ancestors(query, language, name)?.contains(&*owner.name);
                    is_related.insert(name.to_owned(), derives || own_lineage.contains(name));
                }
                may_be_own |= is_related[name];
            }
            if may_be_own {
                kept.push(site.clone());
            }
        }
    }
    let removed = sites.len() - kept.len();
    *sites = kept;
    Ok(removed)
}

/// Returns `name` with the names of all bases of the project's types that have it.
fn with_ancestors(query: &Query, language: &'static Language, name: &str) -> Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    let mut pending = vec![name.to_owned()];
    while let Some(next) = pending.pop() {
        if !names.insert(next.clone()) {
            continue;
        }
        for site in declarations_named(query, &next, language, Kind::is_type)? {
            for (document, id) in Target::around(query, &site)?.declarations {
                pending.extend(document.outline.symbols[id].bases.iter().map(|base| base_name(base).to_owned()));
            }
        }
    }
    Ok(names)
}

/// Returns the types that the file gives to the variable before the member at `offset`, or `None` if any is unknown.
fn types_of_receiver<'a>(root: Node<'_>, text: &'a str, offset: usize) -> Option<Vec<&'a str>> {
    let before = text.get(..offset)?.trim_end().strip_suffix('.')?.trim_end().trim_end_matches(['?', '!']);
    let before_receiver = before.trim_end_matches(is_word_char);
    let receiver = &before[before_receiver.len()..];
    // In `order.client.GetAsync()`, `client` is another type's member, and not the file's variable.
    if receiver.is_empty() || (before_receiver.trim_end().ends_with('.') && !before_receiver.ends_with("this.")) {
        return None;
    }

    let mut types = Vec::new();
    for start in find_whole(text, receiver, &[]) {
        let name = root.descendant_for_byte_range(start, start + receiver.len())?;
        let Some(declaration) = name.parent().filter(|parent| declares(*parent, name)) else { continue };
        types.push(type_of(declaration, text)?);
    }
    if types.is_empty() { None } else { Some(types) }
}

/// Whether `node` declares a variable, a parameter, a field or a property called `name`.
fn declares(node: Node<'_>, name: Node<'_>) -> bool {
    let is_use = ["access", "binding", "invocation", "qualified", "argument"].iter().any(|it| node.kind().contains(it));
    // A lambda's only parameter stands without a node of its own.
    !is_use && [node.field("name"), node.field("parameters")].contains(&Some(name))
}

fn type_of<'a>(declaration: Node<'_>, text: &'a str) -> Option<&'a str> {
    // In `Cart a, b;` the type stands before the list of variables.
    let holder = if declaration.kind() == "variable_declarator" { declaration.parent()? } else { declaration };
    let mut written = holder.field("type")?;
    if written.span().of(text) == "var" {
        written = declaration.part_of_kind("object_creation_expression")?.field("type")?;
    }

    let name = base_name(written.span().of(text).trim_end_matches('?'));
    // By custom a type parameter is called `T`, or has a name such as `TStore`.
    let is_parameter =
        name.strip_prefix('T').is_some_and(|rest| !rest.starts_with(char::is_lowercase)) || name.len() < 2;
    if is_parameter || UNTELLING_TYPES.contains(&name) { None } else { Some(name) }
}

#[cfg(test)]
mod tests {
    use symbridge_base::coverage::Coverage;
    use symbridge_fixture::Fixture;

    use super::*;
    use crate::occurrences::occurrences;

    /// Asserts how many uses of the name `Get` in the class `user` are of other types than `IStore`.
    #[track_caller]
    fn check(user: &str, expected: usize) {
        let types = "interface IStore : IReader { void Get(); }\ninterface IReader {}\nclass Store : Base {}\nclass Base : IStore {}";
        let fixture = Fixture::new(&format!("//- types.cs\n{types}\n//- user.cs\n{user}"));
        let target = Target { declarations: vec![(fixture.document("types.cs"), 1)] };
        let mut sites = occurrences(&fixture.query(), "Get", |_| true, &mut Coverage::syntax());
        assert_eq!(remove_of_other_types(&fixture.query(), &target, &mut sites).unwrap(), expected);
    }

    #[test]
    fn a_field_a_parameter_and_a_new_object_show_their_type() {
        check(
            "class A(Net.HttpClient? a) { Cache<int> b; void F() { var c = new Web(); a?.Get(); this.b.Get(); c\n.Get(); } }",
            3,
        );
    }

    #[test]
    fn a_related_or_unknown_type_is_kept() {
        check(
            "class A { Store a; IReader b; TStore c; void F() { var d = G(); a.Get(); b.Get(); c.Get(); d.Get(); } }",
            0,
        );
        check("class A { Web a; void F() { order.a.Get(); G().Get(); Get(); inherited.Get(); } }", 0);
        check("class A { Web a; void F(IStore a) { a.Get(); } }", 0);
        check("class A { Web a; void F() { G(a => a.Get()); } }", 0);
    }
}
