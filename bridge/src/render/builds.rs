//! What a build said.

use symbridge_base::error::Result;
use symbridge_base::phrases::{cut, plural};
use symbridge_base::rows::Row;
use symbridge_dotnet::cli::Built;
use symbridge_servers::process::Ending;
use symbridge_verify::build_log::Message;

use super::page::{LIST_BUDGET, Paging};

const MAX_MESSAGE_CHARS: usize = 400;

/// `failed: 2 errors, 1 warning`, or what else became of it.
pub(crate) fn verdict(built: &Built) -> String {
    let counts = format!("{}, {}", plural(built.errors.len(), "error"), plural(built.warnings.len(), "warning"));
    match built.ending {
        Ending::Exited(0) => format!("succeeded: {counts}"),
        Ending::TimedOut => "was killed, as its time was up".into(),
        _ if built.errors.is_empty() => format!("failed without naming an error. Its output ends:\n{}", built.tail),
        _ => format!("failed: {counts}"),
    }
}

/// Errors, and then warnings.
pub(crate) fn page(header: &str, errors: &[Message], warnings: &[Message], paging: &Paging) -> Result<String> {
    // One warning in many places is one row.
    let mut kinds: Vec<(&Message, usize)> = Vec::new();
    let mut places = std::collections::HashMap::new();
    for warning in warnings {
        let at = *places.entry((&warning.code, &warning.text)).or_insert(kinds.len());
        kinds.extend((at == kinds.len()).then_some((warning, 0)));
        kinds[at].1 += 1;
    }
    let row = |at: usize| {
        let (severity, message, count) = match errors.get(at) {
            Some(error) => ("error", error, 1),
            None => ("warning", kinds[at - errors.len()].0, kinds[at - errors.len()].1),
        };
        let place = message.place.map(|(line, column)| format!("{line}:{column} ")).unwrap_or_default();
        let more = if count > 1 { format!(" (and in {})", plural(count - 1, "more place")) } else { String::new() };
        let label = format!("{severity} {}", message.code);
        Ok(Row::under(
            &message.origin,
            format!("  {place}{}: {}{more}", label.trim_end(), cut(&message.text, MAX_MESSAGE_CHARS)),
        ))
    };
    Ok(paging.page(header, errors.len() + kinds.len(), paging.budget(LIST_BUDGET), row)?.text)
}
