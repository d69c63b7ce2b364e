//! This module finds the edits that may have made a package need one of its optional features.
//!
//! The usual check has the default features on, and also those that other packages of the workspace ask for. Code that
//! uses what a feature adds passes there, and fails for whoever builds the package alone or without that feature.

use std::collections::BTreeSet;

use symbridge_cache::text::RelPath;
use symbridge_cache::text::words::words;

use super::check::Configuration;
use super::conditional::regions;
use super::workspaces::{CargoWorkspace, Package};
use crate::context::Context;
use crate::scope::Scope;

/// Returns a check without features for each package in which the edit may use something optional.
pub(super) fn configurations_for(cx: &Context, workspace: &CargoWorkspace, scope: &Scope) -> Vec<Configuration> {
    let Scope::Edit { changes, .. } = scope else { return Vec::new() };
    let mut configurations = Vec::new();
    for (path, spans) in changes {
        let Some(package) = workspace.package_of(path).filter(|package| !package.features.is_empty()) else { continue };
        let configuration = Configuration {
            package: Some(package.id.clone()),
            lacks_default_features: true,
            lacks_tests: true,
            ..Configuration::default()
        };
        if configurations.contains(&configuration) {
            continue;
        }

        let source = cx.read(path);
        let changed_words: BTreeSet<&str> = spans.iter().flat_map(|span| words(span.of(source.text()))).collect();
        // A line that has lost its `#[cfg]` is not among the changed ones.
        let has_lost_condition = cx
            .text_before(path)
            .is_some_and(|old| old.matches("feature").count() > source.text().matches("feature").count());
        if has_lost_condition || uses_optional_name(cx, workspace, package, &changed_words) {
            configurations.push(configuration);
        }
    }
    configurations
}

/// Whether any of `changed_words` may name something that `package` has only with some feature.
fn uses_optional_name(
    cx: &Context,
    workspace: &CargoWorkspace,
    package: &Package,
    changed_words: &BTreeSet<&str>,
) -> bool {
    if package.optional_dependencies().any(|name| changed_words.contains(name.as_str())) {
        return true;
    }
    let is_own = |path: &RelPath| workspace.package_of(path).is_some_and(|other| other.id == package.id);
    for path in cx.files_with(&["rs"]).into_iter().filter(is_own) {
        let source = cx.read(&path);
        // Without the standard library, even `Vec` and `println!` are optional.
        if source.text().contains("no_std") {
            return true;
        }
        if !source.text().contains("feature") {
            continue;
        }
        for region in regions(&path, source.text()) {
            if !region.wanted_features().is_empty() && region.names.iter().any(|it| changed_words.contains(it.as_str()))
            {
                return true;
            }
        }
    }
    false
}
