//! Arguments and answers that several tools share.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_cache::syntax::Kind;
use symbridge_navigate::find::KindFilter;
use symbridge_navigate::listing::list_matches;
use symbridge_navigate::name_path::NamePath;
use symbridge_navigate::resolve::{PASS_ONE, Resolution, Target, no_such_symbol, resolve};
use symbridge_navigate::server_outline::complete_outline;
use symbridge_workspace::{Place, Query, in_place};

pub(super) use super::paging::Tokens;
use crate::render::lines::Context;

const LSP_KINDS: std::ops::RangeInclusive<i64> = 1..=26;

#[derive(Deserialize, JsonSchema)]
pub(super) struct NoArguments {}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(super) struct OneSymbol {
    /// Such as Class/Method.
    pub(super) name_path: String,
    /// Its file or folder, if needed.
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
    /// Only these, such as class or method.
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
    /// Lines above a row.
    #[serde(default)]
    #[schemars(range(max = 500))]
    context_lines_before: u32,
    /// Lines below a row.
    #[serde(default)]
    #[schemars(range(max = 500))]
    context_lines_after: u32,
}

impl From<ContextLines> for Context {
    fn from(lines: ContextLines) -> Self {
        Self { before: lines.context_lines_before, after: lines.context_lines_after }
    }
}

pub(super) fn ten_minutes() -> u64 {
    600
}

/// The place that `relative_path` names. If it is a file, its outline is as whole as it can be made.
pub(super) async fn outlined_place(query: &Query, relative_path: &str) -> Result<Place> {
    let place = query.workspace.place(relative_path)?;
    complete_outline(query, &place).await?;
    Ok(place)
}

/// The one symbol that `text` names, or an error that shows what could be meant.
pub(super) fn one_symbol(query: &Query, text: &str, place: &Place) -> Result<Target> {
    let pattern = NamePath::read(text)?;
    match resolve(query, &pattern, place)? {
        Resolution::One(target) => Ok(target),
        Resolution::Several(matches) => {
            let header = format!("{text} names {} symbols{}", matches.len(), in_place(place));
            Err(Code::Ambiguous.error(format!("{}\n{PASS_ONE}", list_matches(query, &header, &matches)?)))
        }
        Resolution::None => Err(no_such_symbol(query, &pattern, text, place)),
    }
}
