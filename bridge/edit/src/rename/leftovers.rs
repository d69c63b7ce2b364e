//! What a rename leaves of the old name: in strings, comments, markup, and members of related types.

use symbridge_base::error::Result;
use symbridge_cache::text::words::{find_whole, words};
use symbridge_cache::text::{Span, any_holds};
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::resolve::Target;
use symbridge_navigate::search::Search;
use symbridge_servers::Session;
use symbridge_workspace::{Place, Query};

use super::EditedPlaces;
use crate::{Note, SiteLines};

/// Other places in the language's code were shown by the audit to mean something else, or are
/// listed as unverified. Blocks.
pub(super) fn describe(
    query: &Query,
    session: &Session,
    target: &Target,
    edited: &EditedPlaces,
) -> Result<Option<Note>> {
    let (name, language) = (&*target.symbol().name, target.document().grammar.language_name());
    let (files, _) = Search::new(&regex::escape(name), "", "", false)?.run(query, &Place::everywhere())?;
    let mut left = Vec::new();
    for document in files.iter().filter_map(|file| query.workspace.index.read(&file.path).ok()) {
        let outline = &document.outline;
        let is_audited = document.grammar.language_name() == language && session.reads(&document.path);
        // It may override or implement the renamed member, or be what that overrides.
        let is_relative = |offset: u32| {
            let owners = outline.declared_at(offset).and_then(|id| outline.parent(id)).zip(target.owner());
            owners.is_some_and(|(other, own)| {
                let other = &outline.symbols[other];
                other.name != own.name && !other.bases.is_empty()
                    || own.bases.iter().any(|base| words(base).any(|word| word == &*other.name))
            })
        };
        let places = find_whole(document.source.text(), name, &[]).map(|at| Span::new(at, at + name.len()));
        let places = places.filter(|it| !edited.touch(&document.path, *it));
        let places = places.filter(|it| !is_audited || any_holds(&outline.prose, it.start) || is_relative(it.start));
        left.extend(places.map(|it| Site::at(&document, it.start)));
    }
    left.sort_by_key(|site| (!site.is_declaration, !site.file.grammar.language_name().eq(language)));
    Ok((!left.is_empty()).then(|| Note::OldNameRemains {
        name: name.to_owned(),
        count: left.len(),
        sites: SiteLines::of(&query.workspace, &left),
    }))
}
