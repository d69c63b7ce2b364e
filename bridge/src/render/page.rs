use symbridge_base::error::{Code, Result};
use symbridge_base::rows::Row;

pub(crate) use crate::tools::paging::{LIST_BUDGET, Paging};

/// Room is kept for a line like this.
const LONGEST_FOOTER: &str =
    "\n1000000000 more of 1000000000 rows: repeat the call with cursor=\"1000000000/1000000000\"";

pub(crate) struct Page {
    pub(crate) text: String,
}

impl Paging {
    pub(crate) fn budget(&self, default: usize) -> usize {
        self.request(default).budget
    }

    /// `header`, and as many of `total` rows as fit. Only the rows that are shown are made. There is
    /// always at least one, so that paging gets somewhere.
    pub(crate) fn page(
        &self,
        header: &str,
        total: usize,
        budget: usize,
        row: impl FnMut(usize) -> Result<Row>,
    ) -> Result<Page> {
        self.page_by(|text| text.chars().count(), header, total, budget, row)
    }

    /// With `budget` in the unit of `size`.
    pub(crate) fn page_by(
        &self,
        size: fn(&str) -> usize,
        header: &str,
        total: usize,
        budget: usize,
        mut row: impl FnMut(usize) -> Result<Row>,
    ) -> Result<Page> {
        let (start, mut text) = self.start(header, total)?;
        let (mut end, mut headings, mut used) = (start, Vec::new(), size(&text));
        while end < total && self.limit.is_none_or(|limit| end - start < limit) {
            let next = row(end)?;
            let addition = next.after(&headings);
            used += size(&addition);
            if end > start && used + if end + 1 < total { size(LONGEST_FOOTER) } else { 0 } > budget {
                break;
            }
            text.push_str(&addition);
            (end, headings) = (end + 1, next.headings);
        }
        Ok(Page { text: text + &Self::footer(end, total) })
    }

    /// The first row of this page, and the text above it.
    pub(super) fn start(&self, header: &str, total: usize) -> Result<(usize, String)> {
        match self.read_cursor()? {
            (start, Some(former)) if former != total => Ok((
                start,
                format!(
                    "{header}\nThe list has changed since the last page, so rows may be repeated or missed; ask without cursor to start again"
                ),
            )),
            (start, _) if start > 0 && start >= total => {
                Err(Code::InvalidArgument
                    .error(format!("the cursor is past the last of {total} rows. Ask without cursor")))
            }
            (start, _) => Ok((start, header.to_owned())),
        }
    }

    /// Empty on the last page.
    pub(super) fn footer(end: usize, total: usize) -> String {
        match total.saturating_sub(end) {
            0 => String::new(),
            rest => format!("\n{rest} more of {total} rows: repeat the call with cursor=\"{end}/{total}\""),
        }
    }

    /// A page of rows that are all made already.
    pub(crate) fn of_rows(&self, header: &str, rows: Vec<Row>, default_budget: usize) -> Result<String> {
        Ok(self.page(header, rows.len(), self.budget(default_budget), |at| Ok(rows[at].clone()))?.text)
    }

    /// The row to start at, and how many rows there were when the cursor was made.
    fn read_cursor(&self) -> Result<(usize, Option<usize>)> {
        let cursor = self.cursor.as_deref().unwrap_or_default().trim().trim_matches('"');
        let read = || match cursor.split_once('/') {
            _ if cursor.is_empty() => Some((0, None)),
            Some((start, total)) => Some((start.parse().ok()?, Some(total.parse().ok()?))),
            None => Some((cursor.parse().ok()?, None)),
        };
        read().ok_or_else(|| {
            Code::InvalidArgument.error(format!(
                "the cursor {cursor:?} is not one that an answer gave. Copy it as printed, or leave it out"
            ))
        })
    }
}
