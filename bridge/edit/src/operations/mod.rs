//! This module plans the edits that need no server, one after another in a draft.

mod locate;
mod text;

use std::ops::Range;

use symbridge_base::error::{Code, Result};
use symbridge_cache::text::{RelPath, Replacement, Span};
use symbridge_workspace::Query;

use self::locate::locate;
pub use self::text::TextReplacement;
use crate::declarations;
use crate::draft::{Draft, given_hash};

/// One edit, as an agent asks for it.
pub struct Operation {
    /// The file to edit. For a symbol, it may also be a folder to look in.
    pub relative_path: String,
    /// The hash that a read of the file printed. The edit fails if the file has changed since.
    pub expected_hash: Option<String>,
    pub action: Action,
}

/// Says what an operation does.
pub enum Action {
    /// Edits the one declaration that `name_path` means.
    Symbol {
        name_path: String,
        how: SymbolAction,
        body: String,
    },
    ReplaceText(TextReplacement),
    /// Puts `text` in the place of `lines`, which count from 0.
    ReplaceLines {
        lines: Range<u32>,
        text: String,
    },
    /// Makes a file. One that exists is replaced only if `overwrites` is set, or if its hash is given.
    CreateFile {
        content: String,
        overwrites: bool,
    },
}

/// Says what is done to a declaration.
#[derive(Clone, Copy)]
pub enum SymbolAction {
    Replace,
    InsertBefore,
    InsertAfter,
    AddMember,
    Delete,
}

impl Operation {
    /// Makes the edit in `draft`, and returns the file that it changed. Blocks.
    pub fn apply(&self, query: &Query, draft: &mut Draft) -> Result<RelPath> {
        match &self.action {
            Action::Symbol { name_path, how, body } => self.edit_symbol(query, draft, name_path, *how, body),
            Action::ReplaceText(replacement) => {
                let path = self.existing_file(query, draft)?;
                let edits = replacement.edits(path.as_str(), &draft.document(&path)?.source)?;
                draft.replace(&path, &edits)?;
                Ok(path)
            }
            Action::ReplaceLines { lines, text } => {
                let path = self.existing_file(query, draft)?;
                let edit = text::line_edit(path.as_str(), &draft.document(&path)?.source, lines, text)?;
                draft.replace(&path, &[edit])?;
                Ok(path)
            }
            Action::CreateFile { content, overwrites } => self.create_file(query, draft, content, *overwrites),
        }
    }

    fn edit_symbol(
        &self,
        query: &Query,
        draft: &mut Draft,
        name_path: &str,
        how: SymbolAction,
        body: &str,
    ) -> Result<RelPath> {
        let (document, id) = locate(query, draft, name_path, &self.relative_path)?;
        // `destination` also fails for a file that no write may go to, such as one outside the project.
        draft.expect_hash(&query.workspace.destination(&document.path)?, self.expected_hash.as_deref())?;
        let edits = match how {
            SymbolAction::Replace => declarations::replace(&document, id, body)?,
            SymbolAction::InsertBefore => declarations::insert_before(&document, id, body)?,
            SymbolAction::InsertAfter => declarations::insert_after(&document, id, body)?,
            SymbolAction::AddMember => declarations::add_member(&document, id, body)?,
            SymbolAction::Delete => declarations::delete(&document, id)?,
        };
        draft.replace(&document.path, &edits)?;
        Ok(document.path)
    }

    fn create_file(&self, query: &Query, draft: &mut Draft, content: &str, overwrites: bool) -> Result<RelPath> {
        let path = query.workspace.typed_destination(&self.relative_path)?;
        let hash = self.expected_hash.as_deref();
        draft.expect_hash(&path, hash)?;
        if !draft.exists(&path)? {
            draft.create(&path, content)?;
            return Ok(path);
        }

        if !overwrites && given_hash(hash).is_none() {
            let next = "Edit it, or give its expected_hash to replace all of it";
            return Err(Code::Conflict.error(format!("{path} exists already. {next}")));
        }
        // As a replacement, the content gets the file's encoding and line ends.
        let whole = Span::new(0, draft.document(&path)?.source.text().len());
        draft.replace(&path, &[Replacement::new(whole, content)])?;
        Ok(path)
    }

    /// Returns the file that the operation names, which an earlier one may have made.
    fn existing_file(&self, query: &Query, draft: &mut Draft) -> Result<RelPath> {
        let path = query.workspace.typed_destination(&self.relative_path)?;
        if !draft.exists(&path)? {
            // `place` is called only for its error, so that a wrong path gets the same message as in other tools.
            query.workspace.place(&self.relative_path)?;
        }
        draft.expect_hash(&path, self.expected_hash.as_deref())?;
        Ok(path)
    }
}
