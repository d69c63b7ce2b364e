//! These quick tests say which files and calls may wire anything, so that all others need not be parsed or kept.
//!
//! A framework's reader sees only what passes them. A new call has to be added in two places: to `WIRING_MEMBERS`, so
//! that its file is parsed, and to `WIRING_VERBS`, so that the call is kept.

use std::sync::LazyLock;

use regex::Regex;

use super::expression::{Call, Expr, Form};

pub(crate) const WEB_APPLICATION: &str = "WebApplication";
/// The types that routes are added to, as in `app.MapGet(…)`. The last is from the library Asp.Versioning.
const ROUTE_BUILDERS: [&str; 4] =
    [WEB_APPLICATION, "IEndpointRouteBuilder", "RouteGroupBuilder", "IVersionedEndpointRouteBuilder"];

/// Regular expressions for what follows the dot in a member access that may wire something. `Decorate` and `Scan`
/// are Scrutor's, `Entity` is Entity Framework's, and `Send`, `Publish` and `CreateStream` are MediatR's. `AddOpen` begins MediatR's
/// `AddOpenBehavior`. `Add\w*<` and `Register\w*<` fit any library's call that is handed a class.
const WIRING_MEMBERS: &[&str] = &[
    r"(?:Try)?Add(?:Keyed|Scoped|Singleton|Transient|Hosted|Options|Open|\w*<)",
    r"(?:Try)?Decorate",
    r"RemoveAll<",
    r"Scan\s*\(",
    r"GetConnectionString",
    r"GetValue<",
    r"Bind",
    r"Map\w*\s*[(<]",
    r"Send\w*\s*[(<]",
    r"Publish\w*\s*[(<]",
    r"CreateStream",
    r"Entity<",
    r"Get\w*Services?[(<]",
    r"Get\w*Section",
    r"(?:Post)?Configure(?:All)?<",
    r"Use(?:Middleware|Startup)",
    r"Services\b",
    r"Register\w*<",
];
/// Regular expressions for the types and attributes that wiring code names.
const WIRING_NAMES: &[&str] = &[
    r"Controller",
    r"IServiceCollection",
    r"ServiceDescriptor",
    r"RouteBuilder",
    r"RouteGroupBuilder",
    r"WebApplication",
    r"UseEndpoints",
    r"\[(?:\w+\.)*(?:Http|Route|Inject)",
    r"From\w*Services",
];
/// Matches any of the above. If the pattern did not compile, this would be `None` and every file would be read.
static WIRING_TEXT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let pattern = format!(r"(?-u)\.\s*(?:{})|{}", WIRING_MEMBERS.join("|"), WIRING_NAMES.join("|"));
    Regex::new(&pattern).ok()
});

/// How the names of the calls that can wire anything begin.
const WIRING_VERBS: &[&str] = &[
    "Add",
    "TryAdd",
    "Map",
    "Use",
    "Get",
    "Configure",
    "PostConfigure",
    "Bind",
    "Send",
    "Publish",
    "CreateStream",
    "Decorate",
    "TryDecorate",
    "Replace",
    "Remove",
    "Scan",
    "Entity",
    "Register",
];

/// Whether `text` may hold wiring that an outline does not show.
pub(super) fn may_wire(text: &str) -> bool {
    WIRING_TEXT.as_ref().is_none_or(|regex| regex.is_match(text))
}

/// Whether `text` may declare a string that wiring elsewhere uses, such as a route or the name of a section.
pub(super) fn may_have_constants(text: &str) -> bool {
    text.contains("const string") || text.contains("readonly string")
}

/// Whether `call` may wire something, or may lead to a helper method that does.
pub(super) fn is_worth_keeping(call: &Call) -> bool {
    // A generic call is kept whatever its name, since it may be the project's own helper that registers its `T`.
    !call.types.is_empty()
        || WIRING_VERBS.iter().any(|verb| call.name.starts_with(verb))
        || call.inputs().any(may_be_route_builder)
}

/// Whether routes may be added to `expression`, also by a method that it is handed to.
pub(crate) fn may_be_route_builder(expression: &Expr) -> bool {
    match &expression.form {
        Form::Typed(written, _) | Form::Parameter { written, .. } => ROUTE_BUILDERS.contains(&written.name.as_str()),
        Form::LambdaParameter { passed_to, .. } => passed_to.name == "UseEndpoints",
        // `builder.Build()` returns the application.
        Form::Call(call) if matches!(call.name.as_str(), "MapGroup" | "Build") => true,
        // This is `WebApplication.Create()`, or a call that may return its receiver, as `group.WithTags("a")` does.
        Form::Call(Call { receiver: Some(receiver), .. }) => {
            receiver.code == WEB_APPLICATION || may_be_route_builder(receiver)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_read_for_one_call_on_a_value_whose_type_it_does_not_name() {
        for call in ["RemoveAll<A>()", "TryDecorate<A, B>()", "PostConfigure<A>(f)", "ConfigureAll<A>(f)", "Scan(f)"] {
            assert!(may_wire(&format!("host.ConfigureServices(s => s.{call});")), "{call}");
        }
        assert!(!may_wire("orders.RemoveAll(order => order.IsPaid);"));
    }
}
