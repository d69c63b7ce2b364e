//! Respells valid C# that the grammar rejects, since recovering from it can cost a whole class.

/// Returns `text` with the troublesome spellings overwritten, as `async` is with `_sync` where it is a name.
///
/// Comments and strings are not skipped. No change begins or ends one, so no change does harm inside one.
pub(in crate::languages) fn mask(text: &str) -> Vec<u8> {
    let mut mask = Mask { text, bytes: text.as_bytes().to_vec() };

    // Contextual keywords that are used as names get `_` as their first letter. `async` is a name if punctuation
    // follows it, as in `if (async)`. `nint` is one in `System.nint`, and as a constructor: `nint(int value)`.
    mask.respell_if("async", "_", |_, after| after.trim_start().starts_with(|c| ")],;.:=!?&|^+-<>}".contains(c)));
    for native in ["nint", "nuint"] {
        mask.respell_if(native, "_", |before, after| before.ends_with('.') || after.trim_start().starts_with('('));
    }

    // In the pointer expressions `*++p`, `*--p` and `*p++ = 0`, the `++` or `--` is blanked.
    mask.respell("*++", "*  ");
    mask.respell("*--", "*  ");
    for step in ["++", "--"] {
        mask.respell_if(step, "  ", |_, after| starts_with_assignment(after));
    }
    // A number that is cast to a pointer becomes a name: `*(int*)-1` is shown as `*(int*)_1`.
    mask.respell_if("*)", "*)_", |_, after| starts_with_number(after));
    mask.respell_if("*) ", "*) _", |_, after| starts_with_number(after));

    // Inside `#if`, the grammar's scanner takes the end of the string `"@"` for the start of a verbatim string. So it
    // is shown `"_"`.
    mask.respell("\"@\"", "\"_");
    mask.bytes
}

fn starts_with_assignment(text: &str) -> bool {
    ["=", "+=", "-=", "|=", "&=", "^="].iter().any(|operator| text.trim_start().starts_with(operator))
}

fn starts_with_number(text: &str) -> bool {
    text.strip_prefix('-').unwrap_or(text).starts_with(|c: char| c.is_ascii_digit())
}

struct Mask<'t> {
    text: &'t str,
    bytes: Vec<u8>,
}

impl Mask<'_> {
    /// Writes `new` where each `old` begins. It may be longer than `old` only if the text is sure to go on.
    fn respell(&mut self, old: &str, new: &str) {
        self.respell_if(old, new, |_, _| true);
    }

    /// Like [`Self::respell`], but only where `is_meant` accepts the text before and after `old`.
    fn respell_if(&mut self, old: &str, new: &str, is_meant: impl Fn(&str, &str) -> bool) {
        for at in memchr::memmem::find_iter(self.text.as_bytes(), old) {
            // After a backslash, the first letter is part of an escape in a string, as in "\nint(x)".
            if !self.text[..at].ends_with('\\') && is_meant(&self.text[..at], &self.text[at + old.len()..]) {
                self.bytes[at..at + new.len()].copy_from_slice(new.as_bytes());
            }
        }
    }
}
