//! This module finds what a rename leaves of the old name: in strings, comments, markup, and members of related types.

use symbridge_base::error::Result;
use symbridge_cache::syntax::Outline;
use symbridge_cache::text::words::find_whole;
use symbridge_cache::text::{Span, any_holds};
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::resolve::Target;
use symbridge_navigate::search::Search;
use symbridge_servers::Session;
use symbridge_workspace::{Place, Query};

use super::clashes::derives_from;
use super::places::EditedPlaces;
use crate::remarks::{Note, SiteLines};

/// Returns a note on the places that still have the old name and may mean the symbol, if there are any. Blocks.
pub(super) fn find(query: &Query, session: &Session, target: &Target, edited: &EditedPlaces) -> Result<Option<Note>> {
    let name = &*target.symbol().name;
    let language = target.document().grammar.language();
    // The index knows no words in strings and comments, so the text of every file is searched. The last three
    // arguments say that no glob includes or excludes files, and that the search is not limited to code.
    let (files, _) = Search::new(&regex::escape(name), "", "", false)?.run(query, &Place::everywhere())?;

    let mut left = Vec::new();
    for file in &files {
        let Ok(document) = query.workspace.index.read(&file.path) else { continue };
        // The search for references has covered the code of the files that the server reads. What still has the name
        // there means another symbol, or is listed as unverified, and so is not listed again here.
        let is_cross_checked = document.grammar.language() == language && session.reads(&document.path);
        for at in find_whole(document.source.text(), name, &[]) {
            let span = Span::new(at, at + name.len());
            if edited.touches(&document.path, span) {
                continue;
            }
            if !is_cross_checked
                || any_holds(&document.outline.prose, span.start)
                || declares_related_member(&document.outline, span.start, target)
            {
                left.push(Site::at(&document, span.start));
            }
        }
    }
    if left.is_empty() {
        return Ok(None);
    }

    // Declarations come first, and then the places in the symbol's own language.
    left.sort_by_key(|site| (!site.is_declaration, site.file.grammar.language() != language));
    let sites = SiteLines::of(&query.workspace, &left);
    Ok(Some(Note::OldNameRemains { name: name.to_owned(), count: left.len(), sites }))
}

/// Whether the name at `offset` declares a member that may override or implement the target, or be what it overrides.
fn declares_related_member(outline: &Outline, offset: u32, target: &Target) -> bool {
    let Some(own_type) = target.owner() else { return false };
    let Some(owner_id) = outline.declared_at(offset).and_then(|id| outline.parent(id)) else { return false };
    let other_type = &outline.symbols[owner_id];
    // Any other type that has a base counts, since it may derive from the target's type through types that are not looked up here.
    let may_derive_from_own = other_type.name != own_type.name && !other_type.bases.is_empty();
    may_derive_from_own || derives_from(own_type, other_type)
}
