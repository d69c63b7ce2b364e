//! This module reads MSBuild's errors and warnings from its log.

use std::collections::BTreeSet;
use std::path::{MAIN_SEPARATOR, Path};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use symbridge_cache::languages::Language;
use symbridge_cache::text::{RelPath, Source};

/// Matches `path(line,column): error CODE: message [project]`.
static MESSAGE_LINE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let pattern = concat!(
        // A parallel build numbers its lines, as in `1:2>`.
        r"^\s*(?:[\d:]+>)?",
        r"(?<origin>.*?)(?:\((?<line>\d+)(?:,(?<column>\d+))?[\d,-]*\))?\s*:",
        // A tool may put a category of its own before the severity.
        r"(?: [\w ]+)? (?<severity>error|warning) ?(?<code>[\w-]*) ?: (?<text>.*?)",
        r"(?: \[(?<project>[^\[\]]*proj)(?:::[^\[\]]*)?\]| \[[^\[\]]*\.sln[fx]?\])?$",
    );
    Regex::new(pattern).ok()
});

/// One error or warning of a build.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Message {
    /// A file, or the name of a tool.
    pub origin: RelPath,
    /// The line and the UTF-16 column, both counted from 1.
    pub place: Option<(u32, u32)>,
    pub code: String,
    pub text: String,
}

impl Message {
    /// Returns the offset of its place in `source`, which is the text of its origin.
    pub fn offset_in(&self, source: &Source) -> u32 {
        let (line, column) = self.place.unwrap_or((1, 1));
        let line = source.lines().span_of(line.saturating_sub(1), source.text()).unwrap_or_default();

        let mut utf16_units = 0;
        for (at, character) in line.of(source.text()).char_indices() {
            utf16_units += character.len_utf16();
            if utf16_units >= column as usize {
                return line.start + at as u32;
            }
        }
        line.end
    }
}

/// Returns the errors and the warnings in `log`, each list as [`tidy`] leaves it.
pub fn read(log: &str, root: &Path) -> (Vec<Message>, Vec<Message>) {
    let mut errors = Vec::new();
    let mut warnings = Vec::new();
    for line in log.lines() {
        let Some(parts) = MESSAGE_LINE.as_ref().and_then(|regex| regex.captures(line)) else { continue };
        let Some(message) = read_message(&parts, root) else { continue };
        if &parts["severity"] == "error" {
            errors.push(message);
        } else {
            warnings.push(message);
        }
    }
    tidy(&mut errors);
    tidy(&mut warnings);
    (errors, warnings)
}

/// Sorts `messages` by place, and drops repeats. A build repeats each message for every target framework.
pub fn tidy(messages: &mut Vec<Message>) {
    let mut seen = BTreeSet::new();
    messages.retain(|message| seen.insert(message.clone()));
    // The sort is stable, so the lines of one long message stay in their order.
    messages.sort_by_key(|message| (message.origin.clone(), message.place));
}

/// Makes a message of the `parts` of a line, unless it has no text.
fn read_message(parts: &Captures<'_>, root: &Path) -> Option<Message> {
    let root_prefix = format!("{}{MAIN_SEPARATOR}", root.display());
    let text = parts["text"].replace(&root_prefix, "").trim().to_owned();
    if text.is_empty() {
        return None;
    }
    let code = parts["code"].to_owned();

    let relative = RelPath::between(root, Path::new(&parts["origin"]));
    let is_in_root = relative.as_ref().is_some_and(|path| !path.is_outside());
    let origin = relative.unwrap_or_else(|| RelPath::parse(&parts["origin"]));
    // An origin such as `CSC` or a `.targets` file of the SDK is nothing that the user can edit, so the message is
    // given to the project that was being built.
    if !is_in_root
        && !Language::all().any(|language| origin.has_extension(language.checking.build_inputs.sources))
        && let Some(project) = parts.name("project")
        && let Some(project) = RelPath::between(root, Path::new(project.as_str()))
        && !project.is_outside()
    {
        return Some(Message { origin: project, place: None, code, text });
    }

    let number = |name| parts.name(name)?.as_str().parse::<u32>().ok();
    let place = number("line").map(|line| (line, number("column").unwrap_or(1)));
    Some(Message { origin, place, code, text })
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn each_message_is_given_once_and_by_the_file_that_is_at_fault() {
        let log = "\
            1:2>/r/A/a (1).cs(3,5): error CS0103: No 'x[0]' [/r/A/A.csproj::TargetFramework=net9.0]\n\
            /r/A/a (1).cs(3,5): error CS0103: No 'x[0]' [/r/A/A.csproj::TargetFramework=net10.0]\n\
            CSC : error CS5001: No Main [/r/B/B.csproj]\n\
            /sdk/X.targets(9,5): warning NETSDK1138: Old /r/B/obj [/r/B/B.csproj]\n\
            MSBUILD : error MSB1009: No project\n\
            Build FAILED.";
        let (errors, warnings) = read(log, Path::new("/r"));
        let shown = |Message { origin, place, code, text }: &Message| format!("{origin} {place:?} {code} {text}");
        assert_eq!(
            errors.iter().chain(&warnings).map(shown).collect::<Vec<_>>(),
            [
                "A/a (1).cs Some((3, 5)) CS0103 No 'x[0]'",
                "B/B.csproj None CS5001 No Main",
                "MSBUILD None MSB1009 No project",
                "B/B.csproj None NETSDK1138 Old B/obj"
            ]
        );
    }
}
