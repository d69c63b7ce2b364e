//! Converts between byte offsets and line numbers.

use super::Span;

/// Where each line of a text begins. Lines count from 0 here.
#[derive(Clone, Debug)]
pub struct LineIndex {
    starts: Vec<u32>,
}

impl LineIndex {
    /// Indexes `text`, whose lines end at LF, CRLF or a lone CR.
    pub fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let mut starts = vec![0];
        for at in memchr::memchr2_iter(b'\n', b'\r', bytes) {
            let begins_crlf = bytes[at] == b'\r' && bytes.get(at + 1) == Some(&b'\n');
            if !begins_crlf {
                starts.push(at as u32 + 1);
            }
        }
        Self { starts }
    }

    /// Indexes lines as the C# compiler counts them: U+0085, U+2028 and U+2029 end one too.
    pub fn with_unicode_breaks(text: &str) -> Self {
        let mut index = Self::new(text);
        if !text.is_ascii() {
            let breaks = text.match_indices(['\u{85}', '\u{2028}', '\u{2029}']);
            index.starts.extend(breaks.map(|(at, found)| (at + found.len()) as u32));
            index.starts.sort_unstable();
        }
        index
    }

    /// The line that holds `offset`. Beyond the end of the text, that is the last line.
    pub fn line_of(&self, offset: u32) -> u32 {
        self.starts.partition_point(|&start| start <= offset) as u32 - 1
    }

    pub fn start_of(&self, line: u32) -> Option<u32> {
        self.starts.get(line as usize).copied()
    }

    /// The span of `line` without its ending. `text` must be the text that was indexed.
    pub fn span_of(&self, line: u32, text: &str) -> Option<Span> {
        let start = self.start_of(line)? as usize;
        let end = self.start_of(line.checked_add(1)?).map_or(text.len(), |next| next as usize);
        let content = text.get(start..end)?.trim_end_matches(['\n', '\r']);
        Some(Span::new(start, start + content.len()))
    }

    /// How many lines an editor shows. A final line ending starts no new one.
    pub fn count(&self, text: &str) -> u32 {
        let is_last_empty = self.starts.last() == Some(&(text.len() as u32));
        self.starts.len() as u32 - u32::from(is_last_empty)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_line_end_counts_once() {
        let text = "a\r\nb\rc\nd\u{2028}e\n";
        let lines = LineIndex::new(text);
        let shown: Vec<_> = (0..lines.count(text)).filter_map(|n| lines.span_of(n, text)).map(|s| s.of(text)).collect();
        assert_eq!(shown, ["a", "b", "c", "d\u{2028}e"]);
        assert_eq!(LineIndex::with_unicode_breaks(text).count(text), 5);
    }
}
