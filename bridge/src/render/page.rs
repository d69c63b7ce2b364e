use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{Code, Result};

pub(crate) const LIST_BUDGET: usize = 8_000;
pub(crate) const SOURCE_BUDGET: usize = 30_000;
/// Room is kept for a line like this.
const LONGEST_FOOTER: &str =
    "\n1000000000 more of 1000000000 rows: repeat the call with cursor=\"1000000000/1000000000\"";

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub(crate) struct Paging {
    /// Most rows.
    #[schemars(range(min = 1))]
    pub(crate) limit: Option<usize>,
    /// From a cut answer.
    pub(crate) cursor: Option<String>,
    /// Default 8000; 30000 with source.
    #[schemars(range(min = -1))]
    pub(crate) max_answer_chars: Option<i64>,
}

/// One entry of a list, of one or more lines.
#[derive(Clone)]
pub(crate) struct Row {
    /// The headings above it, outermost first. Each is printed when it differs from the last row's.
    pub(crate) headings: Vec<String>,
    pub(crate) text: String,
}

impl Row {
    pub(crate) fn under(heading: impl ToString, text: String) -> Self {
        Self { headings: vec![heading.to_string()], text }
    }

    pub(crate) fn plain(text: String) -> Self {
        Self { headings: Vec::new(), text }
    }

    /// `rows`, with `title` above their own headings.
    pub(crate) fn section(title: &str, mut rows: Vec<Self>) -> Vec<Self> {
        rows.iter_mut().for_each(|row| row.headings.insert(0, title.to_owned()));
        rows
    }

    /// Its lines, each after a line end, below a row that had `headings`.
    fn after(&self, headings: &[String]) -> String {
        let same = headings.iter().zip(&self.headings).take_while(|(a, b)| a == b).count();
        let lines = self.headings[same..].iter().chain([&self.text]).filter(|line| !line.is_empty());
        lines.flat_map(|line| ["\n", line]).collect()
    }
}

/// `header` and `rows`, which are the first of `total`, with no way to page on.
pub(crate) fn list(header: &str, rows: Vec<Row>, total: usize) -> String {
    let (mut text, mut headings) = (header.to_owned(), Vec::new());
    let rest = total - rows.len();
    for row in rows {
        text += &row.after(&headings);
        headings = row.headings;
    }
    if rest > 0 { format!("{text}\nand {rest} more") } else { text }
}

pub(crate) struct Page {
    pub(crate) text: String,
    pub(crate) shown: std::ops::Range<usize>,
}

impl Paging {
    pub(crate) fn budget(&self, default: usize) -> usize {
        self.max_answer_chars
            .and_then(|chars| usize::try_from(chars).ok())
            .filter(|&chars| chars > 0)
            .unwrap_or(default)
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
        Ok(Page { text: text + &Self::footer(end, total), shown: start..end })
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
