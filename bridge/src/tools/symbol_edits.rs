//! Defines the tools that replace, insert or delete one declaration.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::Result;
use symbridge_edit::operations::{Action, SymbolAction};
use symbridge_edit::safe_delete;
use symbridge_navigate::resolve::Target;
use symbridge_workspace::Query;

use super::common::OneSymbol;
use super::writing::{WriteOptions, Writer, write_one};
use super::{Call, Effect, Set, Tool};
use crate::results::changes::WriteResult;

#[derive(Deserialize, JsonSchema)]
pub(super) struct WithBody {
    #[serde(flatten)]
    symbol: OneSymbol,
    /// Whole declarations, with signatures.
    body: String,
    #[serde(flatten)]
    options: WriteOptions,
}

pub(super) struct ReplaceSymbolBody;

impl Tool for ReplaceSymbolBody {
    const NAME: &str = "replace_symbol_body";
    const SET: Set = Set::Edit;
    const EFFECT: Effect = Effect::Write;
    const IS_CORE: bool = true;
    const ALIASES: &[(&str, &str)] = OneSymbol::ALIASES;
    const DESCRIPTION: &str = "Replace a whole declaration by name, without quoting the old code. It is indented to \
        fit, and refused if it introduces errors. Attributes and the doc comment stay unless body brings its own.";

    type Arguments = WithBody;
    type Output = WriteResult;

    async fn call(call: Call, arguments: WithBody) -> Result<WriteResult> {
        edit_symbol(call, arguments, SymbolAction::Replace, "replace").await
    }
}

pub(super) struct InsertBeforeSymbol;

impl Tool for InsertBeforeSymbol {
    const NAME: &str = "insert_before_symbol";
    const SET: Set = Set::Edit;
    const EFFECT: Effect = Effect::Write;
    const ALIASES: &[(&str, &str)] = OneSymbol::ALIASES;
    const DESCRIPTION: &str = "Insert code above a declaration and its comments, indented to fit and verified.";

    type Arguments = WithBody;
    type Output = WriteResult;

    async fn call(call: Call, arguments: WithBody) -> Result<WriteResult> {
        edit_symbol(call, arguments, SymbolAction::InsertBefore, "insert before").await
    }
}

pub(super) struct InsertAfterSymbol;

impl Tool for InsertAfterSymbol {
    const NAME: &str = "insert_after_symbol";
    const SET: Set = Set::Edit;
    const EFFECT: Effect = Effect::Write;
    const ALIASES: &[(&str, &str)] = OneSymbol::ALIASES;
    const DESCRIPTION: &str = "Insert code below a declaration, indented to fit and verified.";

    type Arguments = WithBody;
    type Output = WriteResult;

    async fn call(call: Call, arguments: WithBody) -> Result<WriteResult> {
        edit_symbol(call, arguments, SymbolAction::InsertAfter, "insert after").await
    }
}

/// Applies `how` to the symbol, as a change whose title begins with `verb`.
async fn edit_symbol(call: Call, arguments: WithBody, how: SymbolAction, verb: &str) -> Result<WriteResult> {
    let WithBody { symbol: OneSymbol { name_path, relative_path }, body, options } = arguments;
    let title = format!("{verb} {name_path}");
    write_one(call, title, relative_path, Action::Symbol { name_path, how, body }, &options).await
}

pub(super) struct SafeDeleteSymbol;

#[derive(Deserialize, JsonSchema)]
pub(super) struct DeleteArguments {
    #[serde(flatten)]
    symbol: OneSymbol,
    #[serde(flatten)]
    options: WriteOptions,
}

impl Tool for SafeDeleteSymbol {
    const NAME: &str = "safe_delete_symbol";
    const SET: Set = Set::Edit;
    const EFFECT: Effect = Effect::Write;
    const ALIASES: &[(&str, &str)] = OneSymbol::ALIASES;
    const DESCRIPTION: &str = "Delete a symbol if the compiler finds no use of it; otherwise list the uses.";

    type Arguments = DeleteArguments;
    type Output = WriteResult;

    async fn call(call: Call, DeleteArguments { symbol, options }: DeleteArguments) -> Result<WriteResult> {
        let writer = Writer::begin(call).await?;
        let target = resolve_for_edit(&writer.query, &symbol, &options).await?;
        let draft = safe_delete::plan(&writer.query, target).await?;
        writer.finish(draft, &options).await
    }
}

/// Resolves the symbol, and fails unless it is named exactly and its file has the expected hash.
pub(super) async fn resolve_for_edit(query: &Query, symbol: &OneSymbol, options: &WriteOptions) -> Result<Target> {
    let target = symbol.resolve(query).await?;
    let name_path = symbol.name_path.clone();
    let options = options.clone();
    let check = move |query: &Query| {
        target.expect_exactly(&name_path)?;
        options.check_hash(query, &target.document().path)?;
        Ok(target)
    };
    query.blocking(check).await
}
