//! The command that runs some tests, for the languages whose tests symbridge does not run itself.

use std::collections::BTreeSet;

use symbridge_cache::index::Index;
use symbridge_cache::text::RelPath;

use super::plan::Test;

/// An agent has to send it back, so it is kept short: past this the next wider form is given.
const MAX_COMMAND_CHARS: usize = 1500;

/// For a POSIX shell, from the project's root. `tests` is empty for all of them.
pub(super) fn command(index: &Index, language: &str, folder: &RelPath, tests: &[Test]) -> String {
    let distinct = |name: &dyn Fn(&Test) -> String| {
        tests.iter().map(name).collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>()
    };
    let (files, has) = (distinct(&|it| format!("./{}", it.group)), |name: &str| index.contains(&folder.child(name)));
    let manifest =
        |name: &str| index.read_source(&folder.child(name)).map(|it| it.text().to_owned()).unwrap_or_default();
    let class = |test: &Test| {
        if test.group.contains('/') { RelPath::parse(&test.group).stem().to_owned() } else { test.group.clone() }
    };
    let words = |text: &str| text.split(' ').map(str::to_owned).collect::<Vec<_>>();
    // The command for all, and narrower arguments to it, narrowest first.
    let (all, start, narrower): (&str, &str, Vec<Vec<String>>) = match language {
        "typescript" => {
            let manifest = manifest("package.json");
            let runners = [
                ("\"vitest\"", "npx vitest run"),
                ("\"jest\"", "npx jest --runTestsByPath"),
                ("\"mocha\"", "npx mocha"),
            ];
            (
                "npm test",
                runners.iter().find(|(name, _)| manifest.contains(name)).map_or("node --test", |(_, it)| it),
                vec![files],
            )
        }
        // What a macro declares in a file has no known name.
        "rust" if tests.iter().any(|it| it.id.ends_with(".rs")) => ("cargo test", "", Vec::new()),
        "rust" => ("cargo test", "cargo test --", vec![distinct(&|it| it.id.clone())]),
        "go" => {
            let packages = distinct(&|it| format!("./{}", RelPath::parse(&it.group).parent().as_str()));
            let pattern = format!("^({})$", distinct(&|it| it.id.clone()).join("|"));
            ("go test ./...", "go test", vec![[packages.clone(), vec!["-run".into(), pattern]].concat(), packages])
        }
        "java" if has("pom.xml") => {
            ("mvn test", "mvn test", vec![vec![format!("-Dtest={}", distinct(&class).join(","))]])
        }
        "java" => {
            let start = if has("gradlew") { "./gradlew test" } else { "gradle test" };
            (start, start, vec![distinct(&class).into_iter().flat_map(|it| ["--tests".into(), it]).collect()])
        }
        "ruby" if has("spec") => ("bundle exec rspec", "bundle exec rspec", vec![files]),
        "ruby" => (
            "bundle exec rake test",
            "ruby -Ilib -Itest -e 'ARGV.shift(ARGV.size).each { |file| require file }'",
            vec![files],
        ),
        "php" => ("vendor/bin/phpunit", "vendor/bin/phpunit", vec![files]),
        "dart" if manifest("pubspec.yaml").contains("flutter") => ("flutter test", "flutter test", vec![files]),
        "dart" => ("dart test", "dart test", vec![files]),
        "elixir" => ("mix test", "mix test", vec![files]),
        "cpp" => ("ctest --test-dir build", "", Vec::new()),
        _ => ("", "sh -c 'for test; do bash \"$test\" || exit; done' sh", vec![files]),
    };
    let line = |arguments: Vec<String>| {
        words(start).into_iter().chain(arguments.iter().map(|it| quoted(it))).collect::<Vec<_>>().join(" ")
    };
    let fitting = narrower
        .into_iter()
        .filter(|_| !tests.is_empty())
        .map(line)
        .find(|it| it.len() <= MAX_COMMAND_CHARS || all.is_empty());
    let command = fitting.unwrap_or_else(|| all.to_owned());
    if folder.is_root() { command } else { format!("(cd {} && {command})", quoted(&format!("./{folder}"))) }
}

pub(super) fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-./:=,+".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
