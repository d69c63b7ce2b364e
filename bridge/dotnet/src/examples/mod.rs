//! Code with the shape of a diagnostic's, on which the compiler has been seen not to report it.

mod shape;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_base::gap::{Gap, Unit};
use symbridge_base::phrases::listed;
use symbridge_cache::index::Document;
use symbridge_cache::text::{RelPath, Span};
use symbridge_navigate::links::Endpoint;
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::references::definitions;
use symbridge_servers::{Diagnostic, ExclusiveLease, Extent, Severity};
use symbridge_verify::Problem;
use symbridge_verify::diagnose_saved_files;
use symbridge_verify::{Selection, source_files};
use symbridge_workspace::{Place, Query, RequestError, in_place};
use tokio::time::Instant;

use crate::refactor::{LANGUAGE, ParsedFile};
use shape::{Likeness, Shape};

/// Of a larger solution, the files nearest to the diagnostic are searched.
const MAX_FILES: usize = 400;

type Candidate = (Document, Likeness);

pub struct Wanted {
    pub id: String,
    pub place: Place,
    /// Counted from 1.
    pub line: Option<u32>,
    pub limit: usize,
}

pub struct Examples {
    pub problem: Problem,
    /// What the candidates have in common with it.
    pub shape: String,
    pub help_link: Option<String>,
    pub has_fix: bool,
    /// Most alike first.
    pub examples: Vec<Example>,
    pub candidates: usize,
    pub coverage: Coverage,
}

pub struct Example {
    pub path: RelPath,
    /// Both counted from 0.
    pub line: u32,
    pub first_line: u32,
    pub lines: Vec<String>,
}

pub async fn examples(query: &Query, wanted: &Wanted) -> Result<Examples> {
    let Some(paths) = source_files(query, &wanted.place).checked.remove(LANGUAGE) else {
        return Err(
            Code::NotFound.error(format!("there is no C#{}. Name a C# file or its folder", in_place(&wanted.place)))
        );
    };
    query.with_trial(LANGUAGE, |trial| search(query, trial, wanted, &paths)).await?
}

async fn search(
    query: &Query,
    trial: ExclusiveLease,
    wanted: &Wanted,
    paths: &[RelPath],
) -> Result<Examples, RequestError> {
    let (document, diagnostic) = occurrence(query, &trial, wanted, paths).await?;
    let mut found = Examples {
        problem: Problem::of(&document, &diagnostic),
        shape: "the same syntax".into(),
        help_link: diagnostic.help_link().map(str::to_owned).or_else(|| usual_link(&diagnostic.code)),
        has_fix: query.in_time(trial.has_fix(&document, &diagnostic)).await?,
        examples: Vec::new(),
        candidates: 0,
        coverage: Coverage::complete(),
    };
    // Without one that turns on the same name, one of the same syntax may still show the way.
    for is_loose in [false, true] {
        let (origin, span) = (document.clone(), diagnostic.span);
        let (shape, candidates, coverage) =
            query.blocking(move |query| candidates(query, origin, span, is_loose)).await?;
        (found.shape, found.candidates, found.coverage) = (shape.describe(), candidates.len(), coverage);
        let key = shape.key.as_ref().map(|(_, offset)| Site::at(&document, *offset));
        confirm(query, &trial, wanted, key, candidates, &mut found).await?;
        if shape.key.is_none() || !found.examples.is_empty() {
            break;
        }
    }
    Ok(found)
}

/// The compiler's own need no analyzers, which are slow.
fn extent_for(id: &str) -> Extent {
    if id.to_uppercase().starts_with("CS") { Extent::Compiler } else { Extent::WithAnalyzers }
}

async fn occurrence(
    query: &Query,
    trial: &ExclusiveLease,
    wanted: &Wanted,
    paths: &[RelPath],
) -> Result<(Document, Diagnostic), RequestError> {
    let (extent, deadline, id) = (extent_for(&wanted.id), query.share_of_time(0.5), &wanted.id);
    let selection = Selection {
        place: wanted.place.clone(),
        extent,
        severity: Severity::Hint,
        ids: vec![id.clone()],
        includes_generated: false,
    };
    let mut elsewhere = Vec::new();
    for chunk in paths.chunks(trial.files_at_once()) {
        let swept = diagnose_saved_files(query, trial, chunk, extent, deadline).await?;
        if swept.out_of_time > 0 {
            return Err(Code::Timeout
                .error(format!("no {id} has been found yet. Ask again to go on, or give its file as relative_path"))
                .into());
        }
        for (document, diagnostics) in swept.found {
            for diagnostic in diagnostics.into_iter().filter(|it| selection.keeps(&document, it)) {
                let line = document.source.lines().line_of(diagnostic.span.start) + 1;
                if wanted.line.is_none_or(|it| it == line) {
                    return Ok((document, diagnostic));
                }
                elsewhere.push(line);
            }
        }
    }
    let (place, help) =
        (in_place(&wanted.place), usual_link(id).map(|link| format!(" Its help page is {link}.")).unwrap_or_default());
    Err(Code::NotFound
        .error(match elsewhere.as_slice() {
            [] => format!("{} reports no {id}{place}.{help} list_diagnostics shows the ids that it does", trial.name()),
            lines => format!("{id} is not on that line{place}. Give one of these: {}", listed(lines, 20)),
        })
        .into())
}

/// Most alike first, and of equals the nearest. Blocks.
fn candidates(
    query: &Query,
    origin: Document,
    span: Span,
    is_loose: bool,
) -> Result<(Shape, Vec<Candidate>, Coverage)> {
    let unreadable = || {
        Code::Refused.error(format!("the grammar cannot read that place in {}. Name another occurrence", origin.path))
    };
    let shape = Shape::at(&ParsedFile::of(origin.clone())?, span).ok_or_else(unreadable)?;
    let (shape, mut coverage) = (if is_loose { shape.loosened() } else { shape }, Coverage::complete());
    let (index, scope) = (&query.workspace.index, query.workspace.dotnet_scope());
    let mut paths = match &shape.key {
        Some((name, _)) => {
            let lookup = query.with_parse_budget(|patience| index.holding(name, &RelPath::root(), patience));
            coverage.note_unseen(&lookup.gaps);
            lookup.files.into_iter().map(|it| it.path).collect()
        }
        None => index.paths(&RelPath::root(), |_| true),
    };
    paths.retain(|it| it.has_extension(&["cs"]) && scope.covers(it));
    paths.sort_by_cached_key(|it| {
        Reverse(it.as_str().split('/').zip(origin.path.as_str().split('/')).take_while(|(a, b)| a == b).count())
    });
    if paths.len() > MAX_FILES {
        coverage.add(Gap::TooManyFiles { searched: MAX_FILES, total: paths.len() });
        paths.truncate(MAX_FILES);
    }
    let in_file = |path: &RelPath| {
        let file = ParsedFile::of(index.read(path).ok().filter(|it| !it.is_generated())?).ok()?;
        let is_other = |it: &Likeness| *path != origin.path || !overlap(it.span, span);
        Some(
            shape
                .likenesses(&file)
                .into_iter()
                .filter(is_other)
                .map(|it| (file.document.clone(), it))
                .collect::<Vec<_>>(),
        )
    };
    let mut found: Vec<_> = paths.par_iter().filter_map(in_file).flatten_iter().collect();
    found.sort_by_key(|(_, it)| Reverse(it.score));
    Ok((shape, found, coverage))
}

/// Keeps those that mean what `key` does, are compiled, and have neither the diagnostic nor an error.
async fn confirm(
    query: &Query,
    trial: &ExclusiveLease,
    wanted: &Wanted,
    key: Option<Site>,
    candidates: Vec<Candidate>,
    found: &mut Examples,
) -> Result<(), RequestError> {
    let meaning = definitions(query, trial, key.as_slice()).await?.pop().flatten();
    let (deadline, code) = (query.share_of_time(0.6), found.problem.code.clone());
    let (mut checked, mut seen) = (HashMap::<RelPath, Option<Vec<Diagnostic>>>::new(), HashSet::new());
    for (tried, (document, likeness)) in candidates.iter().enumerate() {
        if found.examples.len() >= wanted.limit {
            break;
        } else if Instant::now() >= deadline {
            found.coverage.add(Gap::OutOfTime { count: candidates.len() - tried, unit: Unit::Place });
            break;
        }
        let (text, lines) = (document.source.text(), document.source.lines());
        if is_suppressed(document, likeness.offset, &code) || seen.contains(likeness.shown.of(text).trim()) {
            continue;
        }
        let own = definitions(query, trial, &[Site::at(document, likeness.offset)]).await?.pop().flatten();
        let is_compiled =
            own.is_some() || key.is_none() && ParsedFile::of(document.clone())?.conditions(likeness.offset).is_empty();
        if !is_compiled
            || meaning.as_ref().zip(own.as_ref()).is_some_and(|(a, b)| declarer(query, a) != declarer(query, b))
        {
            continue;
        }
        if !checked.contains_key(&document.path) {
            let mut swept =
                diagnose_saved_files(query, trial, std::slice::from_ref(&document.path), extent_for(&code), deadline)
                    .await?;
            let diagnostics = (swept.checked > 0).then(|| swept.found.pop().map(|(_, all)| all).unwrap_or_default());
            checked.insert(document.path.clone(), diagnostics);
        }
        let spoils =
            |it: &Diagnostic| (it.code == code || it.severity == Severity::Error) && overlap(it.span, likeness.span);
        if checked[&document.path].as_ref().is_some_and(|all| !all.iter().any(spoils)) {
            seen.insert(likeness.shown.of(text).trim());
            let shown = likeness.shown.start..likeness.shown.of(text).trim_end().len() as u32 + likeness.shown.start;
            let (first_line, last_line) = (lines.line_of(shown.start), lines.line_of(shown.end));
            let all: Vec<&str> = (first_line..=last_line).filter_map(|it| document.source.line(it)).collect();
            let margin = all
                .iter()
                .filter(|it| !it.trim().is_empty())
                .map(|it| it.len() - it.trim_start_matches([' ', '\t']).len())
                .min();
            let unindented =
                all.iter().map(|it| it.get(margin.unwrap_or(0)..).unwrap_or_default().to_owned()).collect();
            found.examples.push(Example {
                path: document.path.clone(),
                line: lines.line_of(likeness.offset),
                first_line,
                lines: unindented,
            });
        }
    }
    Ok(())
}

fn overlap(a: Span, b: Span) -> bool {
    a.start < b.end && b.start < a.end.max(a.start + 1) || b.holds(a.start) || a.holds(b.start)
}

/// The type that declares it, since another overload is often the fix.
fn declarer(query: &Query, meaning: &Endpoint) -> (String, Option<usize>) {
    match meaning {
        Endpoint::External(place) => {
            (place.rsplit(['/', '\\']).next().and_then(|it| it.split(':').next()).unwrap_or_default().to_owned(), None)
        }
        Endpoint::At(site) => {
            let owner = query
                .workspace
                .outline(&site.file)
                .ok()
                .zip(site.symbol())
                .and_then(|(outline, id)| outline.parent(id));
            (site.file.path.to_string(), owner)
        }
    }
}

/// Code that only hides the diagnostic is no model.
fn is_suppressed(document: &Document, offset: u32, code: &str) -> bool {
    let (text, outline) = (document.source.text(), &document.outline);
    let number = code.trim_start_matches("CS").trim_start_matches('0');
    let names = |ids: &str| {
        ids.trim().is_empty() || ids.split([',', ' ']).any(|it| it == code || it.trim_start_matches('0') == number)
    };
    let switches = Span { start: 0, end: offset }.of(text).lines().filter_map(|line| {
        let (verb, ids) = line
            .split("//")
            .next()?
            .trim()
            .strip_prefix("#pragma warning ")?
            .trim_start()
            .split_at_checked("disable".len())?;
        names(ids).then_some(verb == "disable")
    });
    let around = outline.enclosing(offset).into_iter().flat_map(|id| outline.path(id));
    let mut attributes = around.flat_map(|id| &outline.symbols[id].attributes).map(|it| it.of(text));
    { switches }.next_back() == Some(true) || attributes.any(|it| it.contains("SuppressMessage") && it.contains(code))
}

/// For a server that names no page, the one that the compiler and the SDK's analyzers do.
fn usual_link(id: &str) -> Option<String> {
    const RULES: &str = "https://learn.microsoft.com/dotnet/fundamentals/code-analysis";
    let (upper, lower) = (id.to_uppercase(), id.to_lowercase());
    let (family, number) = upper.split_at(upper.find(|c: char| c.is_ascii_digit())?);
    number.parse::<u32>().ok()?;
    match family {
        "CS" => Some(format!("https://msdn.microsoft.com/query/roslyn.query?appId=roslyn&k=k({upper})")),
        "CA" => Some(format!("{RULES}/quality-rules/{lower}")),
        "IDE" => Some(format!("{RULES}/style-rules/{lower}")),
        "SYSLIB" => Some(format!("https://aka.ms/dotnet-warnings/{upper}")),
        _ => None,
    }
}
