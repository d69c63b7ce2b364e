//! MSBuild's errors and warnings, read from its log.

use std::path::{MAIN_SEPARATOR, Path};
use std::sync::LazyLock;

use regex::Regex;
use symbridge_cache::text::{RelPath, Source};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Message {
    /// A file, or the name of a tool.
    pub origin: RelPath,
    /// Line and UTF-16 column, counted from 1.
    pub place: Option<(u32, u32)>,
    pub code: String,
    pub text: String,
}

impl Message {
    pub fn offset_in(&self, source: &Source) -> u32 {
        let (line, column) = self.place.unwrap_or((1, 1));
        let line = source.lines().span_of(line.saturating_sub(1), source.text()).unwrap_or_default();
        let mut units = 0;
        let before = line.of(source.text()).chars().take_while(|c| (units += c.len_utf16(), units < column as usize).1);
        line.start + before.map(char::len_utf8).sum::<usize>() as u32
    }
}

/// The errors and the warnings, in order of place. Each target framework repeats them; they are given once.
pub fn read(log: &str, root: &Path) -> (Vec<Message>, Vec<Message>) {
    let (mut errors, mut warnings) = (Vec::new(), Vec::new());
    for (is_error, message) in log.lines().filter_map(|line| read_line(line, root)) {
        if is_error { &mut errors } else { &mut warnings }.push(message);
    }
    tidy(&mut errors);
    tidy(&mut warnings);
    (errors, warnings)
}

pub fn tidy(messages: &mut Vec<Message>) {
    let mut seen = std::collections::BTreeSet::new();
    messages.retain(|it| seen.insert(it.clone()));
    // The lines of one long message stay in their order.
    messages.sort_by_key(|it| (it.origin.clone(), it.place));
}

/// Reads `path(line,column): error CODE: message [project]`.
fn read_line(line: &str, root: &Path) -> Option<(bool, Message)> {
    static SHAPE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let shape = r"^\s*(?:[\d:]+>)?(.*?)(?:\((\d+)(?:,(\d+))?[\d,-]*\))?\s*:(?: [\w ]+)? (error|warning) ?([\w-]*) ?: (.*?)(?: \[([^\[\]]*proj)(?:::[^\[\]]*)?\]| \[[^\[\]]*\.sln[fx]?\])?$";
        Regex::new(shape).ok()
    });
    let parts = SHAPE.as_ref()?.captures(line)?;
    let path = |text: &str| RelPath::between(root, Path::new(text)).filter(|it| !it.is_outside());
    let number = |group: usize| parts.get(group)?.as_str().parse::<u32>().ok();
    // A tool, or a file of the SDK, says less than the project that it was working on.
    let (origin, place) = match (path(&parts[1]), parts.get(7).and_then(|it| path(it.as_str()))) {
        (None, Some(project)) if !parts[1].ends_with(".cs") => (project, None),
        (own, _) => {
            let beyond = || RelPath::between(root, Path::new(&parts[1])).unwrap_or_else(|| RelPath::parse(&parts[1]));
            (own.unwrap_or_else(beyond), number(2).map(|line| (line, number(3).unwrap_or(1))))
        }
    };
    let text = parts[6].replace(&format!("{}{MAIN_SEPARATOR}", root.display()), "").trim().to_owned();
    (!text.is_empty()).then(|| (&parts[4] == "error", Message { origin, place, code: parts[5].to_owned(), text }))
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
        let shown = |it: &Message| format!("{} {:?} {} {}", it.origin, it.place, it.code, it.text);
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
