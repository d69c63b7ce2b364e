//! This module finds who calls a symbol, and what the symbol calls.

use std::collections::HashSet;

use symbridge_base::coverage::Coverage;
use symbridge_cache::index::{Document, NameQuery};
use symbridge_cache::syntax::{Kind, SymbolId};
use symbridge_cache::text::{RelPath, Span, any_holds, words};
use symbridge_servers::Relation;
use symbridge_workspace::{Query, RequestError};

use crate::binding::{Binding, Definition};
use crate::cross_check::checked_bindings;
use crate::links::{Endpoint, Link};
use crate::occurrences::Site;
use crate::references::{Uses, find_uses};
use crate::relatives::relatives_from_server;
use crate::resolve::Target;
use crate::semantics::Semantics;

/// A `<` that is not closed within this many bytes is taken for a comparison.
const MAX_TYPE_ARGUMENT_BYTES: usize = 200;

/// Returns a link for each place that calls `target`, or passes it as a value, as in `items.Select(Format)`.
pub(crate) async fn callers(
    query: &Query,
    semantics: Option<&Semantics>,
    target: &Target,
    coverage: &mut Coverage,
) -> Result<Vec<Link>, RequestError> {
    let found = find_uses(query, semantics, target, Uses::InCode, coverage).await?;
    let mut links = Vec::new();
    for site in found.confirmed {
        links.push(Link { call_lines: vec![site.line], ..Link::confirmed(Endpoint::At(site)) });
    }
    for (site, reason) in found.unverified {
        links.push(Link { call_lines: vec![site.line], ..Link::unverified(Endpoint::At(site), reason) });
    }
    for (path, _) in found.elsewhere {
        links.push(Link::confirmed(Endpoint::External(path)));
    }
    Ok(links)
}

/// Returns a link to each thing that `target` calls.
///
/// The server's call hierarchy is asked first, if it has one. Then the text is searched for calls that the server left
/// out, and the server is asked for the definition of each.
pub(crate) async fn callees(
    query: &Query,
    semantics: Option<&Semantics>,
    target: &Target,
) -> Result<Vec<Link>, RequestError> {
    let mut links = Vec::new();
    let (asked_document, _) = target.loaded_name(&query.workspace);
    // A server's range for a call may be `name` or all of `a.b.name`, so calls are told apart by where they end.
    let mut reported_ends = HashSet::new();
    if let Some(launch) = semantics.map(Semantics::launch) {
        for (endpoint, callee) in relatives_from_server(query, semantics, target, Relation::Callees).await? {
            let mut link = Link::confirmed(endpoint);
            for span in launch.spans(&asked_document.source, &callee.calls).into_iter().flatten() {
                link.call_lines.push(asked_document.source.lines().line_of(span.end));
                reported_ends.insert(span.end);
            }
            links.push(link);
        }
    }

    for (document, id) in &target.declarations {
        let scanned = document.clone();
        let id = *id;
        let mut names = query.blocking(move |query| Ok(called_names(query, &scanned, id))).await?;
        if document.path == asked_document.path {
            names.retain(|name| !reported_ends.contains(&name.end));
        }
        links.extend(bind_calls(query, semantics, document, &names).await?);
    }
    Ok(links)
}

/// Returns a link to what each of the called `names` in `document` means.
async fn bind_calls(
    query: &Query,
    semantics: Option<&Semantics>,
    document: &Document,
    names: &[Span],
) -> Result<Vec<Link>, RequestError> {
    let sites: Vec<Site> = names.iter().map(|name| Site::at(document, name.start)).collect();
    let bindings = checked_bindings(query, semantics, &sites).await?.bindings;

    let mut links = Vec::new();
    for ((name, site), binding) in names.iter().zip(&sites).zip(bindings) {
        let name = name.of(document.source.text());
        let mut link = match binding {
            Ok(binding) => link_to_callee(binding, name),
            Err(reason) => Link::unverified(Endpoint::External(name.to_owned()), reason),
        };
        link.call_lines.push(site.line);
        links.push(link);
    }
    Ok(links)
}

/// Makes the link for a call of `name`. If `binding` has no symbol, a parameter or a local variable is what is called.
fn link_to_callee(mut binding: Binding, name: &str) -> Link {
    // `new Order()` resolves to both the class and its constructor, and it is the constructor that is called.
    binding.sort_by_key(|definition| !is_callable(definition));
    match binding.into_iter().find_map(|definition| Endpoint::by_name(definition, name)) {
        Some(end) => Link::confirmed(end),
        None => Link { is_local_value: true, ..Link::confirmed(Endpoint::External(name.to_owned())) },
    }
}

fn is_callable(definition: &Definition) -> bool {
    let Definition::Project(site) = definition else { return false };
    site.enclosing.is_some_and(|(_, kind)| kind.is_callable())
}

/// Lists the names in the declaration `id` that look as if they are called. Blocks.
fn called_names(query: &Query, document: &Document, id: SymbolId) -> Vec<Span> {
    let outline = &document.outline;
    let symbol = &outline.symbols[id];
    let mut body = Span { start: symbol.name_span.end, end: symbol.extent.end };
    // The type in `operator Money(long cents)` is no call.
    if symbol.kind == Kind::Operator {
        body.start += body.of(document.source.text()).find('(').unwrap_or(0) as u32;
    }

    let mut names = Vec::new();
    for word in words::word_spans(body.of(document.source.text())) {
        let word = Span { start: body.start + word.start, end: body.start + word.end };
        let is_in_comment_or_string = any_holds(&outline.prose, word.start);
        let is_use = !is_in_comment_or_string && outline.declared_at(word.start).is_none();
        if is_use && is_call(query, document, word) {
            names.push(word);
        }
    }
    names
}

/// Whether `word` is followed by arguments, follows `new`, or is a call in a language that needs no parentheses.
fn is_call(query: &Query, document: &Document, word: Span) -> bool {
    let rules = &document.grammar.language().navigation;
    let text = document.source.text();
    let name = word.of(text);
    let before = &text[..word.start as usize];
    let after = &text[word.end as usize..];

    // A member can be named like a keyword, as in `promise.catch(f)`.
    let is_qualified = before.ends_with('.') || before.ends_with("::");
    let is_keyword = !is_qualified && rules.keywords_before_parentheses.contains(&name);
    if is_keyword || name.starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    if begins_arguments(after) {
        return true;
    }

    // `new Shop.Order` does not create `Shop`, and `new Order[3]` calls no constructor.
    let follows_new = before.strip_suffix("new ").is_some_and(|earlier| !earlier.ends_with(words::is_word_char));
    if follows_new && !after.starts_with(['.', '[']) {
        return true;
    }

    // In a language such as Ruby or Bash, any word could be a call. So a word counts only if the project declares it,
    // and it is no variable, as `$name`, `@name` and `${name}` are.
    rules.has_calls_without_parentheses && !before.ends_with(['$', '@', '{']) && is_declared(query, document, name)
}

/// Whether any file with the grammar of `document` declares `name`. Blocks.
fn is_declared(query: &Query, document: &Document, name: &str) -> bool {
    let index = &query.workspace.index;
    let lookup =
        query.with_parse_budget(|budget| index.declaring(&NameQuery::Exact(name), &[], &RelPath::root(), budget));
    lookup.files.iter().any(|file| file.grammar == document.grammar)
}

/// Whether `text` begins with `(`, perhaps after type arguments or a macro's `!`: `<int>(`, `::<u8>(` or `!(`.
fn begins_arguments(text: &str) -> bool {
    let text = text.strip_prefix("::").or_else(|| text.strip_prefix('!')).unwrap_or(text);
    if !text.starts_with('<') {
        return text.trim_start_matches([' ', '\t']).starts_with('(');
    }

    let mut depth = 0;
    for (at, c) in text.char_indices().take_while(|(at, _)| *at < MAX_TYPE_ARGUMENT_BYTES) {
        match c {
            // These hardly occur in type arguments, so the `<` is a comparison, as in `a <b; f(x)`.
            ';' | '{' | '=' | '\n' => return false,
            '<' => depth += 1,
            '>' => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return text[at + 1..].starts_with('(');
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::begins_arguments;

    #[test]
    fn type_arguments_are_told_from_comparisons() {
        for call in ["(1)", " ()", "<List<int>>(x)", "::<u8>()", "!(x)"] {
            assert!(begins_arguments(call), "{call}");
        }
        for other in [".Next()", " < b; f(x)", "<int> list = f(1)", "::Item", "\n(next)"] {
            assert!(!begins_arguments(other), "{other}");
        }
    }
}
