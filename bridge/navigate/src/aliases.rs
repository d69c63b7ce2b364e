//! The words by which code can mean a symbol.

use symbridge_base::coverage::Coverage;
use symbridge_base::gap::Gap;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::Kind;
use symbridge_cache::text::{RelPath, words};
use symbridge_workspace::Query;

use crate::occurrences::{Site, occurrences};
use crate::resolve::Target;

/// An alias can be exported again under another, but not for long.
const MAX_ALIASES: usize = 24;

/// Every place in the target's language that holds its name, or a name that an import gives to
/// it, in order. Blocks.
pub(crate) fn mentions(query: &Query, target: &Target, coverage: &mut Coverage) -> Vec<Site> {
    let (workspace, mut names) = (&query.workspace, own_names(target));
    // Java and Kotlin use each other's symbols, and neither's server sees the other's files.
    let family = |path: &RelPath| workspace.language_of(path).map(|it| if it == "kotlin" { "java".into() } else { it });
    let own_family = family(&target.document().path);
    let includes = |path: &RelPath| family(path) == own_family;
    let (mut sites, mut next) = (Vec::new(), 0);
    while let Some(name) = names.get(next).cloned() {
        let found = occurrences(query, &name, includes, coverage);
        for site in found.iter().filter(|site| site.is_import) {
            let alias =
                workspace.document(&site.file).ok().and_then(|document| alias_given(&document, site.offset, &name));
            names.extend(alias.filter(|alias| !names.contains(alias)));
        }
        // Where an alias is introduced, the name beside it is the use.
        let is_alias = next >= own_names(target).len();
        sites.extend(found.into_iter().filter(|site| !(is_alias && site.is_import)));
        next += 1;
        if next == MAX_ALIASES && names.len() > next {
            coverage.add(Gap::TooManyAliases { limit: MAX_ALIASES });
            break;
        }
    }
    sites.sort_by_cached_key(Site::key);
    sites
}

/// Operators, indexers and the like have none.
pub(crate) fn own_names(target: &Target) -> Vec<String> {
    let (symbol, is_csharp) = (target.symbol(), target.document().grammar.language_name() == "csharp");
    let is_spelt_out = symbol.kind != Kind::Operator
        && words::words(&symbol.name).next().is_some()
        && !(is_csharp && matches!(&*symbol.name, "this" | "extension"));
    let mut names: Vec<String> = is_spelt_out.then(|| symbol.name.to_string()).into_iter().collect();
    names.extend(target.owner().filter(|_| symbol.kind == Kind::Constructor).map(|owner| owner.name.to_string()));
    // `[Audited]` means `AuditedAttribute`.
    if is_csharp && matches!(symbol.kind, Kind::Class | Kind::Constructor) {
        names.extend(symbol.name.strip_suffix("Attribute").filter(|short| !short.is_empty()).map(str::to_owned));
    }
    names.dedup();
    names
}

/// The new name in `name as Alias`, JavaScript's `{ name: Alias }`, or `using Alias = Some.name;`.
pub fn alias_given(document: &Document, offset: u32, name: &str) -> Option<String> {
    let text = document.source.text();
    let import = document.outline.import_at(offset)?.span;
    let before = text.get(import.start as usize..offset as usize)?;
    let after = text.get(offset as usize + name.len()..import.end as usize)?.trim_start();
    let renamed = after.strip_prefix("as").filter(|rest| rest.starts_with(char::is_whitespace));
    let renamed = renamed.or_else(|| after.strip_prefix(':').filter(|rest| !rest.starts_with(':')));
    let alias = match renamed {
        Some(rest) => words::words(rest).next()?,
        None if after.starts_with([';', '<']) => words::words(before.split_once('=')?.0).last()?,
        None => return None,
    };
    (alias != "_" && alias != "default").then(|| alias.to_owned())
}

/// If an import introduces an alias at `offset`, where the name that it stands for is.
pub(crate) fn aliased_name(document: &Document, offset: u32) -> Option<u32> {
    let text = document.source.text();
    let import = document.outline.import_at(offset)?.span;
    let before = text.get(import.start as usize..offset as usize)?.trim_end();
    if let Some(original) = before.strip_suffix("as").filter(|it| it.ends_with(char::is_whitespace)) {
        return Some(import.start + words::word_spans(original).last()?.start);
    }
    let rest = text.get(offset as usize..import.end as usize)?;
    let is_assigned =
        rest.trim_start_matches(words::is_word_char).trim_start().starts_with('=') && before.ends_with("using");
    Some(offset + words::word_spans(rest.split('<').next()?).last().filter(|_| is_assigned)?.start)
}
