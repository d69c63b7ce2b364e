//! Prints the outline of a file or a folder, and the map of a large folder.

use symbridge_base::phrases::{listed, plural};
use symbridge_base::rows::Row;
use symbridge_cache::text::RelPath;

use super::Answer;
use super::files::within;
use super::listing::{Header, ToRow};
use crate::results::overview::{FileOutline, FolderMap, FolderOutline, LanguageFiles, MapRow, OutlineRow, Overview};

const NAMED_LANGUAGES: usize = 8;

impl Answer for Overview {
    fn text(&self) -> String {
        match self {
            Self::File(listing) => listing.text(),
            Self::Folder(listing) => listing.text(),
            Self::Map(listing) => listing.text(),
        }
    }
}

impl Header for FileOutline {
    fn header(&self) -> String {
        let symbols = plural(self.symbols, "symbol");
        let lines = plural(self.total_lines as usize, "line");
        let ignored = if self.place.is_ignored { " of an ignored file" } else { "" };
        format!("{symbols} in {lines}{ignored}, hash={} {}", self.hash, self.coverage)
    }
}

impl Header for FolderOutline {
    fn header(&self) -> String {
        let symbols = plural(self.symbols, "symbol");
        format!("{symbols} in {}{} {}", plural(self.files, "source file"), within(&self.place), self.coverage)
    }
}

impl ToRow for OutlineRow {
    fn to_row(&self) -> Row {
        Row::under(&self.path, self.entry.as_ref().map(ToString::to_string).unwrap_or_default())
    }
}

impl Header for FolderMap {
    fn header(&self) -> String {
        format!(
            "{}{}: {} {}\nFolders, with their largest files; ** includes subfolders. Ask for one to see more.",
            plural(self.files, "source file"),
            within(&self.place),
            language_counts(&self.languages),
            self.coverage,
        )
    }
}

impl ToRow for MapRow {
    fn to_row(&self) -> Row {
        let below = if self.includes_subfolders { "**" } else { "" };
        let names: Vec<&str> = self.largest_files.iter().map(RelPath::file_name).collect();
        Row::plain(format!("{}/{below} {}: {}", self.path, plural(self.files, "file"), names.join(" ")))
    }
}

/// Gives `120 csharp, 4 python`.
pub(super) fn language_counts(languages: &[LanguageFiles]) -> String {
    let counts: Vec<String> = languages.iter().map(|count| format!("{} {}", count.files, count.language)).collect();
    listed(&counts, NAMED_LANGUAGES)
}
