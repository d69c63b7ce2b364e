//! Applies edits of a file's text to its bytes, so that no other byte changes, whatever the encoding.

use std::sync::Arc;

use super::encoding::FileEncoding;
use super::{Encoding, MAX_SOURCE_BYTES, ReadError, Source, Span, UNKNOWN_ENCODING};

/// A file's bytes as they are saved, together with their decoded text.
#[derive(Clone, Debug)]
pub struct Saved {
    name: Arc<str>,
    bytes: Arc<[u8]>,
    encoding: FileEncoding,
    /// The `encoding` setting, which is needed to read the edited bytes back.
    setting: Encoding,
    pub source: Arc<Source>,
}

/// New text for a span of the old text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    pub span: Span,
    pub text: String,
}

/// Why an edit cannot be saved.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("two edits overlap, or one lies outside the text")]
    Misplaced,
    #[error("its encoding, {encoding}, cannot hold {character:?}")]
    Unencodable { encoding: &'static str, character: char },
    #[error("the edit involves text beyond ASCII, and the file is {UNKNOWN_ENCODING}")]
    UnknownEncoding,
    #[error("the result would not read back as the same {0} text")]
    Misread(&'static str),
    #[error("the result would be larger than {} MB", MAX_SOURCE_BYTES >> 20)]
    TooLarge,
}

impl Replacement {
    pub fn new(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub fn insertion(at: u32, text: impl Into<String>) -> Self {
        Self::new(Span { start: at, end: at }, text)
    }
}

impl Saved {
    /// Decodes the `bytes` of the file called `name`.
    pub fn decode(name: &str, bytes: Arc<[u8]>, setting: Encoding) -> Result<Self, ReadError> {
        let encoding = FileEncoding::of(name, &bytes, setting);
        let source = Arc::new(Source::decode_as(encoding, &bytes)?);
        Ok(Self { name: name.into(), bytes, encoding, setting, source })
    }

    /// The bytes of a new file: UTF-8, unless `text` declares another encoding.
    pub fn bytes_of_new(name: &str, text: &str) -> Result<Vec<u8>, EditError> {
        encode(FileEncoding::of(name, text.as_bytes(), Encoding::default()), text)
    }

    /// Whether U+FFFD stands in its text for bytes that do not decode.
    pub fn has_undecoded_bytes(&self) -> bool {
        let content = &self.bytes[self.encoding.bom_length..];
        self.encoding.charset.table.decode_without_bom_handling_and_without_replacement(content).is_none()
    }

    pub fn bytes(&self) -> &Arc<[u8]> {
        &self.bytes
    }

    /// The file with `replacements` made. Insertions at one place keep their order.
    pub fn edited(&self, mut replacements: Vec<Replacement>) -> Result<Self, EditError> {
        replacements.sort_by_key(|replacement| replacement.span);
        let expected = replace_in_text(self.source.text(), &replacements)?;
        let bytes = self.replace_in_bytes(&replacements)?;
        if bytes.len() as u64 > MAX_SOURCE_BYTES {
            return Err(EditError::TooLarge);
        }

        // New bytes can change which encoding the file is taken to be in, so they are read back.
        match Self::decode(&self.name, bytes.into(), self.setting) {
            Ok(edited) if edited.source.text() == expected => Ok(edited),
            _ => Err(EditError::Misread(self.encoding.charset.name())),
        }
    }

    /// The file's bytes with `replacements` made, which must be sorted and fit the text.
    fn replace_in_bytes(&self, replacements: &[Replacement]) -> Result<Vec<u8>, EditError> {
        let mut bytes = Vec::with_capacity(self.bytes.len());
        let mut offsets = ByteOffsets::new(self);
        let mut kept_from = 0;
        for Replacement { span, text: new } in replacements {
            let old = span.of(self.source.text());
            if old == new {
                continue;
            }
            // Only the middle, in which the texts differ, is encoded. The start and end that they share keep their
            // bytes, even those that did not decode.
            let (head, tail) = shared_ends(old, new);
            let start = offsets.byte_at(span.start as usize + head)?;
            bytes.extend_from_slice(&self.bytes[kept_from..start]);
            bytes.extend(encode(self.encoding, &new[head..new.len() - tail])?);
            kept_from = offsets.byte_at(span.end as usize - tail)?;
        }
        bytes.extend_from_slice(&self.bytes[kept_from..]);
        Ok(bytes)
    }
}

/// `text` with the sorted `replacements` made. It fails if they overlap or do not fit.
fn replace_in_text(text: &str, replacements: &[Replacement]) -> Result<String, EditError> {
    let mut result = String::with_capacity(text.len());
    let mut kept_from = 0;
    for Replacement { span, text: new } in replacements {
        let (Some(kept), Some(_replaced)) = (text.get(kept_from..span.start as usize), text.get(span.range())) else {
            return Err(EditError::Misplaced);
        };
        result.push_str(kept);
        result.push_str(new);
        kept_from = span.end as usize;
    }
    result.push_str(&text[kept_from..]);
    Ok(result)
}

/// The bytes of `text` in a file's encoding. If that is not known, only ASCII can be written safely.
fn encode(encoding: FileEncoding, text: &str) -> Result<Vec<u8>, EditError> {
    if !encoding.is_known && !text.is_ascii() {
        return Err(EditError::UnknownEncoding);
    }
    let charset = encoding.charset;
    if let Some(bytes) = charset.encode(text) {
        return Ok(bytes);
    }
    let missing = text.chars().find(|character| charset.encode(&character.to_string()).is_none());
    Err(EditError::Unencodable { encoding: charset.name(), character: missing.unwrap_or(char::REPLACEMENT_CHARACTER) })
}

/// How many bytes the two texts share at their start, and how many of the rest they share at their end.
fn shared_ends(old: &str, new: &str) -> (usize, usize) {
    let head = shared_length(old.chars(), new.chars());
    let tail = shared_length(old[head..].chars().rev(), new[head..].chars().rev());
    (head, tail)
}

fn shared_length(old: impl Iterator<Item = char>, new: impl Iterator<Item = char>) -> usize {
    old.zip(new).take_while(|(old, new)| old == new).map(|(shared, _)| shared.len_utf8()).sum()
}

/// Maps offsets of the text to offsets of the file's bytes. They must be asked for in rising order.
struct ByteOffsets<'a> {
    saved: &'a Saved,
    /// It is `None` where the bytes are the text itself, as in valid UTF-8.
    decoder: Option<encoding_rs::Decoder>,
    /// How many bytes of the file have been decoded.
    read: usize,
    /// How many bytes of text they have given.
    decoded: usize,
}

impl<'a> ByteOffsets<'a> {
    fn new(saved: &'a Saved) -> Self {
        let is_verbatim = saved.bytes[saved.encoding.bom_length..] == *saved.source.text().as_bytes();
        let table = saved.encoding.charset.table;
        let decoder = if is_verbatim { None } else { Some(table.new_decoder_without_bom_handling()) };
        Self { saved, decoder, read: saved.encoding.bom_length, decoded: 0 }
    }

    /// The offset in the file of `offset` in the text. It fails where a cut could split a character.
    fn byte_at(&mut self, offset: usize) -> Result<usize, EditError> {
        let Saved { bytes, encoding, .. } = self.saved;
        let Some(decoder) = &mut self.decoder else { return Ok(encoding.bom_length + offset) };

        // The decoder is fed one byte at a time, until it has given as much text as lies before `offset`.
        while self.decoded < offset && self.read < bytes.len() {
            let byte = &bytes[self.read..=self.read];
            let is_last = self.read + 1 == bytes.len();
            // A byte that ends a malformed sequence without being part of it is not taken, and comes again.
            let (result, taken, written) = decoder.decode_to_utf8_without_replacement(byte, &mut [0; 32], is_last);
            self.read += taken;
            self.decoded += written;
            if let encoding_rs::DecoderResult::Malformed(_, read_ahead) = result {
                self.decoded += char::REPLACEMENT_CHARACTER.len_utf8();
                // The decoder holds the bytes that it read after the sequence. A new one reads them again.
                if read_ahead > 0 {
                    self.read -= usize::from(read_ahead);
                    *decoder = encoding.charset.table.new_decoder_without_bom_handling();
                }
            }
        }
        if self.decoded != offset {
            return Err(EditError::Misread(encoding.charset.name()));
        }

        // In Shift-JIS, GBK and Big5, the second byte of a character can look like an ASCII letter or a backslash. A
        // file in an unknown encoding may be in one of those, so it is not cut between two bytes that may be such a
        // pair.
        let follows_high_byte = self.read > 0 && !bytes[self.read - 1].is_ascii();
        let may_be_second_byte = bytes.get(self.read).is_some_and(|byte| (0x40..=0x7E).contains(byte));
        if !encoding.is_known && follows_high_byte && may_be_second_byte {
            return Err(EditError::UnknownEncoding);
        }
        Ok(self.read)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replaced(bytes: &[u8], setting: &str, old: &str, new: &str) -> Result<Vec<u8>, EditError> {
        let saved = Saved::decode("a.py", bytes.into(), Encoding::for_label(setting).unwrap_or_default()).unwrap();
        let start = saved.source.text().rfind(old).unwrap();
        saved
            .edited(vec![Replacement::new(Span::new(start, start + old.len()), new)])
            .map(|edited| edited.bytes.to_vec())
    }

    #[test]
    fn bytes_that_do_not_decode_are_kept() {
        assert_eq!(replaced(b"\xef\xbb\xbf\xff a \xc3", "", "a", "é").unwrap(), b"\xef\xbb\xbf\xff \xc3\xa9 \xc3");
        let lone_surrogate = b"\xff\xfe\x00\xd8 \0a\0";
        assert_eq!(replaced(lone_surrogate, "", "a", "b").unwrap(), b"\xff\xfe\x00\xd8 \0b\0");
        assert_eq!(replaced(b"'caf\xe9' \xe2\x82", "", "'", "!'").unwrap(), b"'caf\xe9!' \xe2\x82");
        assert_eq!(replaced(b"\xe9 a \xe2\x82", "", "a \u{fffd}", "b").unwrap(), b"\xe9 b");
    }

    #[test]
    fn a_character_with_two_spellings_keeps_the_one_it_has() {
        assert_eq!(replaced(b"\xee\xef = a", "shift_jis", "a", "あ").unwrap(), b"\xee\xef = \x82\xa0");
    }

    #[test]
    fn ascii_stays_utf8_whatever_the_setting_unless_it_declares_an_encoding() {
        assert_eq!(replaced(b"a", "windows-1251", "a", "ж").unwrap(), "ж".as_bytes());
        assert_eq!(replaced(b"# coding: cp1251\na", "", "a", "ж").unwrap(), b"# coding: cp1251\n\xe6");
        assert_eq!(Saved::bytes_of_new("a.py", "# coding: cp1251\nж").unwrap(), b"# coding: cp1251\n\xe6");
    }

    #[test]
    fn text_that_would_be_lost_or_misread_is_refused() {
        let lost = |encoding, character| Err(EditError::Unencodable { encoding, character });
        assert_eq!(replaced(b"\xe9 a", "cp1252", "a", "b😀"), lost("windows-1252", '😀'));
        assert_eq!(replaced(b"# coding: latin-1\nb", "", "b", "€"), lost("ISO 8859", '€'));
        assert_eq!(replaced(b"# coding: ascii\nb", "", "b", "é"), lost("ASCII", 'é'));
        assert_eq!(replaced(b"\xe9 a", "cp1252", "é", "Ã©"), Err(EditError::Misread("windows-1252")));
    }

    #[test]
    fn in_an_unknown_encoding_only_whole_ascii_characters_are_edited() {
        assert_eq!(replaced(b"\xcf\xf0 by", "", "by", "×"), Err(EditError::UnknownEncoding));
        assert_eq!(replaced(b"# coding: cp437\nby", "", "by", "×"), Err(EditError::UnknownEncoding));
        // This is 表 in Shift-JIS.
        assert_eq!(replaced(b"\x95\\", "", "\\", "/"), Err(EditError::UnknownEncoding));
    }
}
