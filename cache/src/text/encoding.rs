//! Decides which encoding a file is in.
//!
//! Nothing is guessed: it is what the file declares, or else UTF-8, or else what the settings say.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

/// The extensions of the files whose language reads a `coding` comment.
const CODING_LINE_EXTENSIONS: [&str; 4] = ["py", "pyi", "pyw", "rb"];
/// How much of a file is looked at to tell whether it is text.
const HEAD_BYTES: usize = 8 << 10;

/// The `encoding` setting, for files that declare none and are not UTF-8. By default it names none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Encoding(Option<Charset>);

/// A character encoding: the table that decodes it, and how much of that table may be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Charset {
    pub(super) table: &'static encoding_rs::Encoding,
    pub(super) subset: Subset,
}

/// Which of a table's characters may be written.
///
/// `encoding_rs` reads ASCII and some ISO encodings with the Windows table that extends them. The
/// extensions must not be written, since the file's other readers lack them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Subset {
    All,
    Ascii,
    /// All but the bytes from 0x80 to 0x9F.
    Iso,
}

/// The encoding that one file is saved in.
#[derive(Clone, Copy, Debug)]
pub(super) struct FileEncoding {
    pub(super) charset: Charset,
    /// The length of its byte order mark.
    pub(super) bom_length: usize,
    /// Whether the encoding is known. If not, the file is read as UTF-8, which is right for its ASCII only.
    pub(super) is_known: bool,
}

impl Encoding {
    /// The encoding that `label` names, such as `windows-1252` or `latin_1`.
    pub fn for_label(label: &str) -> Option<Self> {
        Charset::for_label(label).map(|charset| Self(Some(charset)))
    }

    /// Its standard name, or `None` if the setting names no encoding.
    pub fn name(self) -> Option<&'static str> {
        self.0.map(|charset| charset.table.name())
    }
}

impl Charset {
    fn whole(table: &'static encoding_rs::Encoding) -> Self {
        Self { table, subset: Subset::All }
    }

    /// Takes WHATWG labels and Python's spellings of them, such as `latin_1` and `utf-8-sig`.
    fn for_label(label: &str) -> Option<Self> {
        let lowercase = label.to_ascii_lowercase().replace('_', "-");
        // These are Python's names for encodings that WHATWG spells differently.
        let label = match lowercase.trim_end_matches("-sig") {
            "cp874" => "windows-874",
            "cp932" | "shift-jis" => "shift_jis",
            "cp936" => "gbk",
            "cp949" => "euc-kr",
            "cp950" => "big5",
            "utf-16-le" => "utf-16le",
            "utf-16-be" => "utf-16be",
            other => other,
        };
        let find = |spelling: &str| encoding_rs::Encoding::for_label_no_replacement(spelling.as_bytes());
        // Python's `latin-1` is WHATWG's `latin1`, so a label is also tried without its dashes.
        let table = find(label).or_else(|| find(&label.replace('-', "")))?;

        // A label such as `latin1` gets the table `windows-1252`, which has more characters than it. Only a label that
        // ends in the table's number, as `cp1252` does, means the whole table.
        let subset = if label.ends_with("ascii") {
            Subset::Ascii
        } else if table.name().strip_prefix("windows-").is_some_and(|number| !label.ends_with(number)) {
            Subset::Iso
        } else {
            Subset::All
        };
        Some(Self { table, subset })
    }

    pub(super) fn name(self) -> &'static str {
        match self.subset {
            Subset::All => self.table.name(),
            Subset::Ascii => "ASCII",
            Subset::Iso => "ISO 8859",
        }
    }

    /// The bytes of `text`, or `None` if this charset cannot hold all of it.
    pub(super) fn encode(self, text: &str) -> Option<Vec<u8>> {
        // The library decodes UTF-16, but does not encode it.
        if self.table == UTF_16LE {
            return Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        }
        if self.table == UTF_16BE {
            return Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }
        let (bytes, _, has_unmappable) = self.table.encode(text);
        let fits = match self.subset {
            Subset::All => true,
            Subset::Ascii => bytes.is_ascii(),
            Subset::Iso => !bytes.iter().any(|byte| (0x80..=0x9F).contains(byte)),
        };
        if has_unmappable || !fits { None } else { Some(bytes.into_owned()) }
    }

    fn is_utf16(self) -> bool {
        self.table == UTF_16LE || self.table == UTF_16BE
    }
}

impl FileEncoding {
    /// The encoding of the file called `name` that holds `bytes`.
    pub(super) fn of(name: &str, bytes: &[u8], setting: Encoding) -> Self {
        if let Some((table, bom_length)) = encoding_rs::Encoding::for_bom(bytes) {
            return Self { charset: Charset::whole(table), bom_length, is_known: true };
        }
        match charset_without_bom(name, bytes, setting) {
            Some(charset) => Self { charset, bom_length: 0, is_known: true },
            None => Self { charset: Charset::whole(UTF_8), bom_length: 0, is_known: false },
        }
    }
}

/// The charset of a file that has no byte order mark, or `None` if it is not known.
fn charset_without_bom(name: &str, bytes: &[u8], setting: Encoding) -> Option<Charset> {
    if let Some(label) = coding_line(name, bytes) {
        return Charset::for_label(label);
    }
    // .NET often writes `encoding="utf-16"` into XML that is then saved as UTF-8. The declaration has just been read as
    // ASCII, so the file cannot be UTF-16, and such a claim is ignored.
    if let Some(charset) = xml_declaration(bytes).and_then(Charset::for_label)
        && !charset.is_utf16()
    {
        return Some(charset);
    }
    // ASCII text saved as UTF-16 is also valid UTF-8, with a zero byte beside each letter. So if the setting names
    // UTF-16 and the file has such zeros, the setting wins over UTF-8.
    let is_utf16_by_setting = setting.0.is_some_and(Charset::is_utf16) && looks_binary(bytes);
    if !is_utf16_by_setting && str::from_utf8(bytes).is_ok() {
        return Some(Charset::whole(UTF_8));
    }
    setting.0
}

/// The label in a comment such as `# -*- coding: cp1251 -*-` on the first or second line, as in PEP 263.
fn coding_line<'a>(name: &str, bytes: &'a [u8]) -> Option<&'a str> {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    // A script without an extension may be Python or Ruby too.
    let is_script = extension.is_empty() && bytes.starts_with(b"#!");
    if !CODING_LINE_EXTENSIONS.contains(&extension) && !is_script {
        return None;
    }
    for line in head_of(bytes).split(|&byte| byte == b'\n').take(2) {
        let line = line.trim_ascii();
        // The comment does not count below a line of code.
        if !line.is_empty() && !line.starts_with(b"#") {
            return None;
        }
        for at in memchr::memmem::find_iter(line, "coding") {
            let [b':' | b'=', rest @ ..] = &line[at + "coding".len()..] else { continue };
            let is_in_label = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
            let label = rest.trim_ascii_start().split(|byte| !is_in_label(byte)).next()?;
            if !label.is_empty() {
                return str::from_utf8(label).ok();
            }
        }
    }
    None
}

/// The label in `<?xml version="1.0" encoding="windows-1252"?>`, as older project files begin.
fn xml_declaration(bytes: &[u8]) -> Option<&str> {
    let rest = bytes.strip_prefix(b"<?xml ")?;
    let declaration = str::from_utf8(rest.split(|&byte| byte == b'>').next()?).ok()?;
    let (_, after_key) = declaration.split_once("encoding")?;
    after_key.split(['"', '\'']).nth(1)
}

/// Whether a file seems not to be text. One zero byte in a string literal does not make it so, but
/// many control characters do.
pub(super) fn looks_binary(bytes: &[u8]) -> bool {
    let head = head_of(bytes);
    head.contains(&0) && has_many_controls(head)
}

/// Whether only its zero bytes make it look binary, as with UTF-16 that has no byte order mark.
pub(super) fn is_text_but_for_zeros(bytes: &[u8]) -> bool {
    let head = head_of(bytes);
    let rest: Vec<u8> = head.iter().copied().filter(|&byte| byte != 0).collect();
    // A file that is nearly all zeros is no text in any encoding.
    rest.len() * 4 > head.len() && !has_many_controls(&rest)
}

/// The start of a file, which is all that is looked at to tell what the file is.
fn head_of(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len().min(HEAD_BYTES)]
}

/// Whether more than 2% of `bytes` are control characters other than white space.
fn has_many_controls(bytes: &[u8]) -> bool {
    let controls = bytes.iter().filter(|byte| **byte < 0x20 && !byte.is_ascii_whitespace()).count();
    controls * 50 > bytes.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn encodings_are_found_by_their_usual_spellings() {
        let name = |label| Encoding::for_label(label).and_then(Encoding::name);
        assert_eq!(name("Shift_JIS"), Some("Shift_JIS"));
        assert_eq!(name("cp932"), Some("Shift_JIS"));
        assert_eq!(name("latin_1"), Some("windows-1252"));
        assert_eq!(name("iso8859_5"), Some("ISO-8859-5"));
        assert_eq!(name("utf-8-sig"), Some("UTF-8"));
        assert_eq!(name("klingon"), None);
    }

    #[test]
    fn xml_is_in_the_encoding_that_it_declares_unless_that_cannot_be() {
        let table = |label: &str| {
            let text = format!("<?xml version='1.0' encoding = \"{label}\"?><Project />");
            FileEncoding::of("A.csproj", text.as_bytes(), Encoding::default()).charset.table
        };
        assert_eq!(table("Windows-1251"), encoding_rs::WINDOWS_1251);
        assert_eq!(table("utf-16"), UTF_8);
    }

    #[test]
    fn a_coding_line_counts_only_where_python_reads_it() {
        let label = |name: &str, text: &'static str| coding_line(name, text.as_bytes());
        assert_eq!(label("a.py", "# -*- coding: cp1251 -*-\n"), Some("cp1251"));
        assert_eq!(label("run", "#!/usr/bin/python\r\n# vim: set fileencoding=koi8-r :\r\n"), Some("koi8-r"));
        assert_eq!(label("a.py", "\n\n# coding: cp1251\n"), None);
        assert_eq!(label("a.py", "import os\n# coding: cp1251\n"), None);
        assert_eq!(label("project.yml", "# encoding: cp1251\n"), None);
    }
}
