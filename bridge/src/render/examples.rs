//! Words what the examples for a diagnostic have in common with it.

use symbridge_dotnet::examples::Resemblance;

/// Such as `the same invocation of Parse`, or `the same syntax, if statement`.
pub(crate) fn resemblance(resemblance: &Resemblance) -> String {
    let kind = resemblance.node_kind.trim_end_matches("_expression").replace('_', " ");
    match &resemblance.name {
        Some(name) => format!("the same {kind} of {name}"),
        None => format!("the same syntax, {kind}"),
    }
}
