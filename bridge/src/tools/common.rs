//! Arguments and answers that several tools share.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_cache::syntax::Kind;

use crate::error::{Code, Result};
use crate::navigate::Query;
use crate::navigate::find::{KindFilter, Match};
use crate::navigate::name_path::NamePath;
use crate::navigate::resolve::{Resolution, Target, resolve};
use crate::navigate::server_outline::complete_outline;
use crate::render::lines::Context;
use crate::render::page::Paging;
use crate::render::symbols::match_row;
use crate::workspace::Place;

const LISTED_IN_ERRORS: usize = 20;
const LSP_KINDS: std::ops::RangeInclusive<i64> = 1..=26;

#[derive(Deserialize, JsonSchema)]
pub(super) struct NoArguments {}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(super) struct OneSymbol {
    /// The symbol: Method, Class/Method, Method[1] or Method(int, string).
    pub(super) name_path: String,
    /// The file or folder that declares it, if the name is not enough.
    #[serde(default)]
    pub(super) relative_path: String,
}

impl OneSymbol {
    pub(super) const ALIASES: &[(&str, &str)] = &[("name_path_pattern", "name_path")];

    pub(super) async fn resolve(&self, query: &Query) -> Result<Target> {
        let (place, text) = (outlined_place(query, &self.relative_path).await?, self.name_path.clone());
        query.blocking(move |query| one_symbol(query, &text, &place)).await
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(super) struct Kinds {
    /// Only these kinds, such as class, interface, method, function, property, field; or LSP numbers.
    #[serde(default)]
    include_kinds: Vec<String>,
    /// Not these kinds.
    #[serde(default)]
    exclude_kinds: Vec<String>,
}

impl Kinds {
    pub(super) fn filter(&self) -> Result<KindFilter> {
        let read = |spellings: &[String]| {
            spellings.iter().filter_map(|it| read_kind(it).transpose()).collect::<Result<Vec<_>>>()
        };
        let include = if self.include_kinds.is_empty() { None } else { Some(read(&self.include_kinds)?) };
        Ok(KindFilter { include, exclude: read(&self.exclude_kinds)? })
    }
}

/// `None` for a kind of the protocol that no declaration has.
fn read_kind(spelling: &str) -> Result<Option<Kind>> {
    if let Some(number) = spelling.trim().parse().ok().filter(|number| LSP_KINDS.contains(number)) {
        return Ok(Kind::from_number(number));
    }
    Kind::from_name(spelling).map(Some).ok_or_else(|| {
        let known: Vec<_> = Kind::all().map(Kind::name).collect();
        Code::InvalidArgument.error(format!("there is no kind {spelling:?}. Use one of: {}", known.join(", ")))
    })
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
pub(super) struct ContextLines {
    /// Lines to show above each row.
    #[serde(default)]
    #[schemars(range(max = 500))]
    context_lines_before: u32,
    /// Lines to show below each row.
    #[serde(default)]
    #[schemars(range(max = 500))]
    context_lines_after: u32,
}

impl From<ContextLines> for Context {
    fn from(lines: ContextLines) -> Self {
        Self { before: lines.context_lines_before, after: lines.context_lines_after }
    }
}

pub(super) fn name_path(text: &str) -> Result<NamePath> {
    NamePath::parse(text).map_err(|problem| {
        Code::InvalidArgument.error(format!(
            "the name path cannot be read: {problem}. Write it like Method, Class/Method[1] or Method(int, string)"
        ))
    })
}

/// The place that `relative_path` names. If it is a file, its outline is as whole as it can be made.
pub(super) async fn outlined_place(query: &Query, relative_path: &str) -> Result<Place> {
    let place = query.workspace.place(relative_path)?;
    complete_outline(query, &place).await?;
    Ok(place)
}

/// ` in src/Core`, or nothing for the whole project.
pub(super) fn in_place(place: &Place) -> String {
    match (place.path.is_root(), place.is_ignored) {
        (true, _) => String::new(),
        (false, false) => format!(" in {}", place.path),
        (false, true) => format!(" in the ignored file {}", place.path),
    }
}

pub(super) fn list_matches(query: &Query, header: &str, matches: &[Match]) -> Result<String> {
    let shown = matches.len().min(LISTED_IN_ERRORS);
    let page = Paging::default().page(header, shown, usize::MAX, |at| match_row(&query.workspace, &matches[at]))?;
    Ok(if shown < matches.len() {
        format!("{}\nand {} more, which find_symbol lists", page.text, matches.len() - shown)
    } else {
        page.text
    })
}

/// The one symbol that `text` names, or an error that shows what could be meant.
pub(super) fn one_symbol(query: &Query, text: &str, place: &Place) -> Result<Target> {
    const NEXT: &str = "Pass one of these as name_path, with its file as relative_path";
    match resolve(query, &name_path(text)?, place)? {
        Resolution::One(target) => Ok(target),
        Resolution::Several(matches) => {
            let header = format!("{text} names {} symbols{}", matches.len(), in_place(place));
            Err(Code::Ambiguous.error(format!("{}\n{NEXT}", list_matches(query, &header, &matches)?)))
        }
        Resolution::None { nearest, coverage } => {
            let header = format!("no symbol {text}{} {coverage}", in_place(place));
            Err(Code::NotFound.error(match nearest.as_slice() {
                [] => format!("{header}. Look for it with find_symbol and substring_matching=true, or with get_symbol_info if it is a library's"),
                nearest => format!("{}\n{NEXT}", list_matches(query, &format!("{header}. Nearest:"), nearest)?),
            }))
        }
    }
}
