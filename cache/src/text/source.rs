use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::OnceLock;

use super::{LineIndex, Span};

/// Larger files are never parsed or held in memory.
pub const MAX_SOURCE_BYTES: u64 = 8 << 20;

/// How much of a file decides whether it is binary or UTF-16.
const SNIFFED_BYTES: usize = 8 << 10;

/// A file's text, decoded and without a byte order mark. Line ends are as saved.
#[derive(Debug)]
pub struct Source {
    text: String,
    hash: OnceLock<ContentHash>,
    lines: OnceLock<LineIndex>,
}

/// How a text is saved.
#[derive(Clone, Copy, Debug)]
pub(super) struct Form {
    pub(super) encoding: &'static encoding_rs::Encoding,
    /// The length of its byte order mark.
    pub(super) mark: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("it is binary")]
    Binary,
    #[error("it is larger than {} MB", MAX_SOURCE_BYTES >> 20)]
    TooLarge,
    #[error("{0}")]
    Io(#[from] io::Error),
}

impl Source {
    pub fn new(text: String) -> Self {
        Self { text, hash: OnceLock::new(), lines: OnceLock::new() }
    }

    pub fn read(path: &Path, fallback: Encoding) -> Result<Self, ReadError> {
        Self::decode(Self::read_file(path)?, fallback)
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

    /// A byte order mark decides; then UTF-16 by its zero bytes, UTF-8 if valid, else `fallback`.
    pub fn decode(bytes: Vec<u8>, fallback: Encoding) -> Result<Self, ReadError> {
        Self::decode_with_form(bytes, fallback).map(|(source, _)| source)
    }

    pub(super) fn decode_with_form(bytes: Vec<u8>, fallback: Encoding) -> Result<(Self, Form), ReadError> {
        let decoded = |encoding: &'static encoding_rs::Encoding, mark: usize, bytes: &[u8]| {
            (encoding.decode_without_bom_handling(&bytes[mark..]).0.into_owned(), Form { encoding, mark })
        };
        let (text, form) = if let Some((encoding, mark)) = encoding_rs::Encoding::for_bom(&bytes) {
            decoded(encoding, mark, &bytes)
        } else if let Some(encoding) = unmarked_utf16(&bytes) {
            decoded(encoding, 0, &bytes)
        } else {
            let plain = |text| (text, Form { encoding: encoding_rs::UTF_8, mark: 0 });
            String::from_utf8(bytes).map_or_else(|invalid| decoded(fallback.0, 0, invalid.as_bytes()), plain)
        };
        if looks_binary(text.as_bytes()) { Err(ReadError::Binary) } else { Ok((Self::new(text), form)) }
    }

    /// Whether ASCII text in this file is stored as the same bytes, so that it can be searched
    /// for without decoding.
    pub(crate) fn keeps_ascii(bytes: &[u8]) -> bool {
        !bytes.starts_with(&[0xFF, 0xFE]) && !bytes.starts_with(&[0xFE, 0xFF]) && unmarked_utf16(bytes).is_none()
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

/// Source code is mostly ASCII, so in UTF-16 most of its even or odd bytes are zero.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    let head = &bytes[..bytes.len().min(SNIFFED_BYTES)];
    memchr::memchr(0, head)?;
    let zeros = |offset| head.iter().skip(offset).step_by(2).filter(|&&byte| byte == 0).count();
    let (even, odd, units) = (zeros(0), zeros(1), head.len() / 2);
    if odd * 2 > units && even * 4 <= odd {
        Some(encoding_rs::UTF_16LE)
    } else if even * 2 > units && odd * 4 <= even {
        Some(encoding_rs::UTF_16BE)
    } else {
        None
    }
}

/// One zero byte in a string literal does not make a source file binary; many controls do.
fn looks_binary(text: &[u8]) -> bool {
    let head = &text[..text.len().min(SNIFFED_BYTES)];
    let is_control = |byte: &&u8| **byte < 0x20 && !byte.is_ascii_whitespace();
    memchr::memchr(0, head).is_some() && head.iter().filter(is_control).count() * 50 > head.len()
}

/// The encoding of files that have no byte order mark and are not UTF-8.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(pub(super) &'static encoding_rs::Encoding);

impl Encoding {
    /// Takes WHATWG labels and Python's spellings of them, such as `latin_1` and `utf-8-sig`.
    pub fn for_label(label: &str) -> Option<Self> {
        let label = label.to_ascii_lowercase();
        let label = label.trim_end_matches("-sig").trim_end_matches("_sig");
        let spellings = [label.to_owned(), label.replace('_', "-"), label.replace(['_', '-'], "")];
        let found = spellings.iter().find_map(|it| encoding_rs::Encoding::for_label_no_replacement(it.as_bytes()))?;
        // Unicode encodings are recognised from the bytes, so they say nothing about the rest.
        Some(if found.output_encoding() == encoding_rs::UTF_8 { Self::default() } else { Self(found) })
    }

    pub fn name(self) -> &'static str {
        self.0.name()
    }
}

impl Default for Encoding {
    fn default() -> Self {
        Self(encoding_rs::WINDOWS_1252)
    }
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

    fn decode(bytes: Vec<u8>) -> Result<String, ReadError> {
        Source::decode(bytes, Encoding::default()).map(|source| source.text)
    }

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let marked = format!("\u{feff}{TEXT}");
        let saved: [Vec<u8>; 7] = [
            TEXT.into(),
            marked.clone().into(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            TEXT.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            TEXT.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            b"class Caf\xe9 {}\r\n".into(),
        ];
        for bytes in saved {
            assert_eq!(decode(bytes).expect("text"), TEXT);
        }
    }

    #[test]
    fn one_zero_byte_is_text_and_an_executable_is_not() {
        assert!(decode(format!("{}var zero = \"\0\";", TEXT.repeat(9)).into()).is_ok());
        assert!(matches!(decode(b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".into()), Err(ReadError::Binary)));
    }

    #[test]
    fn encodings_are_found_by_their_usual_spellings() {
        let name = |label| Encoding::for_label(label).map(Encoding::name);
        assert_eq!(name("Shift_JIS"), Some("Shift_JIS"));
        assert_eq!(name("latin_1"), Some("windows-1252"));
        assert_eq!(name("utf-8-sig"), Some("windows-1252"));
        assert_eq!(name("klingon"), None);
    }
}
