//! The edits that need no server, one after another in a draft.

use std::ops::Range;

use symbridge_base::error::{Code, Result};
use symbridge_cache::text::{RelPath, Replacement, Span};
use symbridge_workspace::Query;

use crate::locate::locate;
use crate::text::line_edit;
use crate::{Draft, declarations};

pub use crate::text::TextReplacement;

pub struct Operation {
    pub relative_path: String,
    pub expected_hash: Option<String>,
    pub action: Action,
}

pub enum Action {
    Symbol {
        name_path: String,
        how: SymbolAction,
        body: String,
    },
    ReplaceText(TextReplacement),
    /// The lines count from 0.
    ReplaceLines {
        lines: Range<u32>,
        text: String,
    },
    CreateFile {
        content: String,
        overwrites: bool,
    },
}

#[derive(Clone, Copy)]
pub enum SymbolAction {
    Replace,
    InsertBefore,
    InsertAfter,
    AddMember,
    Delete,
}

impl Operation {
    /// Returns the file that it changed. Blocks.
    pub fn apply(&self, query: &Query, draft: &mut Draft) -> Result<RelPath> {
        let (workspace, hash) = (&query.workspace, self.expected_hash.as_deref());
        let (path, edits) = match &self.action {
            Action::Symbol { name_path, how, body } => {
                let (document, id) = locate(query, draft, name_path, &self.relative_path)?;
                draft.expect_hash(&workspace.destination(&document.path)?, hash)?;
                let edits = match how {
                    SymbolAction::Replace => declarations::replace(&document, id, body),
                    SymbolAction::InsertBefore => declarations::insert_before(&document, id, body),
                    SymbolAction::InsertAfter => declarations::insert_after(&document, id, body),
                    SymbolAction::AddMember => declarations::add_member(&document, id, body),
                    SymbolAction::Delete => declarations::delete(&document, id),
                };
                (document.path, edits?)
            }
            Action::ReplaceText(replacement) => {
                let path = self.existing_file(query, draft)?;
                let edits = replacement.edits(path.as_str(), &draft.document(&path)?.source)?;
                (path, edits)
            }
            Action::ReplaceLines { lines, text } => {
                let path = self.existing_file(query, draft)?;
                let edit = line_edit(path.as_str(), &draft.document(&path)?.source, lines, text)?;
                (path, vec![edit])
            }
            Action::CreateFile { content, overwrites } => {
                let path = workspace.typed_destination(&self.relative_path)?;
                draft.expect_hash(&path, hash)?;
                if !draft.exists(&path)? {
                    return draft.create(&path, content).map(|()| path);
                } else if !overwrites && hash.is_none_or(|it| it.trim().is_empty()) {
                    let next = "Edit it, or give its expected_hash to replace all of it";
                    return Err(Code::Conflict.error(format!("{path} exists already. {next}")));
                }
                let whole = Span::new(0, draft.document(&path)?.source.text().len());
                (path, vec![Replacement::new(whole, content)])
            }
        };
        draft.replace(&path, &edits).map(|()| path)
    }

    fn existing_file(&self, query: &Query, draft: &mut Draft) -> Result<RelPath> {
        let path = query.workspace.typed_destination(&self.relative_path)?;
        if !draft.exists(&path)? {
            query.workspace.place(&self.relative_path)?;
        }
        draft.expect_hash(&path, self.expected_hash.as_deref()).map(|()| path)
    }
}
