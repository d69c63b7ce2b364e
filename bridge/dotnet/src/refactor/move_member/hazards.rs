//! Finds what speaks against a move although its result might compile.
//!
//! A name is "captured" if it still compiles after the move, but means something else. A bare `Sum()` in the member is
//! captured if the destination has a `Sum` of its own.

use symbridge_base::error::Result;
use symbridge_cache::syntax::{Kind, Modifiers, NodeExt, Symbol, SymbolId};
use symbridge_cache::text::Span;
use symbridge_edit::{Draft, ImplicitUse, Note, Objection, implicit};
use symbridge_navigate::links::Endpoint;
use symbridge_navigate::occurrences::Site;
use symbridge_workspace::Query;

use super::model::{Move, Name};
use super::scopes;
use crate::csharp::{ParsedFile, descendants};
use crate::refactor::names::is_unqualified;
use crate::refactor::planning::{lines_of, owner_name};

/// Adds the objections and notes to `draft`. Blocks.
pub(super) fn report(query: &Query, the_move: &Move, draft: &mut Draft) -> Result<()> {
    let member = the_move.member.symbol();
    let destination = the_move.destination.name_path();
    let old_file = ParsedFile::of(the_move.member.document().clone())?;

    if let Some(reason) = implicit_use(the_move) {
        draft.objections.push(Objection::MayHaveToStay { name: member.name.to_string(), reason });
    }

    let mut captured = Vec::new();
    for (document, id) in &the_move.destination.declarations {
        let part = ParsedFile::of(document.clone())?;
        captured.extend(names_captured_by_destination(query, the_move, &old_file, &part, *id));
        captured.extend(names_captured_by_member(the_move, &part, *id));
    }
    captured.extend(scopes::captured_names(query, the_move, &old_file)?);
    captured.extend(base_keywords(the_move, &old_file)?);
    if let Some(sites) = lines_of(query, captured) {
        draft.objections.push(Objection::NamesChangeMeaning { destination: destination.clone(), sites });
    }

    if !the_move.is_static()
        && let Some(sites) = lines_of(query, members_left_behind(query, the_move, &old_file))
    {
        draft.objections.push(Objection::UsesMembersLeftBehind { sites });
    }
    if has_call_in_initializer(member, old_file.source()) {
        draft.notes.push(Note::InitializerMoves { destination });
    }
    Ok(())
}

/// Why something other than code may look for the member where it is.
fn implicit_use(the_move: &Move) -> Option<ImplicitUse> {
    if let Some(reason) = implicit::by_language(&the_move.member) {
        return Some(reason);
    }
    // An instance member is inherited, so its old type still has it.
    if the_move.is_static() { implicit::by_attribute(&the_move.member) } else { None }
}

/// The bare names in the member that would come to mean a member of the destination's part `id`.
fn names_captured_by_destination(
    query: &Query,
    the_move: &Move,
    old_file: &ParsedFile,
    part: &ParsedFile,
    id: SymbolId,
) -> Vec<Site> {
    let members = part.document.outline.children(Some(id)).map(|child| part.symbol(child));
    // A constructor has the name of its type, and captures nothing: that name goes on meaning the type.
    let declared: Vec<&str> =
        members.filter(|member| member.kind != Kind::Constructor).map(|member| &*member.name).collect();

    let mut captured = Vec::new();
    for Name { site, meaning } in &the_move.names {
        let Some(name) = old_file.token_at(site.offset) else { continue };
        if is_unqualified(name) && declared.contains(&old_file.text(name)) && can_be_captured(query, the_move, meaning)
        {
            captured.push(site.clone());
        }
    }
    captured
}

/// Whether a member of the destination could take the place of what a bare name means.
fn can_be_captured(query: &Query, the_move: &Move, meaning: &Option<Endpoint>) -> bool {
    match meaning {
        Some(Endpoint::At(site)) => {
            // A local or a parameter moves with the member, and still hides any member of the destination.
            let is_local = the_move.is_in_member(site);
            // A member of one of the project's types gets that type's name in front, so it is safe too. That leaves
            // declarations outside every type, such as a top-level class, whose names stay bare.
            site.is_declaration && !is_local && member_at(query, site).is_none()
        }
        Some(Endpoint::External(_)) => true,
        None => false,
    }
}

/// The places in the destination's part `id` where the member's name stands alone and means something else.
fn names_captured_by_member(the_move: &Move, part: &ParsedFile, id: SymbolId) -> Vec<Site> {
    let document = &part.document;
    let name = &the_move.member.symbol().name;
    let mut captured = Vec::new();
    for span in document.outline.occurrences_in(document.grammar, part.source(), part.symbol(id).extent, name) {
        if !part.token_at(span.start).is_some_and(is_unqualified) {
            continue;
        }
        let site = Site::at(document, span.start);
        let means_member = the_move.uses.iter().any(|known| known.key() == site.key());
        // A declaration is not looked up, so it keeps its meaning. The member's own text is among these places if its
        // old type is nested in the destination, and is checked with the member's other names.
        if !site.is_declaration && !the_move.is_in_member(&site) && !means_member {
            captured.push(site);
        }
    }
    captured
}

/// Each `base` in the member. After the move it would mean the base class of the destination.
fn base_keywords(the_move: &Move, old_file: &ParsedFile) -> Result<Vec<Site>> {
    let (document, id) = the_move.member_declaration();
    let keywords =
        descendants(old_file.declaration(id)?).filter(|node| node.child_count() == 0 && node.kind() == "base");
    Ok(keywords.map(|keyword| Site::at(document, keyword.span().start)).collect())
}

/// The places where a member on its way to a base class uses other instance members of its old type.
fn members_left_behind(query: &Query, the_move: &Move, old_file: &ParsedFile) -> Vec<Site> {
    let mut sites = Vec::new();
    for Name { site, meaning } in &the_move.names {
        let Some(Endpoint::At(declaration)) = meaning else { continue };
        let Some(Member { owner, symbol }) = member_at(query, declaration) else { continue };
        // An override has a declaration further up, which the base class may see. So it does not count as left behind.
        let is_only_in_old_type = *owner == *owner_name(&the_move.member)
            && matches!(symbol.kind, Kind::Method | Kind::Property | Kind::Field | Kind::Event)
            && !symbol.modifiers.intersects(Modifiers::STATIC | Modifiers::OVERRIDE);
        // `other.Total` works from anywhere, and what the member declares itself moves with it, as in a recursive call.
        if is_only_in_old_type && is_on_this(old_file, site.offset) && !the_move.is_in_member(declaration) {
            sites.push(site.clone());
        }
    }
    sites
}

/// Whether the name at `offset` is written as `Total` or `this.Total`, and not as `other.Total`.
fn is_on_this(file: &ParsedFile, offset: u32) -> bool {
    file.token_at(offset).is_some_and(is_unqualified)
        || Span { start: 0, end: offset }.of(file.source()).ends_with("this.")
}

/// Whether `member` is like `int count = Load();`, where it may matter when that runs. `int Count => Load();` is not.
fn has_call_in_initializer(member: &Symbol, source: &str) -> bool {
    let after_name = Span { start: member.name_span.end, end: member.extent.end }.of(source);
    let Some((_, value)) = after_name.split_once('=') else { return false };
    matches!(member.kind, Kind::Field | Kind::Property) && value.contains('(') && !value.starts_with('>')
}

struct Member {
    /// The name of the type that has it.
    owner: Box<str>,
    symbol: Symbol,
}

/// The member of a type that is declared at `site`.
fn member_at(query: &Query, site: &Site) -> Option<Member> {
    if !site.is_declaration {
        return None;
    }
    let outline = query.workspace.outline(&site.file).ok()?;
    let id = site.symbol()?;
    let owner = outline.symbols.get(outline.parent(id)?).filter(|owner| owner.kind.is_type())?;
    Some(Member { owner: owner.name.clone(), symbol: outline.symbols.get(id)?.clone() })
}
