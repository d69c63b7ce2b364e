//! Cuts a list into pages that fit an answer's budget, and prints a page.

use symbridge_base::error::{Code, Result};
use symbridge_base::rows::Row;

use super::Answer;
use crate::results::page::{Listing, Page};

/// The text above a list's rows. Its first line is the answer in short.
pub(crate) trait Header {
    fn header(&self) -> String;
}

/// How one entry of a list is printed.
pub(crate) trait ToRow {
    fn to_row(&self) -> Row;
}

const LIST_HAS_CHANGED: &str =
    "\nThe list has changed since the last page, so rows may be repeated or missed; ask without cursor to start again";

/// A page that is not the last keeps room for its footer. The numbers in that are not known until the page is full, so
/// room is kept for the longest.
const LONGEST_FOOTER: &str =
    "\n1000000000 more of 1000000000 rows: repeat the call with cursor=\"1000000000/1000000000\"";

/// Which page of a list is wanted, and how large it may be.
pub(crate) struct PageRequest<'a> {
    /// The cursor that the previous page ended with. It is `None` for the first page.
    pub(crate) cursor: Option<&'a str>,
    pub(crate) max_rows: Option<usize>,
    /// The most that the page's text may measure.
    pub(crate) budget: usize,
    /// Measures a text in the unit of `budget`, such as characters or tokens.
    pub(crate) measure: fn(&str) -> usize,
}

impl PageRequest<'_> {
    /// The page of a list of `total_rows`. Making a row may read a file, so `make_row` is called only for the rows
    /// that are shown and for the first that does not fit.
    pub(crate) fn list<S: Header, R: ToRow>(
        &self,
        summary: S,
        total_rows: usize,
        mut make_row: impl FnMut(usize) -> Result<R>,
    ) -> Result<Listing<S, R>> {
        let mut page = self.empty_page(total_rows)?;
        let mut used = (self.measure)(&page.text_above_rows(&summary.header()));
        let mut last_headings = Vec::new();
        for position in page.skipped_rows..total_rows {
            if self.max_rows == Some(page.rows.len()) {
                break;
            }
            let entry = make_row(position)?;
            let row = entry.to_row();
            used += (self.measure)(&row.after(&last_headings));

            let is_last = position + 1 == total_rows;
            let footer = if is_last { 0 } else { (self.measure)(LONGEST_FOOTER) };
            // The first row is shown whatever its size, so that paging gets somewhere.
            if !page.rows.is_empty() && used + footer > self.budget {
                break;
            }
            page.rows.push(entry);
            last_headings = row.headings;
        }
        page.set_next_cursor();
        Ok(Listing { summary, page })
    }

    /// As [`Self::list`], for rows that have all been made already.
    pub(crate) fn list_of<S: Header, R: ToRow + Clone>(&self, summary: S, rows: &[R]) -> Result<Listing<S, R>> {
        self.list(summary, rows.len(), |position| Ok(rows[position].clone()))
    }

    /// A page that begins where the cursor points, and has no rows yet.
    pub(crate) fn empty_page<R>(&self, total_rows: usize) -> Result<Page<R>> {
        let cursor = Cursor::parse(self.cursor.unwrap_or_default())?;
        let has_list_changed = cursor.total_rows.is_some_and(|former| former != total_rows);
        // A cursor past the end is an error only if the list is as it was. If the list has shrunk, the page is empty
        // and says so.
        if !has_list_changed && cursor.position > 0 && cursor.position >= total_rows {
            let message = format!("the cursor is past the last of {total_rows} rows. Ask without cursor");
            return Err(Code::InvalidArgument.error(message));
        }
        Ok(Page { rows: Vec::new(), skipped_rows: cursor.position, total_rows, next_cursor: None, has_list_changed })
    }
}

/// A place in a list, written as `40/125`: the row to start at, and how many rows the list had.
struct Cursor {
    position: usize,
    total_rows: Option<usize>,
}

impl Cursor {
    fn parse(typed: &str) -> Result<Self> {
        // Agents sometimes copy the quotes with it.
        let typed = typed.trim().trim_matches('"');
        if typed.is_empty() {
            return Ok(Self { position: 0, total_rows: None });
        }
        let number = |text: &str| {
            text.parse::<usize>().map_err(|_| {
                Code::InvalidArgument.error(format!(
                    "the cursor {typed:?} is not one that an answer gave. Copy it as printed, or leave it out"
                ))
            })
        };
        match typed.split_once('/') {
            Some((position, total)) => Ok(Self { position: number(position)?, total_rows: Some(number(total)?) }),
            None => Ok(Self { position: number(typed)?, total_rows: None }),
        }
    }
}

impl<R> Page<R> {
    /// Points the cursor past the rows that the page has, if the list goes on.
    pub(crate) fn set_next_cursor(&mut self) {
        let end = self.skipped_rows + self.rows.len();
        if end < self.total_rows {
            self.next_cursor = Some(format!("{end}/{}", self.total_rows));
        }
    }

    pub(crate) fn text_above_rows(&self, header: &str) -> String {
        if self.has_list_changed { format!("{header}{LIST_HAS_CHANGED}") } else { header.to_owned() }
    }

    /// The line that says how to get the next page. It is empty on the last page.
    pub(crate) fn footer(&self) -> String {
        let Some(cursor) = &self.next_cursor else { return String::new() };
        let rest = self.total_rows - self.skipped_rows - self.rows.len();
        format!("\n{rest} more of {} rows: repeat the call with cursor=\"{cursor}\"", self.total_rows)
    }
}

impl<S, R> Answer for Listing<S, R>
where
    S: Header + serde::Serialize,
    R: ToRow + serde::Serialize,
{
    fn text(&self) -> String {
        let mut text = self.page.text_above_rows(&self.summary.header());
        let mut last_headings = Vec::new();
        for entry in &self.page.rows {
            let row = entry.to_row();
            text += &row.after(&last_headings);
            last_headings = row.headings;
        }
        text + &self.page.footer()
    }
}

#[cfg(test)]
mod tests {
    use serde::Serialize;
    use serde_json::json;

    use super::*;

    #[derive(Serialize)]
    struct Title {
        name: &'static str,
    }

    impl Header for Title {
        fn header(&self) -> String {
            self.name.to_owned()
        }
    }

    impl ToRow for usize {
        fn to_row(&self) -> Row {
            Row::under(format!("tens: {}", self / 10), format!("  {self}"))
        }
    }

    fn page(cursor: Option<&str>, max_rows: Option<usize>, budget: usize) -> Result<Listing<Title, usize>> {
        PageRequest { cursor, max_rows, budget, measure: str::len }.list(Title { name: "numbers" }, 12, Ok)
    }

    #[test]
    fn text_and_json_show_the_same_page() {
        let listing = page(Some("8/12"), Some(3), 1000).unwrap();
        assert_eq!(
            listing.text(),
            "numbers\ntens: 0\n  8\n  9\ntens: 1\n  10\n1 more of 12 rows: repeat the call with cursor=\"11/12\""
        );
        assert_eq!(
            json!(listing),
            json!({
                "name": "numbers", "rows": [8, 9, 10], "skipped_rows": 8, "total_rows": 12,
                "next_cursor": "11/12", "has_list_changed": false,
            })
        );
    }

    #[test]
    fn a_page_has_one_row_however_small_the_budget() {
        assert_eq!(page(None, None, 1).unwrap().page.rows, [0]);
    }

    #[test]
    fn a_cursor_from_a_longer_list_gives_a_warning_and_no_rows() {
        assert_eq!(page(Some("20/30"), None, 1000).unwrap().text(), format!("numbers{LIST_HAS_CHANGED}"));
    }

    #[test]
    fn a_cursor_that_no_answer_gave_is_refused() {
        for cursor in ["12", "12/12", "next", "3/", "-1"] {
            assert_eq!(page(Some(cursor), None, 1000).err().map(|error| error.code), Some(Code::InvalidArgument));
        }
    }
}
