//! Who calls a symbol, and what it calls.

use std::collections::HashSet;
use std::sync::Arc;

use symbridge_base::coverage::Coverage;
use symbridge_cache::index::{Document, NameQuery, ParseBudget};
use symbridge_cache::syntax::SymbolId;
use symbridge_cache::text::{RelPath, Span, any_holds, words};
use symbridge_servers::{Relation, Session};
use symbridge_workspace::{Query, RequestError};

use crate::binding::Definition;
use crate::cross_check::resolve_all;
use crate::occurrences::Site;
use crate::references::{Uses, uses};
use crate::resolve::Target;
use crate::traversal::{Endpoint, Link, end_of, server_relatives};

/// Words that a parenthesis follows without their being called, in any of our languages.
const KEYWORDS: &str = "alignof and as assert async await base case catch checked class const constexpr const_cast decltype def default \
    defined del delegate delete do dynamic_cast elif else elseif except fixed fn Fn FnMut FnOnce for foreach from func function if import in instanceof \
    is lambda let lock match mut nameof new noexcept not of or pub raise reinterpret_cast return self select sizeof stackalloc static \
    static_assert static_cast super switch synchronized this throw try typeof unchecked unless until using var void when where while with yield";
/// Languages whose calls need no parentheses.
const BARE_CALL_LANGUAGES: [&str; 2] = ["bash", "ruby"];
const MAX_TYPE_ARGUMENT_BYTES: usize = 200;

pub(crate) async fn callers(
    query: &Query,
    session: Option<&Arc<Session>>,
    target: &Target,
    coverage: &mut Coverage,
) -> Result<Vec<Link>, RequestError> {
    let found = uses(query, session, target, Uses::InCode, coverage).await?;
    let confirmed = found.confirmed.into_iter().map(|site| (site, None));
    let sites = confirmed.chain(found.unverified.into_iter().map(|(site, doubt)| (site, Some(doubt))));
    let own = sites.map(|(site, doubt)| Link { call_lines: vec![site.line], ..Link::to(Endpoint::At(site), doubt) });
    Ok(own.chain(found.elsewhere.into_iter().map(|(place, _)| Link::to(Endpoint::External(place), None))).collect())
}

/// The server's outgoing calls where it has them, and the definition of each call that they leave out.
pub(crate) async fn callees(
    query: &Query,
    session: Option<&Arc<Session>>,
    target: &Target,
) -> Result<Vec<Link>, RequestError> {
    let (mut links, mut covered) = (Vec::new(), HashSet::new());
    let (asked, _) = target.loaded_name(&query.workspace);
    for (end, callee) in server_relatives(query, session, target, Relation::Callees).await? {
        let spans = session.into_iter().flat_map(|session| session.spans(&asked.source, &callee.calls)).flatten();
        // A range around `a.b.name` ends with the name.
        let ends: Vec<u32> = spans.map(|span| span.end).collect();
        links.push(Link {
            call_lines: ends.iter().map(|&end| asked.source.lines().line_of(end)).collect(),
            ..Link::to(end, None)
        });
        covered.extend(ends);
    }
    for (document, id) in &target.declarations {
        let (own, id) = (document.clone(), *id);
        let mut names = query.blocking(move |query| Ok(called_names(query, &own, id))).await?;
        names.retain(|name| document.path != asked.path || !covered.contains(&name.end));
        let sites: Vec<Site> = names.iter().map(|name| Site::at(document, name.start)).collect();
        for ((name, site), meaning) in names.iter().zip(&sites).zip(resolve_all(query, session, &sites).await?.0) {
            let name = name.of(document.source.text());
            let (end, doubt) = match meaning {
                Ok(definitions) => (callee_among(definitions, name), None),
                Err(doubt) => (Endpoint::External(name.to_owned()), Some(doubt)),
            };
            links.push(Link { call_lines: vec![site.line], ..Link::to(end, doubt) });
        }
    }
    Ok(links)
}

/// `new Order()` resolves to both the class and its constructor.
fn callee_among(mut definitions: Vec<Definition>, name: &str) -> Endpoint {
    let is_callable = |it: &Definition| matches!(it, Definition::Project(site) if site.enclosing.is_some_and(|(_, kind)| kind.is_callable()));
    definitions.sort_by_key(|definition| !is_callable(definition));
    let end = definitions.into_iter().find_map(|definition| end_of(definition, name));
    end.unwrap_or_else(|| Endpoint::External(format!("{name} (a local value)")))
}

/// The names in the declaration that are followed by an argument list, or follow `new`.
fn called_names(query: &Query, document: &Document, id: SymbolId) -> Vec<Span> {
    let (outline, text) = (&document.outline, document.source.text());
    let symbol = &outline.symbols[id];
    let has_bare_calls = BARE_CALL_LANGUAGES.contains(&document.grammar.language_name());
    let is_declared = |name: &str| {
        let lookup = |patience: ParseBudget<'_>| {
            query.workspace.index.declaring(&NameQuery::Exact(name), &[], &RelPath::root(), patience)
        };
        query.with_parse_budget(lookup).files.iter().any(|file| file.grammar == document.grammar)
    };
    let body = Span { start: symbol.name_span.end, ..symbol.extent };
    let is_call = |span: &Span| {
        let (name, before, after) = (span.of(text), &text[..span.start as usize], &text[span.end as usize..]);
        let is_member = before.ends_with('.');
        let is_keyword =
            !is_member && !before.ends_with("::") && KEYWORDS.split_whitespace().any(|keyword| keyword == name);
        let is_created = before.strip_suffix("new ").is_some_and(|it| !it.ends_with(words::is_word_char))
            && !after.starts_with(['.', '[']);
        let is_bare_call = || has_bare_calls && !before.ends_with(['$', '@', '{']) && is_declared(name);
        !is_keyword
            && !name.starts_with(|c: char| c.is_ascii_digit())
            && (begins_arguments(after) || is_created || is_bare_call())
    };
    let is_code = |span: &Span| !any_holds(&outline.prose, span.start) && outline.declared_at(span.start).is_none();
    words::word_spans(body.of(text))
        .map(|it| Span { start: body.start + it.start, end: body.start + it.end })
        .filter(is_code)
        .filter(is_call)
        .collect()
}

/// Whether `text` begins `(`, perhaps after type arguments or a macro's `!`.
fn begins_arguments(text: &str) -> bool {
    let text = text.strip_prefix("::").or_else(|| text.strip_prefix('!')).unwrap_or(text);
    if !text.starts_with('<') {
        return text.trim_start_matches([' ', '\t']).starts_with('(');
    }
    let mut depth = 0;
    for (at, c) in
        text.char_indices().take_while(|(at, c)| *at < MAX_TYPE_ARGUMENT_BYTES && !matches!(c, ';' | '{' | '=' | '\n'))
    {
        depth += i32::from(c == '<') - i32::from(c == '>');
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
