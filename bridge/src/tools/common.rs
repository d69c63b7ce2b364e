//! The arguments that several tools share, and how they are read.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_cache::syntax::Kind;
use symbridge_navigate::find::KindFilter;
use symbridge_navigate::listing::Shortlist;
use symbridge_navigate::name_path::NamePath;
use symbridge_navigate::resolve::{PASS_ONE, Resolution, Target, no_such_symbol, resolve};
use symbridge_navigate::server_outline::complete_outline;
use symbridge_workspace::{Place, Query, in_place};

/// No more of a command's output is kept, whatever size of answer is asked for.
pub(super) const MAX_OUTPUT_BYTES: usize = 8 << 20;

/// The numbers that the Language Server Protocol gives to kinds of symbol.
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

    /// The symbol that these arguments name, or an error that shows what could be meant.
    pub(super) async fn resolve(&self, query: &Query) -> Result<Target> {
        let place = outlined_place(query, &self.relative_path).await?;
        let name_path = self.name_path.clone();
        query.blocking(move |query| one_symbol(query, &name_path, &place)).await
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
        let include = if self.include_kinds.is_empty() { None } else { Some(read_kinds(&self.include_kinds)?) };
        Ok(KindFilter { include, exclude: read_kinds(&self.exclude_kinds)? })
    }
}

/// Reads kinds by their names, or by their numbers in the protocol.
fn read_kinds(spellings: &[String]) -> Result<Vec<Kind>> {
    let mut kinds = Vec::new();
    for spelling in spellings {
        if let Ok(number) = spelling.trim().parse()
            && LSP_KINDS.contains(&number)
        {
            // The protocol has kinds that no declaration has. They match nothing, but are no mistake.
            kinds.extend(Kind::from_number(number));
        } else if let Some(kind) = Kind::from_name(spelling) {
            kinds.push(kind);
        } else {
            let known: Vec<_> = Kind::all().map(Kind::name).collect();
            let message = format!("there is no kind {spelling:?}. Use one of: {}", known.join(", "));
            return Err(Code::InvalidArgument.error(message));
        }
    }
    Ok(kinds)
}

/// The default of a switch that is on.
pub(super) fn yes() -> bool {
    true
}

/// The default of `timeout_seconds` for a build or a test run.
pub(super) fn ten_minutes() -> u64 {
    600
}

/// The place that `relative_path` names. If it is a file that our grammars cannot outline, or only in part, a language
/// server is first asked to fill in its outline.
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
            let list = Shortlist::of(&query.workspace, &matches)?.text(&header);
            Err(Code::Ambiguous.error(format!("{list}\n{PASS_ONE}")))
        }
        Resolution::None => Err(no_such_symbol(query, &pattern, text, place)),
    }
}
