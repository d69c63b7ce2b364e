//! This module finds the features and the target with which `cargo check` would compile some conditional code.

use std::collections::BTreeSet;
use std::path::Path;

use cargo_platform::Cfg;
use symbridge_cache::text::RelPath;

use super::check::{Configuration, Units, feature_option, options_of_target};
use super::command;
use super::conditional::Region;
use super::workspaces::CargoWorkspace;
use crate::context::Context;

/// What can be varied on this machine.
pub(super) struct Choices<'a> {
    /// The host, which has no name here, and each other target whose standard library is installed. Each comes with the
    /// options that it sets, such as `unix`.
    targets: Vec<(Option<String>, Vec<Cfg>)>,
    units: &'a Units,
}

impl<'a> Choices<'a> {
    /// Finds the choices for the workspace at `root`, of which `units` have been compiled so far.
    pub(super) fn of(cx: &Context, root: &Path, units: &'a Units) -> Self {
        let mut names = vec![None];
        names.extend(installed_targets(cx, root).into_iter().map(Some));
        let mut targets = Vec::new();
        for name in names {
            if let Ok(options) = options_of_target(cx, root, name.as_deref()) {
                targets.push((name, options));
            }
        }
        Self { targets, units }
    }

    /// Returns a configuration that compiles `region` of the file at `path`, if there is one.
    pub(super) fn compiling(
        &self,
        workspace: &CargoWorkspace,
        path: &RelPath,
        region: &Region,
    ) -> Option<Configuration> {
        let package = workspace.package_of(path)?;
        let usual_features = self.units.first_features_of(path);
        let mut wanted: BTreeSet<String> = region.wanted_features().into_iter().map(str::to_owned).collect();
        wanted.retain(|feature| package.features.contains_key(feature));
        let none = BTreeSet::new();

        // The configuration that differs least from the usual one is tried first: the host before other targets, and
        // the default features before doing without them.
        for (target, target_options) in &self.targets {
            for (has_defaults, features) in [(true, &none), (true, &wanted), (false, &none), (false, &wanted)] {
                let mut options = target_options.clone();
                options.extend(features.iter().filter_map(|feature| feature_option(feature)));
                if has_defaults {
                    options.extend(usual_features.iter().filter_map(|feature| feature_option(feature)));
                }
                // `cargo check --all-targets` compiles the code both with `cfg(test)` and without it, so either will
                // do.
                let is_compiled_without_tests = region.is_compiled_with(&options);
                options.extend("test".parse().ok());
                if is_compiled_without_tests || region.is_compiled_with(&options) {
                    return Some(Configuration {
                        package: Some(package.id.clone()),
                        target: target.clone(),
                        features: features.clone(),
                        lacks_default_features: !has_defaults,
                        lacks_tests: false,
                    });
                }
            }
        }
        None
    }
}

/// Returns the targets that have a standard library in the toolchain, as `rustup target add` puts it there.
fn installed_targets(cx: &Context, root: &Path) -> BTreeSet<String> {
    let mut command = command(cx, "rustc", root);
    command.args(["--print", "sysroot"]);
    let Ok(output) = cx.run("rustc", command) else { return BTreeSet::new() };

    let mut targets = BTreeSet::new();
    for entry in Path::new(output.stdout.trim()).join("lib/rustlib").read_dir().into_iter().flatten().flatten() {
        if entry.path().join("lib").is_dir() {
            targets.extend(entry.file_name().into_string());
        }
    }
    targets
}
