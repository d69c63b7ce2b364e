//! This file decides which routes a URL fits, by the rules of ASP.NET Core.

use super::read::UNKNOWN;
use super::route::{Route, segments};

/// A query that was read as a URL, with or without a verb before it.
pub(super) struct Request {
    verb: Option<String>,
    /// The segments of its path, in lower case.
    segments: Vec<String>,
}

/// How closely one segment of a template fits. The framework prefers the earlier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Literal,
    Constrained,
    Parameter,
    CatchAll,
}

/// One piece of a template's segment. `{name}.{extension}` has three.
enum Part<'t> {
    Literal(&'t str),
    Parameter(Parameter<'t>),
}

/// What stands between a pair of braces, such as `id:int:min(1)`, `page=1`, `name?` or `*rest`.
#[derive(Clone, Copy)]
struct Parameter<'t>(&'t str);

impl Request {
    /// Reads `GET /orders/7`, `https://shop/orders?page=2` or the like. A query with neither a verb nor a slash is no
    /// URL.
    pub(super) fn parse(query: &str) -> Option<Self> {
        let (verb, url) = match query.split_once(' ') {
            Some((verb, url)) if verb.chars().all(|c| c.is_ascii_alphabetic()) => {
                (Some(verb.to_uppercase()), url.trim())
            }
            _ => (None, query),
        };
        let path = path_of(url);
        if verb.is_none() && !path.contains('/') {
            return None;
        }
        let segments = segments(path).into_iter().map(str::to_lowercase).collect();
        // Answers show a route that takes every verb as `ANY /cart`, and that may come back as a query.
        Some(Self { verb: verb.filter(|verb| verb != "ANY"), segments })
    }

    /// Says how each segment of `route` fits, or `None` if the request would not reach it.
    pub(super) fn fit(&self, route: &Route) -> Option<Vec<Fit>> {
        if self.verb.as_ref().is_some_and(|verb| !route.allows_verb(verb)) {
            return None;
        }
        let template = route.template.to_lowercase();
        match &segments(&template)[..] {
            [UNKNOWN, known @ ..] => self.fit_below_unknown_prefix(known),
            known => fit_segments(known, &self.segments),
        }
    }

    /// Fits the `known` end of a route such as `…/orders/{id}` to the end of the URL. A literal segment has to match,
    /// since parameters alone would fit nearly any URL.
    fn fit_below_unknown_prefix(&self, known: &[&str]) -> Option<Vec<Fit>> {
        for start in 0..self.segments.len() {
            if let Some(mut fits) = fit_segments(known, &self.segments[start..])
                && fits.contains(&Fit::Literal)
            {
                // The unknown prefix counts as the loosest fit, so routes that are known in full come first.
                fits.insert(0, Fit::CatchAll);
                return Some(fits);
            }
        }
        None
    }
}

/// Leaves out the scheme, the host, the query string and the fragment.
fn path_of(url: &str) -> &str {
    let path = match url.split_once("://") {
        Some((_, rest)) => rest.find('/').map_or("/", |slash| &rest[slash..]),
        None => url,
    };
    // The query may be a template itself, in which `?` marks what is optional.
    if path.contains('{') {
        return path;
    }
    path.split(['?', '#']).next().unwrap_or(path)
}

/// Says how each segment of `template` fits `url`, or `None` if one does not or the URL has segments left over.
fn fit_segments(template: &[&str], url: &[String]) -> Option<Vec<Fit>> {
    let mut fits = Vec::new();
    for (position, segment) in template.iter().enumerate() {
        let parts = parts(segment);
        if let [Part::Parameter(parameter)] = parts[..]
            && parameter.is_catch_all()
        {
            let rest = url.get(position..).unwrap_or_default().join("/");
            fits.push(Fit::CatchAll);
            return if parameter.allows(&rest) { Some(fits) } else { None };
        }
        fits.push(match url.get(position) {
            Some(given) => fit_given(&parts, given)?,
            None => fit_missing(&parts)?,
        });
    }
    if url.len() > template.len() { None } else { Some(fits) }
}

/// Fits a segment of a template to the segment `given` of a URL.
fn fit_given(parts: &[Part<'_>], given: &str) -> Option<Fit> {
    let (is_match, fit) = match parts {
        // A `?` at the end marks a literal that may be left out, as `Route::template` describes.
        [Part::Literal(text)] => (text.trim_end_matches('?') == given, Fit::Literal),
        [Part::Parameter(parameter)] if parameter.is_constrained() => (parameter.allows(given), Fit::Constrained),
        [Part::Parameter(parameter)] => (parameter.allows(given), Fit::Parameter),
        _ => (fits_mixed(parts, given), Fit::Constrained),
    };
    if is_match { Some(fit) } else { None }
}

/// Fits a segment of a template that lies beyond the end of the URL.
fn fit_missing(parts: &[Part<'_>]) -> Option<Fit> {
    match parts {
        [Part::Parameter(parameter)] if parameter.is_optional() || parameter.has_default() => Some(Fit::Parameter),
        [Part::Literal(text)] if text.ends_with('?') => Some(Fit::Literal),
        _ => None,
    }
}

/// Matches a segment of several parts from the right, as the framework does. Each parameter gets as little as it can.
fn fits_mixed(parts: &[Part<'_>], given: &str) -> bool {
    match parts {
        [] => given.is_empty(),
        [Part::Parameter(parameter)] => !given.is_empty() && parameter.allows(given),
        // There are too many parts to fit. Each needs a character, except for two: an optional parameter and the
        // literal before it, as in `.{type?}`.
        _ if parts.len() > given.len() + 2 => false,
        [before @ .., Part::Literal(text)] => given.strip_suffix(text).is_some_and(|rest| fits_mixed(before, rest)),
        [before @ .., Part::Literal(text), Part::Parameter(parameter)] => match given.rsplit_once(text) {
            Some((rest, value)) => !value.is_empty() && parameter.allows(value) && fits_mixed(before, rest),
            // An optional parameter is left out together with its literal: `report` fits `{name}.{type?}`.
            None => parameter.is_optional() && fits_mixed(before, given),
        },
        _ => false,
    }
}

/// Splits a segment of a template into literals and parameters.
fn parts(segment: &str) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    let mut start = 0;
    // A regular expression in a constraint can have braces of its own.
    let mut depth = 0_usize;
    for (at, brace) in segment.match_indices(['{', '}']) {
        if brace == "{" {
            if depth == 0 {
                if at > start {
                    parts.push(Part::Literal(&segment[start..at]));
                }
                start = at + 1;
            }
            depth += 1;
        } else {
            if depth == 1 {
                parts.push(Part::Parameter(Parameter(&segment[start..at])));
                start = at + 1;
            }
            depth = depth.saturating_sub(1);
        }
    }
    if start < segment.len() {
        parts.push(Part::Literal(&segment[start..]));
    }
    parts
}

impl<'t> Parameter<'t> {
    fn is_catch_all(self) -> bool {
        self.0.starts_with('*')
    }

    fn is_optional(self) -> bool {
        self.0.ends_with('?')
    }

    fn is_constrained(self) -> bool {
        self.0.contains(':')
    }

    fn has_default(self) -> bool {
        self.before_regex().contains('=')
    }

    /// Whether `value` meets its constraints. A value that is itself a parameter, as in a pasted template, always does.
    fn allows(self, value: &str) -> bool {
        let before_default = self.before_regex().split('=').next().unwrap_or_default();
        let mut constraints = before_default.split(':').skip(1);
        value.starts_with('{') || constraints.all(|constraint| meets(value, constraint))
    }

    /// A regular expression can hold `:` and `=`, so it is not read, and neither is what follows it.
    fn before_regex(self) -> &'t str {
        self.0.split(":regex(").next().unwrap_or_default().trim_end_matches('?')
    }
}

/// Whether `value` meets a constraint such as `int` or `range(1,9)`. One that is not known here lets everything pass.
fn meets(value: &str, constraint: &str) -> bool {
    let (name, bounds) = constraint.trim_end_matches(')').split_once('(').unwrap_or((constraint, ""));
    let bounds: Vec<i64> = bounds.split(',').filter_map(|bound| bound.trim().parse().ok()).collect();
    let number = value.parse::<i64>().ok();
    let length = value.chars().count() as i64;
    match (name, &bounds[..]) {
        ("int", _) => value.parse::<i32>().is_ok(),
        ("long", _) => number.is_some(),
        // The framework allows commas between thousands, as in `1,000.5`.
        ("double" | "float" | "decimal", _) => value.replace(',', "").parse::<f64>().is_ok(),
        ("bool", _) => matches!(value, "true" | "false"),
        ("guid", _) => {
            let digits = value.replace('-', "");
            digits.len() == 32 && digits.chars().all(|c| c.is_ascii_hexdigit())
        }
        ("alpha", _) => value.chars().all(|c| c.is_ascii_alphabetic()),
        // `MapFallback` uses this to leave out files, such as `css/site.css`.
        ("nonfile", _) => !value.rsplit('/').next().is_some_and(|last| last.contains('.')),
        ("min", &[least]) => number.is_some_and(|number| number >= least),
        ("max", &[most]) => number.is_some_and(|number| number <= most),
        ("range", &[least, most]) => number.is_some_and(|number| (least..=most).contains(&number)),
        ("minlength", &[least]) => length >= least,
        ("maxlength", &[most]) => length <= most,
        ("length", &[exactly]) => length == exactly,
        ("length", &[least, most]) => (least..=most).contains(&length),
        _ => true,
    }
}
