//! What an upgrade of a NuGet package would break.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::Result;
use symbridge_base::phrases::plural;
use symbridge_base::rows::{Row, UNVERIFIED, excerpt};
use symbridge_dotnet::packages;
use symbridge_dotnet::packages::uses::{Uses, uses};
use symbridge_dotnet::packages::{Difference, Upgrade};
use symbridge_navigate::occurrences::Site;
use symbridge_workspace::Query;

use super::find_referencing_symbols::Mode;
use super::{Call, Effect, Set, Tool};
use crate::render;
use crate::render::page::{LIST_BUDGET, Paging};

pub(super) struct DiffPackageApi;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// Its id, such as Newtonsoft.Json.
    package: String,
    /// By default the one that the project files name.
    #[serde(default)]
    from_version: String,
    /// The version to compare it with.
    to_version: String,
    /// Such as net8.0. By default the newest that both have.
    #[serde(default)]
    framework: String,
    /// syntax: list uses by name, without a server.
    #[serde(default)]
    mode: Mode,
    #[serde(flatten)]
    paging: Paging,
}

enum Entry<'a> {
    Change(&'static str, &'a Difference),
    Use(&'static str, &'a Site),
}

impl Tool for DiffPackageApi {
    const NAME: &str = "diff_package_api";
    const SET: Set = Set::Dotnet;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "Before upgrading a NuGet package: the breaking and additive changes to its public API \
        between two versions in the local cache, and the places in this repository that name something broken.";

    type Arguments = Arguments;
    type Output = String;

    async fn call(call: Call, arguments: Arguments) -> Result<String> {
        let (query, name) = (call.query().await?, arguments.package.trim().to_owned());
        let Arguments { package, from_version, to_version, framework, mode, paging } = arguments;
        let find = move |query: &Query| {
            packages::builds(query, package.trim(), from_version.trim(), to_version.trim(), framework.trim())
        };
        let (old, new) = query.blocking(find).await?;
        let upgrade = packages::upgrade(&query, old, new).await?;
        let found = uses(&query, &upgrade.breaking, matches!(mode, Mode::Semantic)).await?;
        query.blocking(move |query| answer(query, &name, &upgrade, found, &paging)).await
    }
}

fn answer(query: &Query, name: &str, upgrade: &Upgrade, found: Uses, paging: &Paging) -> Result<String> {
    let Uses { mut confirmed, mut unverified, mut coverage } = found;
    coverage.add_all(upgrade.gaps.iter().cloned());
    [&mut confirmed, &mut unverified]
        .into_iter()
        .for_each(|it| it.dedup_by(|a, b| a.file.path == b.file.path && a.line == b.line));
    let header = format!(
        "{} and {} additive in {name} {}; {} here may be affected {coverage}",
        plural(upgrade.breaking.len(), "breaking change"),
        upgrade.additive.len(),
        render::packages::versions(upgrade),
        plural(confirmed.len() + unverified.len(), "line"),
    );
    let limits = "Changes of behaviour and of nullability, and uses by reflection, do not show here".to_owned();
    let header =
        [vec![header], Vec::from_iter(render::packages::dropped_frameworks(upgrade)), vec![limits]].concat().join("\n");
    let entries: Vec<Entry> = (upgrade.breaking.iter().map(|it| Entry::Change("breaking:", it)))
        .chain(confirmed.iter().map(|it| Entry::Use("named here:", it)))
        .chain(unverified.iter().map(|it| Entry::Use(UNVERIFIED, it)))
        .chain(upgrade.additive.iter().map(|it| Entry::Change("additive:", it)))
        .collect();
    let row = |at: usize| {
        Ok(match entries[at] {
            Entry::Change(section, it) => Row {
                headings: vec![section.into(), it.owner.clone()],
                text: format!("  {}", render::packages::change(&it.change)),
            },
            Entry::Use(section, site) => {
                let code = excerpt(&query.workspace.document(&site.file)?.source, site.line, site.offset);
                Row {
                    headings: vec![section.into(), site.file.path.to_string()],
                    text: format!("  {} {code}", site.line + 1),
                }
            }
        })
    };
    Ok(paging.page(&header, entries.len(), paging.budget(LIST_BUDGET), row)?.text)
}
