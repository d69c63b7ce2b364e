//! A file's bytes together with its text, so that an edit to the text changes only its own bytes.

use std::sync::Arc;

use super::encoding::Form;
use super::{Encoding, MAX_SOURCE_BYTES, ReadError, Source, Span, UNKNOWN_ENCODING};

#[derive(Clone, Debug)]
pub struct Saved {
    name: Arc<str>,
    bytes: Arc<[u8]>,
    form: Form,
    setting: Encoding,
    pub source: Arc<Source>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    pub span: Span,
    pub text: String,
}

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
    /// The file called `name`.
    pub fn decode(name: &str, bytes: Arc<[u8]>, setting: Encoding) -> Result<Self, ReadError> {
        let form = Form::of(name, &bytes, setting);
        let source = Arc::new(Source::decode_as(form, &bytes)?);
        Ok(Self { name: name.into(), bytes, form, setting, source })
    }

    /// The bytes of a new file: UTF-8, unless `text` declares another encoding.
    pub fn bytes_of_new(name: &str, text: &str) -> Result<Vec<u8>, EditError> {
        encode(Form::of(name, text.as_bytes(), Encoding::default()), text)
    }

    /// Whether U+FFFD stands in its text for bytes that do not decode.
    pub fn has_undecoded_bytes(&self) -> bool {
        let content = &self.bytes[self.form.mark..];
        self.form.charset.table.decode_without_bom_handling_and_without_replacement(content).is_none()
    }

    pub fn bytes(&self) -> &Arc<[u8]> {
        &self.bytes
    }

    /// The file with `replacements` made. Insertions at one place keep their order.
    pub fn edited(&self, mut replacements: Vec<Replacement>) -> Result<Self, EditError> {
        replacements.sort_by_key(|it| it.span);
        let text = self.source.text();
        let (mut bytes, mut expected) = (Vec::with_capacity(self.bytes.len()), String::with_capacity(text.len()));
        let (mut offsets, mut kept_text, mut kept_bytes) = (Offsets::new(self), 0, 0);
        for Replacement { span, text: new } in &replacements {
            let between = text.get(kept_text..span.start as usize).zip(text.get(span.range()));
            let (between, old) = between.ok_or(EditError::Misplaced)?;
            expected.extend([between, new]);
            kept_text = span.end as usize;
            // What is written again as it was keeps its bytes, even those that did not decode.
            let (head, tail) = shared_ends(old, new);
            if head < old.len().max(new.len()) {
                let start = offsets.byte_at(span.start as usize + head)?;
                bytes.extend_from_slice(&self.bytes[kept_bytes..start]);
                bytes.extend(encode(self.form, &new[head..new.len() - tail])?);
                kept_bytes = offsets.byte_at(kept_text - tail)?;
            }
        }
        expected.push_str(&text[kept_text..]);
        bytes.extend_from_slice(&self.bytes[kept_bytes..]);
        if bytes.len() as u64 > MAX_SOURCE_BYTES {
            return Err(EditError::TooLarge);
        }
        let edited = Self::decode(&self.name, bytes.into(), self.setting).ok();
        edited.filter(|it| it.source.text() == expected).ok_or(EditError::Misread(self.form.charset.name()))
    }
}

fn encode(form: Form, text: &str) -> Result<Vec<u8>, EditError> {
    if !form.is_known && !text.is_ascii() {
        return Err(EditError::UnknownEncoding);
    }
    form.charset.encode(text).ok_or_else(|| {
        let is_missing = |character: &char| form.charset.encode(&character.to_string()).is_none();
        let character = text.chars().find(is_missing).unwrap_or(char::REPLACEMENT_CHARACTER);
        EditError::Unencodable { encoding: form.charset.name(), character }
    })
}

/// How many bytes the two texts share at their start, and then at their end.
fn shared_ends(old: &str, new: &str) -> (usize, usize) {
    fn shared(pairs: impl Iterator<Item = (char, char)>) -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(it, _)| it.len_utf8()).sum()
    }
    let head = shared(old.chars().zip(new.chars()));
    (head, shared(old[head..].chars().rev().zip(new[head..].chars().rev())))
}

/// Finds the bytes at rising offsets of the text.
struct Offsets<'a> {
    saved: &'a Saved,
    /// Absent where the bytes are the text.
    decoder: Option<encoding_rs::Decoder>,
    read: usize,
    decoded: usize,
}

impl<'a> Offsets<'a> {
    fn new(saved: &'a Saved) -> Self {
        let is_verbatim = saved.bytes[saved.form.mark..] == *saved.source.text().as_bytes();
        let decoder = (!is_verbatim).then(|| saved.form.charset.table.new_decoder_without_bom_handling());
        Self { saved, decoder, read: saved.form.mark, decoded: 0 }
    }

    /// Fails where a cut could split a character.
    fn byte_at(&mut self, offset: usize) -> Result<usize, EditError> {
        let Saved { bytes, form, .. } = self.saved;
        let Some(decoder) = &mut self.decoder else { return Ok(form.mark + offset) };
        while self.decoded < offset && self.read < bytes.len() {
            let byte = &bytes[self.read..=self.read];
            let is_last = self.read + 1 == bytes.len();
            // A byte that ends a malformed sequence without being part of it is not taken, and comes again.
            let (result, taken, written) = decoder.decode_to_utf8_without_replacement(byte, &mut [0; 32], is_last);
            self.read += taken;
            self.decoded += written;
            if let encoding_rs::DecoderResult::Malformed(_, read_ahead) = result {
                self.decoded += char::REPLACEMENT_CHARACTER.len_utf8();
                if read_ahead > 0 {
                    self.read -= usize::from(read_ahead);
                    *decoder = form.charset.table.new_decoder_without_bom_handling();
                }
            }
        }
        if self.decoded != offset {
            return Err(EditError::Misread(form.charset.name()));
        }
        // In Shift-JIS, GBK and Big5, the second byte of a character can look like an ASCII letter or a backslash.
        let follows_high_byte = self.read > 0 && !bytes[self.read - 1].is_ascii();
        let may_be_second_byte = bytes.get(self.read).is_some_and(|byte| (0x40..=0x7E).contains(byte));
        if !form.is_known && follows_high_byte && may_be_second_byte {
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
        saved.edited(vec![Replacement::new(Span::new(start, start + old.len()), new)]).map(|it| it.bytes.to_vec())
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
