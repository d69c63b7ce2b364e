use schemars::JsonSchema;
use serde::Deserialize;
use symbridge_base::error::Result;
use symbridge_base::phrases::plural;
use symbridge_base::rows::Row;
use symbridge_base::secrets::redact;
use symbridge_dotnet::wiring::{Basis, Kind, Role, select, wiring};
use symbridge_workspace::Query;
use tokio::time::Instant;

use super::{Call, Effect, Set, Tool};
use crate::render::page::{LIST_BUDGET, Paging};

pub(super) struct FindWiring;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// request is MediatR; config is options.
    kind: Kind,
    /// A type, URL or section. Omit to list.
    #[serde(default)]
    query: String,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for FindWiring {
    const NAME: &str = "find_wiring";
    const SET: Set = Set::Insight;
    const EFFECT: Effect = Effect::Read;
    const DESCRIPTION: &str = "Find what .NET connects at run time: a service's implementation and who injects it, a \
        request's handler, a URL's action, options, EF entities.";

    type Arguments = Arguments;
    type Output = String;

    async fn call(call: Call, arguments: Arguments) -> Result<String> {
        call.query().await?.blocking(move |query| answer(query, &arguments)).await
    }
}

fn answer(query: &Query, Arguments { kind, query: text, paging }: &Arguments) -> Result<String> {
    // A process that ends after this call keeps nothing for the next, so it reads on.
    let patience = query.workspace.machine.is_long_lived.then(|| query.with_parse_budget(|patience| patience.parsing));
    let wiring = wiring(query, patience.map_or_else(|| query.share_of_time(0.8), |it| Instant::now() + it))?;
    let (found, text) = (select(&wiring, *kind, text), text.trim());
    let count = |role: Role| found.entries.iter().filter(|it| it.role == role).count();
    let noun = kind.noun();
    let mut header = plural(count(Role::Wires) + count(Role::Undecided), noun);
    if count(Role::Uses) > 0 {
        header += &format!(" and {}", plural(count(Role::Uses), "use"));
    }
    header += &match found.basis {
        Basis::All => String::new(),
        Basis::Url => format!(" for {text}{}", if found.entries.len() > 1 { ", best first" } else { "" }),
        Basis::PartOfName if !found.entries.is_empty() => format!(" with {text} as part of a name"),
        Basis::Name | Basis::PartOfName => format!(" for {text}"),
    };
    header += &format!(" {}", wiring.coverage);
    if count(Role::Undecided) > 0 {
        header += &format!(
            "\nthe text leaves {} of them open; ? and … stand for what is known only at run time",
            count(Role::Undecided)
        );
    }
    if found.undecided > 0 && count(Role::Wires) == 0 {
        let open = plural(found.undecided, &format!("other {noun}"));
        header += &format!("\n{open} cannot be told from the text, and may be it: leave out query to list them");
    }
    let row = |at: usize| {
        let entry = found.entries[at];
        Ok(Row::under(&entry.path, format!("  {} {}", entry.line, redact(&entry.text))))
    };
    Ok(paging.page(&header, found.entries.len(), paging.budget(LIST_BUDGET), row)?.text)
}
