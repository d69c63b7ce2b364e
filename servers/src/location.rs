//! Converts between the protocol's URIs and UTF-16 positions and our paths and byte offsets.

use std::path::{Path, PathBuf};

use lsp_types::{Position, Range, Url};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use symbridge_cache::text::{LineIndex, RelPath, Source, Span};

/// A place that a server has named. [`Session::spans`](crate::Session::spans) turns it into byte offsets.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Location {
    pub target: Target,
    pub(crate) range: Range,
}

/// The document that a [`Location`] is in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Target {
    /// A file on disk, which may lie outside the project.
    File(RelPath),
    /// Generated or decompiled text that only the server has, or a file on another drive. The URI is kept byte for
    /// byte.
    Virtual(String),
}

impl Location {
    /// The line on which it starts, counted from 1.
    pub fn line(&self) -> u32 {
        self.range.start.line.saturating_add(1)
    }
}

impl Target {
    /// The file, if it is on disk but has no path from the project, as on another drive of Windows.
    pub fn distant_file(&self) -> Option<PathBuf> {
        match self {
            Self::File(_) => None,
            Self::Virtual(uri) => absolute_path(uri),
        }
    }
}

/// The `file:` URI of an absolute path. It is empty for a relative one.
pub(crate) fn file_uri(path: &Path) -> String {
    Url::from_file_path(path).map(String::from).unwrap_or_default()
}

/// Reads any of the shapes in which locations come: none, one, a list, or a list of links.
pub(crate) fn read_all(answer: Value, root: &Path) -> serde_json::Result<Vec<Location>> {
    match answer {
        Value::Null => Ok(Vec::new()),
        Value::Array(items) => items.into_iter().map(|item| read(item, root)).collect(),
        one => Ok(vec![read(one, root)?]),
    }
}

/// Reads one `Location` or `LocationLink`.
pub(crate) fn read(item: Value, root: &Path) -> serde_json::Result<Location> {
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

pub(crate) fn target(uri: String, root: &Path) -> Target {
    match relative_path(&uri, root) {
        Some(path) => Target::File(path),
        None => Target::Virtual(uri),
    }
}

/// The path from `root` to the file that `uri` names, or `None` if it is a [`Target::Virtual`].
pub(crate) fn relative_path(uri: &str, root: &Path) -> Option<RelPath> {
    let path = absolute_path(uri)?;
    let as_written = RelPath::between(root, &path)?;

    // A path that seems to lie outside may be the project under another spelling, such as through a link.
    if as_written.is_outside()
        && let Ok(real_path) = path.canonicalize()
        && let Ok(real_root) = root.canonicalize()
        && let Some(resolved) = RelPath::between(&real_root, &real_path)
        && !resolved.is_outside()
    {
        return Some(resolved);
    }
    Some(as_written)
}

/// The file on disk that `uri` names, if it names one.
pub fn absolute_path(uri: &str) -> Option<PathBuf> {
    let url = Url::parse(uri).ok()?;
    if url.scheme() != "file" {
        return None;
    }
    let path = url.to_file_path().ok()?;
    // OmniSharp gives its metadata documents `file` URIs too.
    if path.iter().any(|part| part == "$metadata$") {
        return None;
    }
    Some(path)
}

/// Converts between byte offsets and the protocol's positions in one text.
pub(crate) struct Positions<'a> {
    text: &'a str,
    lines: &'a LineIndex,
}

impl<'a> Positions<'a> {
    pub(crate) fn new(source: &'a Source, has_unicode_line_breaks: bool) -> Self {
        let lines = if has_unicode_line_breaks { source.unicode_lines() } else { source.lines() };
        Self { text: source.text(), lines }
    }

    /// The line of the byte at `offset`, and its column in UTF-16 units. Both count from 0.
    pub(crate) fn position(&self, offset: u32) -> Position {
        let line = self.lines.line_of(offset);
        let line_start = self.lines.start_of(line).unwrap_or(offset);
        let before = Span { start: line_start, end: offset }.of(self.text);
        Position { line, character: before.encode_utf16().count() as u32 }
    }

    /// The bytes that `range` covers. A range that ends past the text is cut there, and one that starts past it gives
    /// `None`.
    pub(crate) fn span(&self, range: Range) -> Option<Span> {
        let start = self.offset(range.start)?;
        let end = self.offset(range.end).unwrap_or(self.text.len() as u32);
        Some(Span { start, end: end.max(start) })
    }

    /// The empty span at the end of the text.
    pub(crate) fn end(&self) -> Span {
        Span::new(self.text.len(), self.text.len())
    }

    /// The byte offset of `position`, or `None` if the text has no such line. A position past the end of its line
    /// stands for that end.
    fn offset(&self, position: Position) -> Option<u32> {
        let line = self.lines.span_of(position.line, self.text)?;
        let mut utf16_units = 0;
        for (offset_in_line, character) in line.of(self.text).char_indices() {
            utf16_units += character.len_utf16() as u32;
            if utf16_units > position.character {
                return Some(line.start + offset_in_line as u32);
            }
        }
        Some(line.end)
    }
}

/// Converts many offsets in one text from UTF-16 units to bytes.
pub struct Utf16Offsets {
    /// The end of each character beyond ASCII, in units and in bytes. Between two of them, both grow alike.
    ends: Vec<(u32, u32)>,
}

impl Utf16Offsets {
    pub fn new(text: &str) -> Self {
        let mut ends = Vec::new();
        if !text.is_ascii() {
            let mut units = 0;
            for (offset, character) in text.char_indices() {
                units += character.len_utf16() as u32;
                if !character.is_ascii() {
                    ends.push((units, (offset + character.len_utf8()) as u32));
                }
            }
        }
        Self { ends }
    }

    pub fn to_bytes(&self, units: u32) -> u32 {
        match self.ends[..self.ends.partition_point(|&(end, _)| end <= units)].last() {
            Some(&(end, bytes)) => bytes.saturating_add(units - end),
            None => units,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_emoji_counts_as_two_units_both_ways() {
        let source = Source::new("a\r\n\"😀é\"; name".into());
        let positions = Positions::new(&source, false);
        let offset = source.text().find("name").unwrap() as u32;
        assert_eq!(positions.position(offset), Position::new(1, 7));
        assert_eq!([3, 10].map(|units| Utf16Offsets::new(source.text()).to_bytes(units)), [3, offset]);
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
