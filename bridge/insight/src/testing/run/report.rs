//! Reads the XML file that a test runner has written.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

const MAX_REPORT_BYTES: u64 = 256 << 20;

/// The control characters that XML forbids, as they are or written like `&#x1B;`, and the byte order mark. They are
/// removed before parsing, since tests print them and not every runner leaves them out of its report.
static FORBIDDEN: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"[\x00-\x08\x0B\x0C\x0E-\x1F\u{FEFF}]|&#x0*(?i:[0-8BCEF]|1[0-9A-F]);").ok());

/// The report's text, ready to be parsed. An error is a phrase that can follow "its report".
pub(super) fn read_report(file: &Path) -> Result<String, String> {
    let unreadable = |error: std::io::Error| format!("cannot be read: {error}");
    if file.metadata().map_err(unreadable)?.len() > MAX_REPORT_BYTES {
        return Err(format!("is larger than {} MB", MAX_REPORT_BYTES >> 20));
    }
    let bytes = std::fs::read(file).map_err(unreadable)?;
    let text = String::from_utf8_lossy(&bytes);
    Ok(match &*FORBIDDEN {
        Some(forbidden) => forbidden.replace_all(&text, "").into_owned(),
        None => text.into_owned(),
    })
}
