//! Defines `refactor`, the one tool for all C# refactorings.

use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::{Code, Result};
use symbridge_dotnet::refactor;
use symbridge_dotnet::refactor::{Alteration, NewParameter};
use symbridge_edit::Draft;
use symbridge_navigate::resolve::Target;
use symbridge_workspace::Query;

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
    /// The method, constructor, type or member.
    #[serde(default)]
    name_path: String,
    /// Its file or folder, if needed. For organize_usings, the files.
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
    /// extract_interface: by default I and the type's name.
    #[serde(default)]
    new_name: String,
    /// extract_interface: only the members with these names.
    #[serde(default)]
    members: Vec<String>,
    /// move_member: the name path of the type that gets it.
    #[serde(default)]
    target_type: String,
    /// The new file, by default named after its type. For move_member, the file of target_type.
    #[serde(default)]
    target_path: String,
    #[serde(flatten)]
    options: WriteOptions,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Operation {
    AddParameter,
    RemoveParameter,
    ReorderParameters,
    AddCancellationToken,
    ExtractInterface,
    MoveType,
    MoveMember,
    OrganizeUsings,
}

impl Tool for Refactor {
    const NAME: &str = "refactor";
    const SET: Set = Set::Refactor;
    const EFFECT: Effect = Effect::Write;
    const ALIASES: &[(&str, &str)] = OneSymbol::ALIASES;
    const DESCRIPTION: &str = "Make a C# refactoring as one compiled change: a method's parameters, in all its \
        overrides, implementations and calls; an interface from a class; a type to its own file; a member to another \
        type; usings. Where it cannot be sure, it writes nothing and lists the places in the way.";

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
        let draft = Box::pin(plan(&query, arguments)).await?;
        writer.finish(draft, &options).await
    }
}

/// Plans the operation as a draft, and writes nothing. The four that change parameters share one planner.
async fn plan(query: &Query, arguments: Arguments) -> Result<Draft> {
    let alteration = match arguments.operation {
        Operation::AddParameter => Alteration::Add(arguments.new_parameter()),
        Operation::AddCancellationToken => Alteration::AddToken(arguments.new_parameter()),
        Operation::RemoveParameter => Alteration::Remove(arguments.parameter_name.trim().to_owned()),
        Operation::ReorderParameters => Alteration::Reorder(arguments.new_order.clone()),
        Operation::ExtractInterface => return plan_extract_interface(query, arguments).await,
        Operation::MoveType => return plan_move_type(query, arguments).await,
        Operation::MoveMember => return plan_move_member(query, arguments).await,
        Operation::OrganizeUsings => return plan_organize_usings(query, arguments).await,
    };
    let method = arguments.symbol_to_refactor(query).await?;
    refactor::change_signature(query, method, alteration).await
}

async fn plan_extract_interface(query: &Query, arguments: Arguments) -> Result<Draft> {
    let class = arguments.symbol_to_refactor(query).await?;
    let name = arguments.new_name.trim().to_owned();
    refactor::extract_interface(query, class, name, arguments.members, arguments.target_path).await
}

async fn plan_move_type(query: &Query, arguments: Arguments) -> Result<Draft> {
    let moved_type = arguments.symbol_to_refactor(query).await?;
    refactor::move_type(query, moved_type, arguments.target_path).await
}

async fn plan_move_member(query: &Query, arguments: Arguments) -> Result<Draft> {
    let member = arguments.symbol_to_refactor(query).await?;
    // The destination goes through the same checks as the member, except that `expected_hash` is not checked. That
    // argument is the hash of the member's file.
    let destination_name = OneSymbol { name_path: arguments.target_type, relative_path: arguments.target_path };
    let destination = destination_name.resolve(query).await?;
    destination.expect_exactly(&destination_name.name_path)?;
    refactor::expect_compiled(query, &destination).await?;
    refactor::move_member(query, member, destination).await
}

async fn plan_organize_usings(query: &Query, arguments: Arguments) -> Result<Draft> {
    let place = query.workspace.place(&arguments.relative_path)?;
    arguments.options.check_hash_is_for_file(&place)?;
    arguments.options.check_hash(query, &place.path)?;
    refactor::organize_usings(query, place).await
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
    fn presence(&self) -> [(&'static str, bool); 11] {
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
            ("position", self.position.is_some()),
            ("new_order", !self.new_order.is_empty()),
            ("members", !self.members.is_empty()),
        ]
    }

    /// Resolves the symbol to refactor. It fails unless the symbol is C# in a project that the server has loaded.
    async fn symbol_to_refactor(&self, query: &Query) -> Result<Target> {
        let symbol = OneSymbol { name_path: self.name_path.clone(), relative_path: self.relative_path.clone() };
        let target = resolve_for_edit(query, &symbol, &self.options).await?;
        refactor::expect_compiled(query, &target).await?;
        Ok(target)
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
            Self::AddParameter => &["name_path", "parameter_name", "parameter_type"],
            Self::RemoveParameter => &["name_path", "parameter_name"],
            Self::ReorderParameters => &["name_path", "new_order"],
            Self::AddCancellationToken | Self::ExtractInterface | Self::MoveType => &["name_path"],
            Self::MoveMember => &["name_path", "target_type"],
            Self::OrganizeUsings => &[],
        }
    }

    fn optional_arguments(self) -> &'static [&'static str] {
        match self {
            Self::AddParameter => &["argument", "default_value", "position"],
            Self::AddCancellationToken => &["parameter_name", "argument", "default_value", "position"],
            Self::ExtractInterface => &["new_name", "members", "target_path"],
            Self::MoveType | Self::MoveMember => &["target_path"],
            Self::RemoveParameter | Self::ReorderParameters | Self::OrganizeUsings => &[],
        }
    }
}

/// Returns `text` trimmed, unless nothing is left of it then.
fn non_blank(text: &str) -> Option<String> {
    let text = text.trim();
    if text.is_empty() { None } else { Some(text.to_owned()) }
}
