//! This module runs a project's own compiler on a thread of its own, and turns its report into gaps and evidence.
//!
//! A compiler is never stopped because a call has run out of time. It finishes, which fills its caches, and its result
//! is kept for whoever asks the same thing next.

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use symbridge_base::gap::{Gap, WhyNotCompiled};
use symbridge_cache::languages::Language;
use symbridge_cache::text::RelPath;
use symbridge_servers::Severity;
use symbridge_toolchain::{Checked, Compiler, FileText, Finding, Report, Scope, State, Weight};
use symbridge_workspace::Query;
use tokio::sync::oneshot;
use tokio::time::{Instant, timeout_at};

use crate::evidence::Evidence;
use crate::problem::Problem;
use crate::verdict::Check;

/// How long work that nobody waits for may go on.
pub(crate) const BACKGROUND_TIME: Duration = Duration::from_secs(20 * 60);
/// How long a result that came too late is kept. The packages and tools that it also depends on may change unseen.
const UNCLAIMED_LIFETIME: Duration = Duration::from_secs(5 * 60);

/// What one language's compiler has done so far.
#[derive(Default)]
struct Runs {
    /// Whether a check has finished. The first has no caches, and takes as long as a server does to load.
    is_warm: AtomicBool,
    unclaimed: Mutex<Option<Unclaimed>>,
}

/// The result of a check whose caller had stopped waiting.
struct Unclaimed {
    state: State,
    state_before: State,
    scope: Scope,
    checked: Checked,
    finished: Instant,
}

/// A check that has been asked for.
pub(crate) struct Job<F> {
    pub(crate) language: &'static Language,
    pub(crate) scope: Scope,
    /// What the copy is to have in place of the files on disk.
    pub(crate) texts: Vec<FileText>,
    /// The edited files as they were before the edit, or none in a check of the project.
    pub(crate) texts_before: Vec<FileText>,
    /// Makes the result. It is still on the compiler's thread, and can run it again.
    pub(crate) conclude: F,
}

/// What [`Job::conclude`] is given.
pub(crate) struct Finished<'a> {
    pub(crate) compiler: &'a mut Compiler,
    pub(crate) checked: &'a Checked,
    /// The state that has been checked.
    pub(crate) state: State,
    /// The state that the copy would be in with [`Job::texts_before`].
    pub(crate) state_before: State,
}

/// Runs `job`, and waits for it until `deadline`, or until `deadline_with_load` if the compiler has no caches yet. It
/// returns `None` if the time runs out first.
pub(crate) async fn run<T, F>(
    query: &Query,
    job: Job<F>,
    deadline: Instant,
    deadline_with_load: Instant,
) -> Option<Result<T, Gap>>
where
    T: Send + 'static,
    F: FnOnce(Finished<'_>) -> Result<T, Gap> + Send + 'static,
{
    let (sender, receiver) = oneshot::channel();
    let background = query.detached(BACKGROUND_TIME);
    let is_warm = query.workspace.language_slot::<Runs>(job.language).is_warm.load(Ordering::Relaxed);
    let has_loaded = Arc::new(AtomicBool::new(!is_warm));
    let flag = has_loaded.clone();
    // The runtime waits for its own blocking threads when the program ends, and this one must not hold that up.
    let spawned = std::thread::Builder::new().name("compiler".into()).spawn(move || {
        if let Some(result) = run_blocking(&background, job, flag, || !sender.is_closed()).transpose() {
            let _ = sender.send(result);
        }
    });
    if let Err(error) = spawned {
        return Some(Err(Gap::ProjectNotCopied { message: error.to_string() }));
    }

    let mut waiting = pin!(query.reporting(receiver, || "waiting for the compiler".into()));
    let result = match timeout_at(deadline, &mut waiting).await {
        Ok(result) => result,
        Err(_) if has_loaded.load(Ordering::Relaxed) => timeout_at(deadline_with_load, waiting).await.ok()?,
        Err(_) => return None,
    };
    // The thread sends nothing only if it has panicked.
    Some(
        result
            .unwrap_or_else(|_| Err(Gap::CompilerFailed { program: "the check".into(), message: "it crashed".into() })),
    )
}

/// Does the work of [`run`]. It returns `None` if `is_wanted` says that the caller has left.
fn run_blocking<T, F>(
    query: &Query,
    job: Job<F>,
    has_loaded: Arc<AtomicBool>,
    is_wanted: impl Fn() -> bool,
) -> Result<Option<T>, Gap>
where
    F: FnOnce(Finished<'_>) -> Result<T, Gap>,
{
    let Job { language, scope, texts, texts_before, conclude } = job;
    let Some(mut compiler) = Compiler::open(query, language, &is_wanted)? else { return Ok(None) };
    compiler.report_loading_to(has_loaded);
    compiler.put(&texts)?;
    let state = compiler.state_with(&[]);
    let state_before = compiler.state_with(&texts_before);

    let runs = query.workspace.language_slot::<Runs>(language);
    let is_same_check = |it: &mut Unclaimed| {
        (it.state, it.state_before) == (state, state_before)
            && it.scope == scope
            && it.finished.elapsed() < UNCLAIMED_LIFETIME
    };
    let unclaimed = runs.unclaimed.lock().take_if(is_same_check);
    let checked = unclaimed.map_or_else(|| compiler.check(&scope, &texts_before), |it| it.checked);
    runs.is_warm.store(true, Ordering::Relaxed);

    if is_wanted() {
        let result = conclude(Finished { compiler: &mut compiler, checked: &checked, state, state_before })?;
        if is_wanted() {
            return Ok(Some(result));
        }
    }
    *runs.unclaimed.lock() = Some(Unclaimed { state, state_before, scope, checked, finished: Instant::now() });
    Ok(None)
}

pub(crate) fn problem_of(finding: &Finding) -> Problem {
    let severity = if finding.weight == Weight::Warning { Severity::Warning } else { Severity::Error };
    Problem { severity, ..Problem::error(&finding.document, finding.span, &finding.code, &finding.message) }
}

/// Says which programs have run, and how many files each has checked.
pub(crate) fn checks_of(report: &Report) -> Vec<Check> {
    report
        .checked
        .iter()
        .map(|(program, paths)| Check::Compiler { program: program.clone(), files: paths.len() })
        .collect()
}

/// Returns what `report` proves, and a gap for each reason why it does not prove all that it should.
pub(crate) fn evidence_of(report: &Report) -> (Evidence, Vec<Gap>) {
    let mut proved = Vec::new();
    let mut by_reason: BTreeMap<WhyNotCompiled, Vec<RelPath>> = BTreeMap::new();
    for path in &report.required {
        match report.why_not_compiled(path) {
            None => proved.push(path.clone()),
            Some(reason) => by_reason.entry(reason).or_default().push(path.clone()),
        }
    }
    let mut evidence = Evidence::default();
    evidence.require(report.required.iter().cloned());
    // `add_checked` also records that a compiler has run, even with no paths, so it must not be called if none has.
    if !report.checked.is_empty() {
        evidence.add_checked(proved);
    }

    let mut gaps = report.gaps.clone();
    // A compiler's failure says better than these why files are left.
    if !gaps.is_empty() {
        by_reason.remove(&WhyNotCompiled::NotRead);
        by_reason.remove(&WhyNotCompiled::EarlierErrors);
    }
    gaps.dedup();
    gaps.extend(by_reason.into_iter().map(|(reason, paths)| Gap::NotCompiled { reason, paths }));
    (evidence, gaps)
}

/// Returns the language called `name`, if its own compiler can check this project.
pub(crate) async fn toolchain_for(
    query: &Query,
    name: &str,
) -> symbridge_base::error::Result<Option<&'static Language>> {
    let Some(language) = Language::named(name) else { return Ok(None) };
    let is_available = query.blocking(move |query| Ok(symbridge_toolchain::is_available(query, language))).await?;
    Ok(if is_available { Some(language) } else { None })
}
