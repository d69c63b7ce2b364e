//! Call and type hierarchies.

use serde_json::{Value, json};

use crate::answers::Compilation;
use crate::declarations::{Declaration, Form, Word};
use crate::server::Reply;

pub(crate) const FEATURES: [&str; 2] = ["callHierarchy", "typeHierarchy"];

/// `None` for a method that is not about a hierarchy.
pub(crate) fn answer(compilation: &Compilation<'_>, method: &str, params: &Value) -> Option<Reply> {
    method.contains("Hierarchy").then_some(())?;
    let Some(meant) = compilation.word_at(params).and_then(|word| compilation.meaning(&word)) else {
        return Some(Ok(Value::Null));
    };
    if params.get("item").is_some_and(|given| given["data"] != item(&meant)["data"]) {
        return Some(Err((-32000, "the item's data is not what was handed out".into())));
    }
    let call =
        |side: &str, other: Declaration<'_>, at: &Word<'_>| json!({ side: item(&other), "fromRanges": [at.range()] });
    Some(Ok(match method {
        "callHierarchy/incomingCalls" => compilation
            .uses(&meant)
            .iter()
            .filter_map(|at| Some(call("from", compilation.enclosing(at)?, at)))
            .collect(),
        "callHierarchy/outgoingCalls" => {
            let callee = |word| compilation.meaning(word).filter(|it| it.form == Form::Method);
            let inside = compilation.words.iter().filter(|word| meant.holds(word));
            inside.filter_map(|at| Some(call("to", callee(at)?, at))).collect()
        }
        "typeHierarchy/supertypes" => compilation.bases(&meant).iter().map(item).collect(),
        "typeHierarchy/subtypes" => compilation.derived(&meant).iter().map(item).collect(),
        _ => json!([item(&meant)]),
    }))
}

fn item(declaration: &Declaration<'_>) -> Value {
    let name = declaration.name;
    json!({
        "name": name.text,
        "kind": declaration.kind(),
        "uri": name.uri,
        "range": declaration.range(),
        "selectionRange": name.range(),
        "data": { "SymbolKeyData": format!("{}:{}", name.text, name.line) },
    })
}
