use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::OnceLock;

use super::encoding::{Form, is_text_but_for_zeros, looks_binary};
use super::{Encoding, LineIndex, Span};

/// Larger files are never parsed or held in memory.
pub const MAX_SOURCE_BYTES: u64 = 8 << 20;

/// What is said of a file, after "is", wherever its encoding matters.
pub const UNKNOWN_ENCODING: &str = "in an unknown encoding, which `encoding` in .symbridge/project.yml can name";

/// A file's text, decoded and without a byte order mark. Line ends are as saved.
#[derive(Debug)]
pub struct Source {
    text: String,
    is_encoding_known: bool,
    is_unicode: bool,
    hash: OnceLock<ContentHash>,
    lines: OnceLock<LineIndex>,
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("it is binary")]
    Binary,
    /// Not even its ASCII can be read.
    #[error("it is {UNKNOWN_ENCODING}")]
    UnknownEncoding,
    #[error("it is larger than {} MB", MAX_SOURCE_BYTES >> 20)]
    TooLarge,
    #[error("{0}")]
    Io(#[from] io::Error),
}

impl Source {
    pub fn new(text: String) -> Self {
        Self { text, is_encoding_known: true, is_unicode: true, hash: OnceLock::new(), lines: OnceLock::new() }
    }

    pub fn read(path: &Path, setting: Encoding) -> Result<Self, ReadError> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Self::decode(&name, &Self::read_file(path)?, setting)
    }

    /// The bytes of a regular file that is not too large.
    pub fn read_file(path: &Path) -> Result<Vec<u8>, ReadError> {
        // Opening a pipe or a device could block for ever.
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file").into());
        }
        let mut bytes = Vec::new();
        Self::read_bytes(path, metadata.len(), &mut bytes)?;
        Ok(bytes)
    }

    /// Replaces `bytes` with those of a regular file last seen with `size` of them.
    pub(crate) fn read_bytes(path: &Path, size: u64, bytes: &mut Vec<u8>) -> Result<(), ReadError> {
        if size > MAX_SOURCE_BYTES {
            return Err(ReadError::TooLarge);
        }
        bytes.clear();
        bytes.reserve(size as usize + 1);
        File::open(path)?.take(MAX_SOURCE_BYTES + 1).read_to_end(bytes)?;
        if bytes.len() as u64 > MAX_SOURCE_BYTES { Err(ReadError::TooLarge) } else { Ok(()) }
    }

    /// The text of the file called `name`. Each run of bytes that does not decode becomes U+FFFD.
    pub fn decode(name: &str, bytes: &[u8], setting: Encoding) -> Result<Self, ReadError> {
        Self::decode_as(Form::of(name, bytes, setting), bytes)
    }

    pub(super) fn decode_as(form: Form, bytes: &[u8]) -> Result<Self, ReadError> {
        let (text, _) = form.charset.table.decode_without_bom_handling(&bytes[form.mark..]);
        if !looks_binary(text.as_bytes()) {
            let is_unicode = form.is_known && form.charset.table.output_encoding() == encoding_rs::UTF_8;
            return Ok(Self { is_encoding_known: form.is_known, is_unicode, ..Self::new(text.into_owned()) });
        }
        Err(if is_text_but_for_zeros(bytes) { ReadError::UnknownEncoding } else { ReadError::Binary })
    }

    /// Whether ASCII text in this file is stored as the same bytes, so that it can be searched
    /// for without decoding.
    pub(crate) fn keeps_ascii(bytes: &[u8]) -> bool {
        !Self::is_marked_utf16(bytes) && !looks_binary(bytes)
    }

    pub(crate) fn is_marked_utf16(bytes: &[u8]) -> bool {
        encoding_rs::Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != encoding_rs::UTF_8)
    }

    /// If not, only the ASCII in its text is sure to be right.
    pub fn is_encoding_known(&self) -> bool {
        self.is_encoding_known
    }

    /// If not, a program that reads the file for itself may count other columns than we do.
    pub fn is_unicode(&self) -> bool {
        self.is_unicode
    }

    /// Whether even its ASCII may be misread. In Shift-JIS, GBK and Big5 a character can end in the byte of a
    /// backslash, which then seems to escape the quote after it.
    pub fn may_be_misread(&self) -> bool {
        let follows_other_text = |(at, _): (usize, &str)| self.text[..at].ends_with(|c: char| !c.is_ascii());
        self.text.contains(char::REPLACEMENT_CHARACTER)
            && ["\\\"", "\\'"].iter().any(|escape| self.text.match_indices(escape).any(follows_other_text))
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn hash(&self) -> ContentHash {
        *self.hash.get_or_init(|| ContentHash::of(self.text.as_bytes()))
    }

    pub fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.text))
    }

    /// The text of a line counted from 0, without its ending.
    pub fn line(&self, line: u32) -> Option<&str> {
        Some(self.lines().span_of(line, &self.text)?.of(&self.text))
    }

    /// `span`, widened to the start of its line if only indentation precedes it.
    pub fn with_indentation(&self, span: Span) -> Span {
        let lines = self.lines();
        let start = lines.start_of(lines.line_of(span.start)).unwrap_or(span.start);
        let before = Span { start, end: span.start }.of(&self.text);
        if before.trim().is_empty() { Span { start, ..span } } else { span }
    }
}

/// The ASCII of a file that cannot be decoded, to tell whether it could matter to a question.
pub fn without_zeros(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace('\0', "")
}

/// The first 128 bits of the BLAKE3 hash of a decoded text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContentHash(pub [u8; 16]);

impl ContentHash {
    pub fn of(bytes: &[u8]) -> Self {
        let mut hash = [0; 16];
        hash.copy_from_slice(&blake3::hash(bytes).as_bytes()[..16]);
        Self(hash)
    }

    /// Twelve hex digits: enough to tell the versions of one thing apart.
    pub fn short(self) -> String {
        self.0[..6].iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "class Café {}\r\n";

    fn decode(bytes: &[u8], setting: &str) -> Result<Source, ReadError> {
        Source::decode("a.cs", bytes, Encoding::for_label(setting).unwrap_or_default())
    }

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let marked = format!("\u{feff}{TEXT}");
        let saved: [(Vec<u8>, &str); 8] = [
            (TEXT.into(), ""),
            (TEXT.into(), "windows-1251"),
            (TEXT.into(), "utf-16le"),
            (marked.clone().into(), ""),
            (marked.encode_utf16().flat_map(u16::to_le_bytes).collect(), ""),
            (marked.encode_utf16().flat_map(u16::to_be_bytes).collect(), ""),
            (TEXT.encode_utf16().flat_map(u16::to_be_bytes).collect(), "utf-16be"),
            (b"class Caf\xe9 {}\r\n".into(), "windows-1252"),
        ];
        for (bytes, setting) in saved {
            let source = decode(&bytes, setting).expect("text");
            assert_eq!((source.text(), source.is_encoding_known()), (TEXT, true));
        }
    }

    #[test]
    fn nothing_is_guessed() {
        let source = decode(b"Gr\xc3\xb6\xc3\x9fe \xa9", "").expect("text");
        assert_eq!((source.text(), source.is_encoding_known()), ("Größe \u{fffd}", false));
        let unmarked: Vec<u8> = TEXT.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert!(matches!(decode(&unmarked, ""), Err(ReadError::UnknownEncoding)));
    }

    #[test]
    fn one_zero_byte_is_text_and_an_executable_is_not() {
        assert!(decode(format!("{}var zero = \"\0\";", TEXT.repeat(9)).as_bytes(), "").is_ok());
        assert!(matches!(decode(b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0", ""), Err(ReadError::Binary)));
    }
}
