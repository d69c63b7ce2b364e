use std::fmt::Write;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use symbridge_base::error::Result;
use symbridge_base::phrases::plural;
use symbridge_base::rows::Row;
use symbridge_navigate::find::{Found, Match, find};
use symbridge_navigate::listing::{list_matches, match_row, range, tree_row};
use symbridge_navigate::name_path::{NamePath, print};
use symbridge_navigate::suggestions::suggest;
use symbridge_workspace::{Query, in_place};

use super::common::{Kinds, outlined_place};
use super::{Call, Effect, Set, Tool};
use crate::notes::annotations::Notes;
use crate::render::page::{LIST_BUDGET, Paging, SOURCE_BUDGET};
use crate::render::symbols::{info, tree};

/// With bodies, the rows get this share of the budget, so that there is room for the bodies.
const ROWS_SHARE: usize = 8;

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
    type Output = String;

    async fn call(call: Call, mut arguments: Arguments) -> Result<String> {
        let mut pattern = NamePath::read(&arguments.name_path_pattern)?;
        if arguments.match_overloads {
            pattern = pattern.leaf_only();
        }
        if arguments.substring_matching {
            pattern = pattern.as_substring();
        }
        let max_matches = arguments.max_matches.and_then(|it| usize::try_from(it).ok()).filter(|&it| it > 0);
        arguments.paging.limit = arguments.paging.limit.or(max_matches);
        let kinds = arguments.kinds.filter()?;
        let query = call.query().await?;
        let place = outlined_place(&query, &arguments.relative_path).await?;
        query
            .blocking(move |query| {
                let Found { matches, coverage } = find(query, &pattern, &place, &kinds)?;
                let (count, text) = (plural(matches.len(), "match"), arguments.name_path_pattern.trim());
                let header = format!("{count} for {text}{} {coverage}", in_place(&place));
                if !matches.is_empty() {
                    return render(query, &arguments, &header, &matches);
                }
                match suggest(query, &pattern, &place)?.as_slice() {
                    [] => Ok(header),
                    nearest => list_matches(query, &format!("{header}\nNearest:"), nearest),
                }
            })
            .await
    }
}

fn render(query: &Query, arguments: &Arguments, header: &str, matches: &[Match]) -> Result<String> {
    let budget = arguments.paging.budget(if arguments.include_body { SOURCE_BUDGET } else { LIST_BUDGET });
    let rows_budget = if arguments.include_body { budget / ROWS_SHARE } else { budget };
    let notes = Notes::load(&query.workspace);
    let page = arguments.paging.page(header, matches.len(), rows_budget, |at| {
        row(query, arguments, &notes, &matches[at], rows_budget.saturating_sub(header.len()))
    })?;
    let mut text = page.text;
    if arguments.include_body {
        append_bodies(query, &matches[page.shown], budget, &mut text)?;
    }
    Ok(text)
}

fn row(query: &Query, arguments: &Arguments, notes: &Notes, found: &Match, budget: usize) -> Result<Row> {
    /// Kept free for the line that says how to list the remaining members, and for the page's own.
    const RESERVE: usize = 250;
    let mut row = match_row(&query.workspace, found)?;
    if arguments.include_info {
        row.text += &info(&query.workspace.document(&found.file)?, found.id);
    }
    if !notes.all.is_empty() {
        row.text += &notes.rows(query.workspace.root(), &query.workspace.document(&found.file)?, found.id);
    }
    // A body shows its members already.
    if let Some(depth) = arguments.depth.checked_sub(1).filter(|_| !arguments.include_body) {
        let outline = query.workspace.outline(&found.file)?;
        let members = tree(&outline, Some(found.id), depth, false);
        for (at, node) in members.iter().enumerate() {
            let line = tree_row(&outline, node.id, node.level + 1, node.hides_members);
            if row.text.len() + line.len() + RESERVE + 2 * found.file.path.as_str().len() > budget {
                let (rest, path) = (members.len() - at, quoted(found.file.path.as_str()));
                let _ = write!(
                    row.text,
                    "\n    {rest} more members: get_symbols_overview relative_path={path} lists them in pages"
                );
                break;
            }
            let _ = write!(row.text, "\n{line}");
        }
    }
    Ok(row)
}

fn append_bodies(query: &Query, matches: &[Match], budget: usize, text: &mut String) -> Result<()> {
    let largest = if matches.len() == 1 { usize::MAX } else { query.client_env.options.max_inline_body_bytes };
    let mut sections = Vec::new();
    for found in matches {
        let document = query.workspace.document(&found.file)?;
        let (symbol, path) =
            (&document.outline.symbols[found.id], print(document.grammar, &document.outline, found.id));
        let body = document.source.with_indentation(symbol.extent).of(document.source.text());
        let (file, size) = (&document.path, body.chars().count());
        let whole = format!("\n\n{file} {} {path} hash={}\n{body}", range(symbol), document.source.hash().short());
        let needed =
            if size + 1000 > SOURCE_BUDGET { format!(" max_answer_chars={}", size + 1000) } else { String::new() };
        let (name, place) = (quoted(&path), quoted(file.as_str()));
        let pointer = format!(
            "\n\nbody omitted, {size} chars: find_symbol name_path_pattern={name} relative_path={place} include_body=true{needed}"
        );
        sections.push((Some(whole).filter(|_| body.len() <= largest), pointer));
    }
    let size = |text: &String| text.chars().count();
    let mut used = size(text) + sections.iter().map(|(_, pointer)| size(pointer)).sum::<usize>();
    for (whole, pointer) in sections {
        used -= size(&pointer);
        let section = whole.filter(|whole| used + size(whole) <= budget).unwrap_or(pointer);
        used += size(&section);
        text.push_str(&section);
    }
    Ok(())
}

fn quoted(text: &str) -> Value {
    text.into()
}
