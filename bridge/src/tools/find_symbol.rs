//! `find_symbol` finds declarations by their name path.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::Result;
use symbridge_navigate::find::{Found, KindFilter, Match, find};
use symbridge_navigate::listing::{Declaration, Shortlist};
use symbridge_navigate::name_path::NamePath;
use symbridge_navigate::suggestions::suggest;
use symbridge_navigate::tree::{OutlineEntry, TreeNode, tree};
use symbridge_workspace::{Place, Query};

use super::common::{Kinds, outlined_place};
use super::declarations::{body_of, details_of};
use super::excerpts::ROOM_FOR_HEADINGS;
use super::paging::{LIST_BUDGET, Paging, SOURCE_BUDGET};
use super::{Call, Effect, Set, Tool};
use crate::notes::annotations::Notes;
use crate::render::Answer;
use crate::render::listing::{Header, ToRow};
use crate::render::symbols::match_body;
use crate::results::page::{Listing, Page};
use crate::results::symbols::{Body, FoundSymbols, Members, OmittedBody, ShownBody, SymbolMatch, SymbolSearch};

/// With bodies, the rows get one part in this many of the budget, so that there is room for the bodies.
const ROWS_SHARE: usize = 8;

/// A row keeps this many bytes free for the line that says how to list its other members, and for the page's footer.
const ROOM_FOR_FOOTERS: usize = 250;

pub(super) struct FindSymbol;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// Method, Class/Method, /Namespace/Class/Method, Method[1] or Method(int, string). * and ? are wildcards.
    name_path_pattern: String,
    /// Only this file or folder.
    #[serde(default)]
    relative_path: String,
    /// Levels of members to list.
    #[serde(default)]
    depth: usize,
    /// Print each match's source.
    #[serde(default)]
    include_body: bool,
    /// Add full path, visibility, bases, attributes and doc comment.
    #[serde(default)]
    include_info: bool,
    /// Match any part of a name, in any case.
    #[serde(default)]
    substring_matching: bool,
    /// Match by the last name alone: every overload, in every type.
    #[serde(default)]
    match_overloads: bool,
    #[serde(flatten)]
    kinds: Kinds,
    /// The same as limit.
    #[schemars(range(min = -1))]
    max_matches: Option<i64>,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for FindSymbol {
    const NAME: &str = "find_symbol";
    const SET: Set = Set::Navigate;
    const EFFECT: Effect = Effect::Read;
    const IS_CORE: bool = true;
    const ALIASES: &[(&str, &str)] = &[("name_path", "name_path_pattern")];
    const DESCRIPTION: &str = "Find where a symbol is declared: file, lines and signature, best first; its source \
        with include_body. Use it instead of grep: it takes milliseconds and skips comments, strings and call sites.";

    type Arguments = Arguments;
    type Output = FoundSymbols;

    async fn call(call: Call, mut arguments: Arguments) -> Result<FoundSymbols> {
        let mut pattern = NamePath::read(&arguments.name_path_pattern)?;
        if arguments.match_overloads {
            pattern = pattern.leaf_only();
        }
        if arguments.substring_matching {
            pattern = pattern.as_substring();
        }
        // `max_matches` stands in for a missing `limit`. The values 0 and -1 set none.
        if arguments.paging.limit.is_none()
            && let Some(Ok(max_matches @ 1..)) = arguments.max_matches.map(usize::try_from)
        {
            arguments.paging.limit = Some(max_matches);
        }
        let kinds = arguments.kinds.filter()?;

        let query = call.query().await?;
        let place = outlined_place(&query, &arguments.relative_path).await?;
        query.blocking(move |query| search(query, &pattern, &place, &kinds, &arguments)).await
    }
}

fn search(
    query: &Query,
    pattern: &NamePath,
    place: &Place,
    kinds: &KindFilter,
    arguments: &Arguments,
) -> Result<FoundSymbols> {
    let Found { matches, coverage } = find(query, pattern, place, kinds)?;
    let typed = arguments.name_path_pattern.trim().to_owned();
    let summary = SymbolSearch { pattern: typed, place: place.into(), matches: matches.len(), coverage };
    if !matches.is_empty() {
        return list(query, summary, &matches, arguments);
    }

    let suggestions = suggest(query, pattern, place)?;
    let nearest = if suggestions.is_empty() { None } else { Some(Shortlist::of(&query.workspace, &suggestions)?) };
    let page = Page { rows: Vec::new(), skipped_rows: 0, total_rows: 0, next_cursor: None, has_list_changed: false };
    Ok(FoundSymbols { listing: Listing { summary, page }, bodies: Vec::new(), nearest })
}

fn list(query: &Query, summary: SymbolSearch, matches: &[Match], arguments: &Arguments) -> Result<FoundSymbols> {
    let mut request = arguments.paging.request(if arguments.include_body { SOURCE_BUDGET } else { LIST_BUDGET });
    let whole_budget = request.budget;
    if arguments.include_body {
        request.budget /= ROWS_SHARE;
    }

    let notes = Notes::load(&query.workspace);
    let row_budget = request.budget.saturating_sub(summary.header().len());
    let listing = request
        .list(summary, matches.len(), |position| row(query, &matches[position], &notes, arguments, row_budget))?;

    let mut bodies = Vec::new();
    if arguments.include_body {
        let page = &listing.page;
        let shown = matches.get(page.skipped_rows..page.skipped_rows + page.rows.len()).unwrap_or_default();
        bodies = fitting_bodies(query, shown, listing.text().chars().count(), whole_budget)?;
    }
    Ok(FoundSymbols { listing, bodies, nearest: None })
}

/// Makes one row. Its members are listed as long as its text stays within `budget`.
fn row(query: &Query, found: &Match, notes: &Notes, arguments: &Arguments, budget: usize) -> Result<SymbolMatch> {
    let workspace = &query.workspace;
    let declaration = Declaration::of_match(workspace, found)?;
    let mut row = SymbolMatch { declaration, info: None, notes: Vec::new(), members: None };
    if arguments.include_info {
        row.info = Some(details_of(&workspace.document(&found.file)?, found.id));
    }
    // Most projects have no notes, and then the file need not be read.
    if !notes.all.is_empty() {
        row.notes = notes.attached_to(workspace.root(), &workspace.document(&found.file)?, found.id);
    }
    // A body shows the members already, so they are not listed beside one.
    if arguments.depth > 0 && !arguments.include_body {
        // The path is printed above the row, and again in the line about the members that are left out.
        let used = row.to_row().text.len() + ROOM_FOR_FOOTERS + 2 * found.file.path.as_str().len();
        row.members = Some(fitting_members(query, found, arguments.depth, budget.saturating_sub(used))?);
    }
    Ok(row)
}

/// The members down to `depth`, or the first of them whose lines fit in `room` bytes.
fn fitting_members(query: &Query, found: &Match, depth: usize, mut room: usize) -> Result<Members> {
    let outline = query.workspace.outline(&found.file)?;
    // `tree` counts the declaration's own members as level 0. For `depth` and in the answer, they are level 1.
    let sees_through_containers = false;
    let nodes = tree(&outline, Some(found.id), depth - 1, sees_through_containers);
    let mut members = Members { rows: Vec::new(), total_rows: nodes.len() };
    for node in nodes {
        let entry = OutlineEntry::new(&outline, TreeNode { level: node.level + 1, ..node });
        let length = entry.to_string().len();
        if length > room {
            break;
        }
        room = room.saturating_sub(length + "\n".len());
        members.rows.push(entry);
    }
    Ok(members)
}

/// The body of each match, or how to get it if it does not fit. The rows have `used` some of the `budget` already.
fn fitting_bodies(query: &Query, matches: &[Match], mut used: usize, budget: usize) -> Result<Vec<Body>> {
    // One large body must not crowd out the others.
    let max_bytes = if matches.len() == 1 { usize::MAX } else { query.client_env.options.max_inline_body_bytes };
    let mut sources = Vec::new();
    for found in matches {
        sources.push(body_of(&query.workspace.document(&found.file)?, found.id));
    }

    // All begin as omitted, so that there is sure to be room for saying so. Then each in turn is shown instead, if the
    // answer still fits.
    let mut bodies: Vec<Body> = sources.iter().map(omitted).collect();
    used += bodies.iter().map(size).sum::<usize>();
    for (body, source) in bodies.iter_mut().zip(sources) {
        if source.code.len() > max_bytes {
            continue;
        }
        let shown = Body::Shown(source);
        let used_if_shown = used - size(body) + size(&shown);
        if used_if_shown <= budget {
            used = used_if_shown;
            *body = shown;
        }
    }
    Ok(bodies)
}

fn omitted(body: &ShownBody) -> Body {
    let chars = body.code.chars().count();
    let needed = chars + ROOM_FOR_HEADINGS;
    let max_answer_chars = if needed > SOURCE_BUDGET { Some(needed) } else { None };
    Body::Omitted(OmittedBody { path: body.path.clone(), name_path: body.name_path.clone(), chars, max_answer_chars })
}

fn size(body: &Body) -> usize {
    match_body(body).chars().count()
}
