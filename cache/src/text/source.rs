//! Reads a file and decodes it to the text that everything else works on.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::OnceLock;

use super::encoding::{FileEncoding, is_text_but_for_zeros, looks_binary};
use super::{Encoding, LineIndex, Span};

/// Larger files are never parsed or held in memory.
pub const MAX_SOURCE_BYTES: u64 = 8 << 20;

/// Completes a message such as "the file is ...", wherever an unknown encoding is the reason.
pub const UNKNOWN_ENCODING: &str = "in an unknown encoding, which `encoding` in .symbridge/project.yml can name";

/// A file's text, decoded and without a byte order mark. Line ends are as saved.
#[derive(Debug)]
pub struct Source {
    text: String,
    is_encoding_known: bool,
    is_unicode: bool,
    hash: OnceLock<ContentHash>,
    lines: OnceLock<LineIndex>,
    unicode_lines: OnceLock<LineIndex>,
}

/// Why a file has no text.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("it is binary")]
    Binary,
    /// The file seems to be text, but not even its ASCII can be read.
    #[error("it is {UNKNOWN_ENCODING}")]
    UnknownEncoding,
    #[error("it is larger than {} MB", MAX_SOURCE_BYTES >> 20)]
    TooLarge,
    #[error("{0}")]
    Io(#[from] io::Error),
}

impl Source {
    /// Wraps a text that is already decoded.
    pub fn new(text: String) -> Self {
        Self {
            text,
            is_encoding_known: true,
            is_unicode: true,
            hash: OnceLock::new(),
            lines: OnceLock::new(),
            unicode_lines: OnceLock::new(),
        }
    }

    /// Reads and decodes a file. `setting` is for one that declares no encoding and is not UTF-8.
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

    /// Replaces `bytes` with the content of a regular file, whose length was last seen to be `size`.
    pub(crate) fn read_bytes(path: &Path, size: u64, bytes: &mut Vec<u8>) -> Result<(), ReadError> {
        if size > MAX_SOURCE_BYTES {
            return Err(ReadError::TooLarge);
        }
        bytes.clear();
        bytes.reserve(size as usize + 1);
        // The file may have grown since. One byte beyond the limit is enough to tell.
        File::open(path)?.take(MAX_SOURCE_BYTES + 1).read_to_end(bytes)?;
        if bytes.len() as u64 > MAX_SOURCE_BYTES { Err(ReadError::TooLarge) } else { Ok(()) }
    }

    /// The text of the file called `name`. Each run of bytes that does not decode becomes U+FFFD.
    pub fn decode(name: &str, bytes: &[u8], setting: Encoding) -> Result<Self, ReadError> {
        Self::decode_as(FileEncoding::of(name, bytes, setting), bytes)
    }

    pub(super) fn decode_as(encoding: FileEncoding, bytes: &[u8]) -> Result<Self, ReadError> {
        let (text, _) = encoding.charset.table.decode_without_bom_handling(&bytes[encoding.bom_length..]);
        if looks_binary(text.as_bytes()) {
            // UTF-16 without a byte order mark looks binary too, but naming its encoding would make it readable.
            return Err(if is_text_but_for_zeros(bytes) { ReadError::UnknownEncoding } else { ReadError::Binary });
        }
        // `encoding_rs` gives UTF-8 as the output encoding of UTF-16 too.
        let is_unicode = encoding.is_known && encoding.charset.table.output_encoding() == encoding_rs::UTF_8;
        Ok(Self { is_encoding_known: encoding.is_known, is_unicode, ..Self::new(text.into_owned()) })
    }

    /// Whether ASCII text in this file is stored as the same bytes, so that it can be searched
    /// for without decoding.
    pub(crate) fn keeps_ascii(bytes: &[u8]) -> bool {
        !Self::is_marked_utf16(bytes) && !looks_binary(bytes)
    }

    /// Whether `bytes` begin with the byte order mark of UTF-16.
    pub(crate) fn is_marked_utf16(bytes: &[u8]) -> bool {
        encoding_rs::Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != encoding_rs::UTF_8)
    }

    /// Whether the encoding is known. If not, only the ASCII in the text is sure to be right.
    pub fn is_encoding_known(&self) -> bool {
        self.is_encoding_known
    }

    /// Whether the file is saved as UTF-8 or UTF-16. If not, a program that reads it for itself may count
    /// other columns than we do.
    pub fn is_unicode(&self) -> bool {
        self.is_unicode
    }

    /// Whether even its ASCII may be misread. In Shift-JIS, GBK and Big5 a character can end in the byte of a
    /// backslash, which then seems to escape the quote after it.
    pub fn may_be_misread(&self) -> bool {
        if !self.text.contains(char::REPLACEMENT_CHARACTER) {
            return false;
        }
        let mut escaped_quotes = self.text.match_indices("\\\"").chain(self.text.match_indices("\\'"));
        escaped_quotes.any(|(at, _)| self.text[..at].ends_with(|c: char| !c.is_ascii()))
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

    /// The lines as JavaScript and C# count them, which also end at characters such as U+2028.
    pub fn unicode_lines(&self) -> &LineIndex {
        self.unicode_lines.get_or_init(|| LineIndex::with_unicode_breaks(&self.text))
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

/// The ASCII of a file that cannot be decoded, such as UTF-16 without a byte order mark. It tells whether
/// the file could matter to a question.
pub fn without_zeros(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace('\0', "")
}

/// The first 128 bits of the BLAKE3 hash of a decoded text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct ContentHash(pub [u8; 16]);

impl ContentHash {
    pub fn of(bytes: &[u8]) -> Self {
        let mut hash = [0; 16];
        hash.copy_from_slice(&blake3::hash(bytes).as_bytes()[..16]);
        Self(hash)
    }

    /// Hashes several things as one. Different values of one type have different hashes.
    pub fn of_value(value: &impl serde::Serialize) -> Self {
        Self::of(&postcard::to_stdvec(value).unwrap_or_default())
    }

    /// The first twelve hex digits, which are enough to tell the versions of one thing apart.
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
