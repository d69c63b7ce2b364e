//! The one place where URIs and UTF-16 positions meet paths and byte offsets.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use lsp_types::{Position, Range, Url};
use serde::Deserialize;
use serde_json::Value;
use symbridge_cache::text::{LineIndex, RelPath, Source, Span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub target: Target,
    pub(super) range: Range,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    /// A file on disk, which may lie outside the project.
    File(RelPath),
    /// Generated or decompiled text that only the server has, or a file on another drive. The URI is kept byte for byte.
    Virtual(String),
}

impl Target {
    /// The file, if it is on disk but has no path from the project, as on another drive of Windows.
    pub fn distant_file(&self) -> Option<PathBuf> {
        match self {
            Self::File(_) => None,
            Self::Virtual(uri) => path_in(uri),
        }
    }
}

impl Location {
    /// Counted from 1.
    pub fn line(&self) -> u32 {
        self.range.start.line.saturating_add(1)
    }
}

pub(crate) fn file_uri(path: &Path) -> String {
    Url::from_file_path(path).map(String::from).unwrap_or_default()
}

/// Reads any of the shapes in which locations come: none, one, a list, or a list of links.
pub(super) fn read_all(answer: Value, root: &Path) -> serde_json::Result<Vec<Location>> {
    match answer {
        Value::Null => Ok(Vec::new()),
        Value::Array(items) => items.into_iter().map(|item| read(item, root)).collect(),
        one => Ok(vec![read(one, root)?]),
    }
}

pub(super) fn read(item: Value, root: &Path) -> serde_json::Result<Location> {
    #[derive(Deserialize)]
    struct Wire {
        #[serde(alias = "targetUri")]
        uri: String,
        #[serde(alias = "targetSelectionRange")]
        range: Range,
    }
    let Wire { uri, range } = serde_json::from_value(item)?;
    Ok(Location { target: target(uri, root), range })
}

pub(super) fn target(uri: String, root: &Path) -> Target {
    path_in(&uri).and_then(|path| relative(root, path)).map_or(Target::Virtual(uri), Target::File)
}

pub(super) fn path_in(uri: &str) -> Option<PathBuf> {
    let path = Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()?;
    // OmniSharp dresses up its metadata documents as files.
    if path.iter().any(|part| part == "$metadata$") { None } else { Some(path) }
}

fn relative(root: &Path, path: PathBuf) -> Option<RelPath> {
    let as_written = RelPath::between(root, &path)?;
    if !as_written.is_outside() {
        return Some(as_written);
    }
    // It may be the project under another spelling, such as through a link.
    let real = path.canonicalize().ok().zip(root.canonicalize().ok());
    real.and_then(|(path, root)| RelPath::between(&root, &path)).filter(|it| !it.is_outside()).or(Some(as_written))
}

pub(super) struct Positions<'a> {
    text: &'a str,
    lines: Cow<'a, LineIndex>,
}

impl<'a> Positions<'a> {
    pub(super) fn new(source: &'a Source, has_unicode_line_breaks: bool) -> Self {
        let text = source.text();
        if has_unicode_line_breaks && !text.is_ascii() {
            Self { text, lines: Cow::Owned(LineIndex::with_unicode_breaks(text)) }
        } else {
            Self { text, lines: Cow::Borrowed(source.lines()) }
        }
    }

    pub(super) fn position(&self, offset: u32) -> Position {
        let line = self.lines.line_of(offset);
        let before = Span { start: self.lines.start_of(line).unwrap_or(offset), end: offset }.of(self.text);
        Position { line, character: before.encode_utf16().count() as u32 }
    }

    /// A range that ends past the text is cut there; one that starts past it does not fit.
    pub(super) fn span(&self, range: Range) -> Option<Span> {
        let start = self.offset(range.start)?;
        Some(Span { start, end: self.offset(range.end).unwrap_or(self.text.len() as u32).max(start) })
    }

    fn offset(&self, position: Position) -> Option<u32> {
        let line = self.lines.span_of(position.line, self.text)?;
        let mut units = 0;
        let is_reached = |(_, c): &(usize, char)| {
            units += c.len_utf16() as u32;
            units > position.character
        };
        Some(line.of(self.text).char_indices().find(is_reached).map_or(line.end, |(at, _)| line.start + at as u32))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_emoji_counts_as_two_units_both_ways() {
        let source = Source::new("a\r\n\"😀é\"; name".into());
        let (positions, offset) = (Positions::new(&source, false), source.text().find("name").unwrap() as u32);
        assert_eq!(positions.position(offset), Position::new(1, 7));
        let span = positions.span(Range::new(Position::new(1, 7), Position::new(1, 11))).unwrap();
        assert_eq!(span.of(source.text()), "name");
        assert_eq!(positions.span(Range::new(Position::new(9, 0), Position::new(9, 1))), None);
    }

    #[cfg(unix)]
    #[test]
    fn awkward_paths_survive_the_round_trip() {
        let root = Path::new("/w/my repo#1");
        for name in ["a b.cs", "100%20.cs", "é/ü?.cs", "../lib/L.cs"] {
            let path = RelPath::parse(name);
            assert_eq!(target(file_uri(&path.under(root)), root), Target::File(path));
        }
        assert_eq!(target("file:///w/my%20repo%231/c%3A.cs".into(), root), Target::File(RelPath::parse("c:.cs")));
    }

    #[test]
    fn a_file_that_shares_no_root_with_the_project_is_still_a_file() {
        let file = std::env::temp_dir().join("MetadataAsSource").join("Ledger.cs");
        let distant = target(file_uri(&file), Path::new("another drive"));
        assert_eq!(distant.distant_file(), Some(file));
        for uri in ["csharp:/Ledger.cs", "file:///%24metadata%24/Ledger.cs"] {
            assert_eq!(Target::Virtual(uri.into()).distant_file(), None);
        }
    }

    #[test]
    fn every_shape_of_answer_is_read() {
        let range = json!({ "start": { "line": 2, "character": 0 }, "end": { "line": 2, "character": 1 } });
        let plain = json!({ "uri": "csharp:/A.cs", "range": range });
        let link = json!({ "targetUri": "csharp:/A.cs", "targetRange": null, "targetSelectionRange": range });
        let lines = |answer| {
            read_all(answer, Path::new("/")).map(|all| all.iter().map(Location::line).collect::<Vec<_>>()).ok()
        };
        assert_eq!(
            [lines(plain), lines(json!([link])), lines(Value::Null), lines(json!([7]))],
            [Some(vec![3]), Some(vec![3]), Some(vec![]), None]
        );
    }
}
