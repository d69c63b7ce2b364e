//! A file's bytes together with its text, so that an edit to the text changes only its own bytes.

use std::sync::Arc;

use super::source::Form;
use super::{Encoding, MAX_SOURCE_BYTES, ReadError, Source, Span};

#[derive(Clone, Debug)]
pub struct Saved {
    bytes: Arc<[u8]>,
    form: Form,
    fallback: Encoding,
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
    pub fn decode(bytes: Arc<[u8]>, fallback: Encoding) -> Result<Self, ReadError> {
        let (source, form) = Source::decode_with_form(bytes.to_vec(), fallback)?;
        Ok(Self { bytes, form, fallback, source: Arc::new(source) })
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
                let misread = || EditError::Misread(self.form.encoding.name());
                let start = offsets.byte_at(span.start as usize + head).ok_or_else(misread)?;
                bytes.extend_from_slice(&self.bytes[kept_bytes..start]);
                self.encode(&new[head..new.len() - tail], &mut bytes)?;
                kept_bytes = offsets.byte_at(kept_text - tail).ok_or_else(misread)?;
            }
        }
        expected.push_str(&text[kept_text..]);
        bytes.extend_from_slice(&self.bytes[kept_bytes..]);
        if bytes.len() as u64 > MAX_SOURCE_BYTES {
            return Err(EditError::TooLarge);
        }
        let edited = Self::decode(bytes.into(), self.fallback).ok().filter(|it| it.source.text() == expected);
        edited.ok_or(EditError::Misread(self.form.encoding.name()))
    }

    fn encode(&self, text: &str, bytes: &mut Vec<u8>) -> Result<(), EditError> {
        // ASCII does not tell its encoding, so a project that names one is taken at its word.
        let is_as_configured =
            self.form.encoding == encoding_rs::UTF_8 && self.fallback != Encoding::default() && self.bytes.is_ascii();
        let encoding = if is_as_configured { self.fallback.0 } else { self.form.encoding };
        if encoding == encoding_rs::UTF_16LE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
        } else if encoding == encoding_rs::UTF_16BE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
        } else {
            let (encoded, _, has_gaps) = encoding.encode(text);
            let is_missing = |character: &char| encoding.encode(character.encode_utf8(&mut [0; 4])).2;
            if let Some(character) = text.chars().filter(|_| has_gaps).find(is_missing) {
                return Err(EditError::Unencodable { encoding: encoding.name(), character });
            }
            bytes.extend_from_slice(&encoded);
        }
        Ok(())
    }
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
        let decoder = (!is_verbatim).then(|| saved.form.encoding.new_decoder_without_bom_handling());
        Self { saved, decoder, read: saved.form.mark, decoded: 0 }
    }

    /// `None` in the middle of a malformed sequence.
    fn byte_at(&mut self, offset: usize) -> Option<usize> {
        let Some(decoder) = &mut self.decoder else { return Some(self.saved.form.mark + offset) };
        while self.decoded < offset {
            let byte = self.saved.bytes.get(self.read..=self.read)?;
            self.read += 1;
            self.decoded += decoder.decode_to_utf8(byte, &mut [0; 32], self.read == self.saved.bytes.len()).2;
        }
        (self.decoded == offset).then_some(self.read)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replaced(bytes: &[u8], encoding: &str, old: &str, new: &str) -> Result<Vec<u8>, EditError> {
        let saved = Saved::decode(bytes.into(), Encoding::for_label(encoding).unwrap()).unwrap();
        let start = saved.source.text().find(old).unwrap();
        saved.edited(vec![Replacement::new(Span::new(start, start + old.len()), new)]).map(|it| it.bytes.to_vec())
    }

    #[test]
    fn bytes_that_do_not_decode_are_kept() {
        assert_eq!(replaced(b"\xef\xbb\xbf\xff a \xc3", "utf-8", "a", "é").unwrap(), b"\xef\xbb\xbf\xff \xc3\xa9 \xc3");
        let lone_surrogate = b"\xff\xfe\x00\xd8 \0a\0";
        assert_eq!(replaced(lone_surrogate, "utf-8", "a", "b").unwrap(), b"\xff\xfe\x00\xd8 \0b\0");
    }

    #[test]
    fn a_character_with_two_spellings_keeps_the_one_it_has() {
        assert_eq!(replaced(b"\xee\xef = a", "shift_jis", "a", "あ").unwrap(), b"\xee\xef = \x82\xa0");
    }

    #[test]
    fn ascii_takes_the_encoding_that_the_project_names() {
        assert_eq!(replaced(b"a", "windows-1251", "a", "ж").unwrap(), b"\xe6");
        assert_eq!(replaced(b"a", "utf-8", "a", "ж").unwrap(), "ж".as_bytes());
    }

    #[test]
    fn text_that_would_be_lost_or_misread_is_refused() {
        let lost = EditError::Unencodable { encoding: "windows-1252", character: '😀' };
        assert_eq!(replaced(b"\xe9 a", "latin1", "a", "b😀"), Err(lost));
        assert_eq!(replaced(b"\xe9 a", "latin1", "é", "Ã©"), Err(EditError::Misread("windows-1252")));
    }
}
