//! Defines `diff_package_api`, which says what an upgrade of a NuGet package would break.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::Result;
use symbridge_dotnet::packages;
use symbridge_dotnet::packages::uses::{Uses, uses};
use symbridge_dotnet::packages::{Difference, Upgrade};
use symbridge_navigate::occurrences::Site;
use symbridge_workspace::{Query, Workspace};

use super::find_referencing_symbols::Mode;
use super::paging::{LIST_BUDGET, Paging};
use super::{Call, Effect, Set, Tool};
use crate::results::code::CodeLine;
use crate::results::packages::{UpgradeRow, UpgradeSummary};
use crate::results::page::Listing;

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

impl Tool for DiffPackageApi {
    const NAME: &str = "diff_package_api";
    const SET: Set = Set::Dotnet;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "Before upgrading a NuGet package: the breaking and additive changes to its public API \
        between two versions in the local cache, and the places in this repository that name something broken.";

    type Arguments = Arguments;
    type Output = Listing<UpgradeSummary, UpgradeRow>;

    async fn call(call: Call, arguments: Arguments) -> Result<Self::Output> {
        let Arguments { package, from_version, to_version, framework, mode, paging } = arguments;
        let query = call.query().await?;
        let package_id = package.trim().to_owned();
        let find_builds = move |query: &Query| {
            packages::builds(query, package.trim(), from_version.trim(), to_version.trim(), framework.trim())
        };
        let (old, new) = query.blocking(find_builds).await?;

        let upgrade = packages::upgrade(&query, old, new).await?;
        let asks_server = matches!(mode, Mode::Semantic);
        let found = uses(&query, &upgrade.breaking, asks_server).await?;
        query.blocking(move |query| listing(&query.workspace, package_id, upgrade, found, &paging)).await
    }
}

/// Lists the breaking changes, the lines that they may affect, and the additive changes. Blocks.
fn listing(
    workspace: &Workspace,
    package: String,
    upgrade: Upgrade,
    found: Uses,
    paging: &Paging,
) -> Result<Listing<UpgradeSummary, UpgradeRow>> {
    let confirmed = one_per_line(found.confirmed);
    let unverified = one_per_line(found.unverified);
    let mut coverage = found.coverage;
    coverage.add_all(upgrade.gaps);
    let summary = UpgradeSummary {
        package,
        from: upgrade.from,
        to: upgrade.to,
        breaking_changes: upgrade.breaking.len(),
        additive_changes: upgrade.additive.len(),
        affected_lines: confirmed.len() + unverified.len(),
        dropped_frameworks: upgrade.dropped_frameworks,
        coverage,
    };

    let mut entries = Vec::new();
    entries.extend(upgrade.breaking.into_iter().map(Arc::new).map(Entry::Breaking));
    entries.extend(confirmed.into_iter().map(Entry::Use));
    entries.extend(unverified.into_iter().map(Entry::UnverifiedUse));
    entries.extend(upgrade.additive.into_iter().map(Arc::new).map(Entry::Additive));
    paging.request(LIST_BUDGET).list(summary, entries.len(), |position| entries[position].to_row(workspace))
}

/// Keeps the first site of each line, since a row shows a whole line.
fn one_per_line(mut sites: Vec<Site>) -> Vec<Site> {
    sites.dedup_by(|a, b| a.file.path == b.file.path && a.line == b.line);
    sites
}

/// A row whose line of code has not been read, since it may not be on the page.
enum Entry {
    Breaking(Arc<Difference>),
    Use(Site),
    UnverifiedUse(Site),
    Additive(Arc<Difference>),
}

impl Entry {
    fn to_row(&self, workspace: &Workspace) -> Result<UpgradeRow> {
        Ok(match self {
            Self::Breaking(difference) => UpgradeRow::Breaking(difference.clone()),
            Self::Use(site) => UpgradeRow::Use(CodeLine::at(workspace, site)?),
            Self::UnverifiedUse(site) => UpgradeRow::UnverifiedUse(CodeLine::at(workspace, site)?),
            Self::Additive(difference) => UpgradeRow::Additive(difference.clone()),
        })
    }
}
