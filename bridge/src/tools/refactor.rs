//! Defines `refactor`, the one tool for all refactorings.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_dotnet::refactor as csharp;
use symbridge_edit::Draft;
use symbridge_navigate::resolve::Target;
use symbridge_refactor::signature::{self, Alteration, NewParameter};
use symbridge_refactor::{actions, attributes, format, move_symbol, organize, tidy};
use symbridge_workspace::{Place, Query};

use super::common::OneSymbol;
use super::symbol_edits::resolve_for_edit;
use super::writing::{WriteOptions, Writer};
use super::{Call, Effect, Set, Tool};
use crate::results::changes::WriteResult;

pub(super) struct Refactor;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// What to do.
    operation: Operation,
    /// The symbol.
    #[serde(default)]
    name_path: String,
    /// Its file or folder. For action, format and organize_usings, where.
    #[serde(default)]
    relative_path: String,
    /// The parameter to add or remove.
    #[serde(default)]
    parameter_name: String,
    /// The new parameter's type.
    #[serde(default)]
    parameter_type: String,
    /// The expression that calls pass for it.
    #[serde(default)]
    argument: String,
    /// Makes it optional.
    #[serde(default)]
    default_value: String,
    /// Its place, from 1. By default as late as it can be.
    #[schemars(range(min = 1))]
    position: Option<usize>,
    /// reorder_parameters: all parameters' names.
    #[serde(default)]
    new_order: Vec<String>,
    /// For what action or extract_interface makes.
    #[serde(default)]
    new_name: String,
    /// extract_interface: only the members with these names.
    #[serde(default)]
    members: Vec<String>,
    /// move_member: the name path of the type that gets it.
    #[serde(default)]
    target_type: String,
    /// The file to move to or to make.
    #[serde(default)]
    target_path: String,
    /// action: the first line.
    #[schemars(range(min = 1))]
    line: Option<u32>,
    /// action: the last.
    #[schemars(range(min = 1))]
    end_line: Option<u32>,
    /// action: which one. Omit to list them.
    #[serde(default)]
    title: String,
    /// As written, such as @cache.
    #[serde(default)]
    attribute: String,
    #[serde(flatten)]
    options: WriteOptions,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Operation {
    AddParameter,
    RemoveParameter,
    ReorderParameters,
    MoveSymbol,
    Action,
    Format,
    OrganizeUsings,
    AddAttribute,
    RemoveAttribute,
    AddCancellationToken,
    ExtractInterface,
    MoveType,
    MoveMember,
}

impl Tool for Refactor {
    const NAME: &str = "refactor";
    const SET: Set = Set::Refactor;
    const EFFECT: Effect = Effect::Write;
    const ALIASES: &[(&str, &str)] = OneSymbol::ALIASES;
    const IS_DEFAULT: bool = true;
    const DESCRIPTION: &str = "Refactor as one compiled change: parameters with all overrides and calls, a declaration \
        to another file with its imports, or a server's action such as extract function. The last four operations are \
        for C#. Where it cannot be sure, it lists the places in the way.";

    type Arguments = Arguments;
    type Output = WriteResult;

    async fn call(call: Call, arguments: Arguments) -> Result<WriteResult> {
        arguments.check()?;
        let writer = Writer::begin(call).await?;

        // A syntax check cannot tell whether a refactoring is right, so the compiler is started if need be.
        let options = arguments.options.clone().with_compiler_by_default();
        // A refactoring has to find every use. An ordinary query stops checking places early, and answers `partial`.
        let query = writer.query.thorough();
        // The future of `plan` holds the state of every refactoring, so it is kept on the heap.
        let mut draft = Box::pin(plan(&query, arguments)).await?;
        tidy::keep_formatted(&query, &mut draft).await?;
        writer.finish(draft, &options).await
    }
}

/// Plans the operation as a draft, and writes nothing.
async fn plan(query: &Query, arguments: Arguments) -> Result<Draft> {
    let alteration = match arguments.operation {
        Operation::AddParameter => Alteration::Add(arguments.new_parameter()),
        Operation::AddCancellationToken => Alteration::AddToken(arguments.new_parameter()),
        Operation::RemoveParameter => Alteration::Remove(arguments.parameter_name.trim().to_owned()),
        Operation::ReorderParameters => Alteration::Reorder(arguments.new_order.clone()),
        Operation::MoveSymbol => return plan_move_symbol(query, arguments).await,
        Operation::Action => return plan_action(query, arguments).await,
        Operation::Format => return format::plan(query, arguments.place(query)?).await,
        Operation::OrganizeUsings => return plan_organize_usings(query, arguments).await,
        Operation::AddAttribute | Operation::RemoveAttribute => return plan_attribute(query, arguments).await,
        Operation::ExtractInterface => return plan_extract_interface(query, arguments).await,
        Operation::MoveType => return plan_move_type(query, arguments).await,
        Operation::MoveMember => return plan_move_member(query, arguments).await,
    };

    let function = arguments.symbol(query).await?;
    if !is_csharp(&function) {
        return signature::plan(query, function, alteration).await;
    }
    if matches!(&alteration, Alteration::Add(new) if new.written_type.is_empty()) {
        return Err(Code::InvalidArgument.error("parameter_type is missing. C# needs it"));
    }
    csharp::expect_compiled(query, &function).await?;
    csharp::change_signature(query, function, alteration).await
}

fn is_csharp(target: &Target) -> bool {
    target.language().projects.uses_msbuild
}

async fn plan_move_symbol(query: &Query, arguments: Arguments) -> Result<Draft> {
    let target = arguments.symbol(query).await?;
    if is_csharp(&target) {
        csharp::expect_compiled(query, &target).await?;
        return csharp::move_symbol(query, target, arguments.target_path).await;
    }
    query.blocking(move |query| move_symbol::plan(query, &target, &arguments.target_path)).await
}

async fn plan_action(query: &Query, arguments: Arguments) -> Result<Draft> {
    let place = arguments.place(query)?;
    if !place.is_file {
        return Err(Code::InvalidArgument.error("action is for lines of a file. Give that file as relative_path"));
    }
    let request = actions::Request {
        path: place.path,
        line: arguments.line.unwrap_or(1),
        end_line: arguments.end_line,
        title: non_blank(&arguments.title),
        new_name: non_blank(&arguments.new_name),
    };
    actions::plan(query, &request).await
}

async fn plan_attribute(query: &Query, arguments: Arguments) -> Result<Draft> {
    let target = arguments.symbol(query).await?;
    let edit =
        if matches!(arguments.operation, Operation::AddAttribute) { attributes::add } else { attributes::remove };
    query.blocking(move |query| edit(query, &target, &arguments.attribute)).await
}

async fn plan_extract_interface(query: &Query, arguments: Arguments) -> Result<Draft> {
    let class = arguments.csharp_symbol(query).await?;
    let name = arguments.new_name.trim().to_owned();
    csharp::extract_interface(query, class, name, arguments.members, arguments.target_path).await
}

async fn plan_move_type(query: &Query, arguments: Arguments) -> Result<Draft> {
    let moved_type = arguments.csharp_symbol(query).await?;
    csharp::move_type(query, moved_type, arguments.target_path).await
}

async fn plan_move_member(query: &Query, arguments: Arguments) -> Result<Draft> {
    let member = arguments.csharp_symbol(query).await?;
    // The destination goes through the same checks as the member, except that `expected_hash` is not checked. That
    // argument is the hash of the member's file.
    let destination_name = OneSymbol { name_path: arguments.target_type, relative_path: arguments.target_path };
    let destination = destination_name.resolve(query).await?;
    destination.expect_exactly(&destination_name.name_path)?;
    csharp::expect_compiled(query, &destination).await?;
    csharp::move_member(query, member, destination).await
}

/// A folder that has any C# is taken for a C# project's, whose scripts are left alone.
async fn plan_organize_usings(query: &Query, arguments: Arguments) -> Result<Draft> {
    let place = arguments.place(query)?;
    let index = &query.workspace.index;
    let is_csharp_file = |path: &_| index.grammar_of(path).is_some_and(|it| it.language().projects.uses_msbuild);
    if is_csharp_file(&place.path) || !index.paths(&place.path, is_csharp_file).is_empty() {
        return csharp::organize_usings(query, place).await;
    }
    organize::plan(query, place).await
}

impl Arguments {
    /// Fails if the operation lacks an argument that it needs, or is given one that it would ignore.
    fn check(&self) -> Result<()> {
        let required = self.operation.required_arguments();
        let optional = self.operation.optional_arguments();
        for (name, is_given) in self.presence() {
            let is_required = required.contains(&name);
            let problem = if is_required && !is_given {
                "is missing"
            } else if is_given && !is_required && !optional.contains(&name) {
                "does not apply"
            } else {
                continue;
            };
            let accepted = [required, optional, &["relative_path"]].concat().join(", ");
            return Err(Code::InvalidArgument.error(format!("{name} {problem}. This operation takes {accepted}")));
        }
        Ok(())
    }

    /// Lists the arguments that only some operations take, and says of each whether it is given.
    fn presence(&self) -> [(&'static str, bool); 15] {
        let has_text = |text: &str| !text.trim().is_empty();
        [
            ("name_path", has_text(&self.name_path)),
            ("parameter_name", has_text(&self.parameter_name)),
            ("parameter_type", has_text(&self.parameter_type)),
            ("argument", has_text(&self.argument)),
            ("default_value", has_text(&self.default_value)),
            ("new_name", has_text(&self.new_name)),
            ("target_type", has_text(&self.target_type)),
            ("target_path", has_text(&self.target_path)),
            ("title", has_text(&self.title)),
            ("attribute", has_text(&self.attribute)),
            ("line", self.line.is_some()),
            ("end_line", self.end_line.is_some()),
            ("position", self.position.is_some()),
            ("new_order", !self.new_order.is_empty()),
            ("members", !self.members.is_empty()),
        ]
    }

    async fn symbol(&self, query: &Query) -> Result<Target> {
        let symbol = OneSymbol { name_path: self.name_path.clone(), relative_path: self.relative_path.clone() };
        resolve_for_edit(query, &symbol, &self.options).await
    }

    /// Resolves the symbol, and fails unless it is C# in a project that the server has loaded.
    async fn csharp_symbol(&self, query: &Query) -> Result<Target> {
        let target = self.symbol(query).await?;
        csharp::expect_compiled(query, &target).await?;
        Ok(target)
    }

    /// Returns the file or folder to work on, and fails unless it has the expected hash.
    fn place(&self, query: &Query) -> Result<Place> {
        let place = query.workspace.place(&self.relative_path)?;
        self.options.check_hash_is_for_file(&place)?;
        if place.is_file {
            self.options.check_hash(query, &place.path)?;
        }
        Ok(place)
    }

    fn new_parameter(&self) -> NewParameter {
        NewParameter {
            // Only add_cancellation_token may leave the name out.
            name: non_blank(&self.parameter_name).unwrap_or_else(|| "cancellationToken".into()),
            written_type: self.parameter_type.trim().to_owned(),
            default_value: non_blank(&self.default_value),
            argument: non_blank(&self.argument),
            position: self.position,
        }
    }
}

impl Operation {
    fn required_arguments(self) -> &'static [&'static str] {
        match self {
            Self::AddParameter | Self::RemoveParameter => &["name_path", "parameter_name"],
            Self::MoveSymbol => &["name_path", "target_path"],
            Self::Action => &["line"],
            Self::AddAttribute | Self::RemoveAttribute => &["name_path", "attribute"],
            Self::ReorderParameters => &["name_path", "new_order"],
            Self::AddCancellationToken | Self::ExtractInterface | Self::MoveType => &["name_path"],
            Self::MoveMember => &["name_path", "target_type"],
            Self::Format | Self::OrganizeUsings => &[],
        }
    }

    fn optional_arguments(self) -> &'static [&'static str] {
        match self {
            Self::AddParameter => &["parameter_type", "argument", "default_value", "position"],
            Self::Action => &["end_line", "title", "new_name"],
            Self::AddCancellationToken => &["parameter_name", "argument", "default_value", "position"],
            Self::ExtractInterface => &["new_name", "members", "target_path"],
            Self::MoveType | Self::MoveMember => &["target_path"],
            _ => &[],
        }
    }
}

/// Returns `text` trimmed, unless nothing is left of it then.
fn non_blank(text: &str) -> Option<String> {
    let text = text.trim();
    if text.is_empty() { None } else { Some(text.to_owned()) }
}
