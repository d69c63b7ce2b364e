//! Prompts for common jobs. Each is offered only with all of the tools that it names.

use rmcp::ErrorData;
use rmcp::model::{GetPromptResult, JsonObject, Prompt, PromptArgument, PromptMessage, Role};

use crate::tools::{ToolSet, any_tool};

struct Recipe {
    name: &'static str,
    description: &'static str,
    /// Name, description, and the default if it is optional.
    arguments: &'static [(&'static str, &'static str, Option<&'static str>)],
    /// With `{argument}` for each.
    text: &'static str,
}

const RECIPES: [Recipe; 4] = [
    Recipe {
        name: "explore",
        description: "Explain how a part of this repository is built",
        arguments: &[("path", "A folder or file; by default the whole repository", Some("."))],
        text: "Explain how `{path}` is built. Begin with get_symbols_overview of it, and go down only where it matters. Read \
            the few central declarations with find_symbol and include_body, not whole files. Tell me its main types, how a \
            typical call passes through them, and where to begin reading, each with file and line.",
    },
    Recipe {
        name: "trace",
        description: "Show how a symbol is reached and what it reaches",
        arguments: &[("symbol", "A name path, such as OrderService/Find", None)],
        text: "Trace `{symbol}`. Read it with get_symbol_info, follow its callers and callees with get_call_graph, and go \
            through interfaces and overrides with find_implementations. Tell me the paths from the entry points to it. If an \
            answer is partial, say which places were not confirmed.",
    },
    Recipe {
        name: "change_signature",
        description: "Change a signature together with all of its callers",
        arguments: &[("symbol", "A name path, such as OrderService/Find", None), ("change", "What is to change", None)],
        text: "Change the signature of `{symbol}`: {change}\nGet its uses from find_referencing_symbols, the unverified ones \
            too, and its overrides from find_implementations. Change them all in one call of apply_edits with verify=compile. \
            If that is refused, correct the edits instead of allowing errors.",
    },
    Recipe {
        name: "fix_errors",
        description: "Make the code compile",
        arguments: &[("path", "A folder or file; by default the whole repository", Some("."))],
        text: "Make `{path}` compile. Run check_compilation on it and take the first errors first, since later ones often \
            follow from them. Look up what an error names with get_symbol_info, and fix the cause with replace_symbol_body or \
            apply_edits. Go on until the verdict is clean; unknown is not clean.",
    },
];

pub(super) fn list(tools: &ToolSet) -> Vec<Prompt> {
    let argument = |(name, description, default): &(&str, &str, Option<&str>)| {
        PromptArgument::new(*name).with_description(*description).with_required(default.is_none())
    };
    let describe =
        |it: &Recipe| Prompt::new(it.name, Some(it.description), Some(it.arguments.iter().map(argument).collect()));
    offered(tools).map(describe).collect()
}

pub(super) fn get(tools: &ToolSet, name: &str, given: &JsonObject) -> Result<GetPromptResult, ErrorData> {
    let invalid = |problem: String| ErrorData::invalid_params(problem, None);
    let recipe =
        offered(tools).find(|it| it.name == name).ok_or_else(|| invalid(format!("there is no prompt {name:?}")))?;
    // In one pass, so that braces in a value stay as they are.
    let fill = |(number, part): (usize, &'static str)| match recipe.arguments.iter().find(|it| it.0 == part) {
        Some((_, _, default)) if number % 2 == 1 => {
            let value = given.get(part).and_then(|it| it.as_str()).map(str::trim).filter(|it| !it.is_empty());
            value.or(*default).ok_or_else(|| invalid(format!("{name} needs the argument {part}")))
        }
        _ => Ok(part),
    };
    let text: String = recipe.text.split(['{', '}']).enumerate().map(fill).collect::<Result<_, _>>()?;
    Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]).with_description(recipe.description))
}

fn offered(tools: &ToolSet) -> impl Iterator<Item = &'static Recipe> {
    let is_usable = |word: &str| any_tool(word).is_err() || tools.has(word);
    RECIPES.iter().filter(move |recipe| recipe.text.split([' ', ',', '.']).all(is_usable))
}
