//! Learns from an npm package how its tests are run: by which framework, with which options, through which manager.

use serde_json::Value;
use symbridge_cache::index::Index;
use symbridge_cache::text::RelPath;

use crate::testing::plan::{NodeFramework, NodeRunner, Runner, Test};
use crate::testing::shell::quoted;

const LOCK_FILES: &[(&str, &str)] = &[
    ("pnpm-lock.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
    ("package-lock.json", "npm"),
];
/// The options of a script that say what to load or which settings to use, and that are followed by a value.
const OPTIONS_WITH_VALUE: &[&str] =
    &["--config", "-c", "--import", "--require", "-r", "--loader", "--project", "--environment", "--env"];
/// A script's options that begin so are left out, since they would keep the run from ending or its report from being read.
const UNWANTED_OPTIONS: &[&str] =
    &["--watch", "--coverage", "--reporter", "--test", "--json", "--ui", "--run", "--outputFile"];

/// Returns what runs the `tests` of the package in `folder`.
pub(super) fn runner(index: &Index, folder: &RelPath, tests: &[Test]) -> Runner {
    let read = |folder: &RelPath| {
        let source = index.read_source(&folder.child("package.json")).ok()?;
        serde_json::from_str::<Value>(source.text()).ok()
    };
    let manifests: Vec<Value> = folder.ancestors().filter_map(|outer| read(&outer)).collect();
    let own_script = read(folder).and_then(|manifest| Some(manifest["scripts"]["test"].as_str()?.to_owned()));
    let manager = manager(index, folder, &manifests);

    let by_script =
        own_script.as_deref().and_then(|script| script.split("&&").find_map(|command| of_command(command, &manager)));
    let depends_on = |name: &str| {
        manifests.iter().any(|it| !it["devDependencies"][name].is_null() || !it["dependencies"][name].is_null())
    };
    let imports = |module: &str| {
        let mut files = tests.iter().filter_map(|test| index.read_source(&RelPath::parse(&test.file)).ok());
        files.any(|source| source.text().contains(module))
    };
    // Without a script, a file such as `speed-test.ts` is more likely a program of its own than a test.
    let has_usual_names =
        tests.iter().any(|test| [".test.", ".spec.", "__tests__/"].iter().any(|mark| test.file.contains(mark)));
    let by_default = if imports("node:test") {
        Some("node --test")
    } else {
        ["vitest", "jest"].into_iter().find(|name| depends_on(name) && (has_usual_names || imports(name)))
    };

    match by_script.or_else(|| of_command(by_default?, &manager)) {
        Some(mut runner) => {
            // A script that names its own settings is meant to run where it is.
            if runner.framework == NodeFramework::Vitest && runner.options.is_empty() {
                runner.workspace = vitest_workspace(index, folder).map(|outer| outer.as_str().to_owned());
            }
            Runner::Node(runner)
        }
        None if own_script.is_none() => Runner::Manual { command: None },
        None if folder.is_root() => Runner::Manual { command: Some(format!("{manager} run test")) },
        None => {
            Runner::Manual { command: Some(format!("(cd {} && {manager} run test)", quoted(&format!("./{folder}")))) }
        }
    }
}

/// Returns the nearest folder above `folder` whose settings for vitest list projects.
fn vitest_workspace(index: &Index, folder: &RelPath) -> Option<RelPath> {
    for outer in folder.ancestors().skip(1) {
        for extension in ["ts", "mts", "js", "mjs", "json"] {
            let settings = index.read_source(&outer.child(&format!("vitest.config.{extension}")));
            let lists_projects = settings.is_ok_and(|source| source.text().contains("projects:"));
            if lists_projects || index.contains(&outer.child(&format!("vitest.workspace.{extension}"))) {
                return Some(outer);
            }
        }
    }
    None
}

fn manager(index: &Index, folder: &RelPath, manifests: &[Value]) -> String {
    let named = manifests.iter().find_map(|manifest| manifest["packageManager"].as_str()?.split('@').next());
    let is_known = |name: &&str| LOCK_FILES.iter().any(|(_, manager)| manager == name);
    let by_lock_file = folder
        .ancestors()
        .find_map(|outer| LOCK_FILES.iter().find(|(name, _)| outer.child(name).under(index.root()).is_file()));
    named.filter(is_known).or(by_lock_file.map(|(_, manager)| *manager)).unwrap_or("npm").to_owned()
}

/// Reads one command of a script, if it starts a framework that is known. The files that it names are left out.
fn of_command(command: &str, manager: &str) -> Option<NodeRunner> {
    let words: Vec<&str> = command.split_whitespace().map(|word| word.trim_matches(['"', '\''])).collect();
    let is_jest = |word: &str| word == "jest" || word.ends_with("/jest") || word.ends_with("/jest.js");
    let (start, framework, program) = words.iter().enumerate().find_map(|(position, &word)| match word {
        "vitest" => Some((position, NodeFramework::Vitest, word)),
        "node" | "tsx" if words.contains(&"--test") => Some((position, NodeFramework::BuiltIn, word)),
        _ if is_jest(word) => Some((position, NodeFramework::Jest, "jest")),
        _ => None,
    })?;

    let mut variables = Vec::new();
    for word in &words[..start] {
        match word.split_once('=') {
            Some((name, value)) if !name.starts_with('-') => {
                variables.push((name.to_owned(), value.trim_matches(['"', '\'']).to_owned()))
            }
            // `node --experimental-vm-modules node_modules/.bin/jest` is how jest runs ES modules.
            _ if word.starts_with("--experimental") => variables.push(("NODE_OPTIONS".to_owned(), (*word).to_owned())),
            _ => {}
        }
    }
    let mut options = Vec::new();
    for pair in words[start..].windows(2) {
        let is_option =
            pair[1].starts_with('-') && !UNWANTED_OPTIONS.iter().any(|unwanted| pair[1].starts_with(unwanted));
        if is_option || OPTIONS_WITH_VALUE.contains(&pair[0]) {
            options.push(pair[1].to_owned());
        }
    }
    Some(NodeRunner {
        framework,
        manager: manager.to_owned(),
        variables,
        program: program.to_owned(),
        options,
        workspace: None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_keeps_its_variables_and_settings_but_not_its_files_or_reporters() {
        let runner = of_command("cross-env TZ=UTC jest --config ci.js --coverage src", "yarn").unwrap();
        assert_eq!((runner.framework, runner.variables), (NodeFramework::Jest, vec![("TZ".into(), "UTC".into())]));
        assert_eq!(runner.options, ["--config", "ci.js"]);
        assert_eq!(of_command("node --import tsx --test test/*.ts", "npm").unwrap().options, ["--import", "tsx"]);
        assert_eq!(of_command("mocha", "npm"), None);
    }
}
