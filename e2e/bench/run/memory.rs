//! The server's peak memory, on a full store and while it fills an empty one.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;

use super::report::Figure::Megabytes;
use super::report::{Report, Target, median};
use super::subject::Subject;
use super::{Bench, product};
use crate::mcp::Session;
use crate::process;

const MONO_LIMIT_MEGABYTES: f64 = 200.0;
const INDEXING_LIMIT: Duration = Duration::from_secs(900);

pub(super) fn peaks(bench: &Bench, report: &mut Report) -> Result<()> {
    let sessions = bench.serena_sessions()?;
    let serena = median(&sessions.iter().map(|it| it.own_megabytes).collect::<Vec<_>>());
    let pyright = median(&sessions.iter().map(|it| it.language_server_megabytes).collect::<Vec<_>>());
    report.note(format!(
        "Peak memory is `VmHWM` of `serve` and its host together, after the warm look-ups; symbridge also gives an outline \
         and references for some of the names. Serena's figure is its Python process alone, in a session that began \
         with no cache. The processes that it started (pyright) peaked at another {}.",
        Megabytes(pyright)
    ));
    for (subject, peer, target) in [
        (&bench.django, ("Serena", Megabytes(serena)), Target::TimesBetter(5.0)),
        (&bench.mono, ("limit", Megabytes(MONO_LIMIT_MEGABYTES)), Target::AtMostTimes(1.0)),
    ] {
        let name = &subject.corpus.name;
        let warm = peak_after_work(subject, subject.indexed_home()?, &mut subject.warm_session()?)?;
        report.compare(&format!("Peak memory on a full store, {name}"), Megabytes(warm), peer, target);
        let cold = while_indexing(subject)?;
        report.compare(&format!("Peak memory indexing in the background, {name}"), Megabytes(cold), peer, target);
    }
    Ok(())
}

fn while_indexing(subject: &Subject) -> Result<f64> {
    let home = subject.empty_home()?;
    let mut session = home.serve()?;
    product::find_symbol(&mut session, subject.first_question()?)?;
    process::wait_until_all_idle(&home.processes(&mut session)?, INDEXING_LIMIT)?;
    // A server that went idle without indexing would look frugal.
    let (stored, full) = (home.megabytes(), subject.indexed_home()?.megabytes());
    ensure!(stored > 0.8 * full, "the server went idle with {stored:.1} MB stored, of {full:.1} MB");
    peak_after_work(subject, &home, &mut session)
}

fn peak_after_work(subject: &Subject, home: &product::Home, session: &mut Session) -> Result<f64> {
    subject.look_up_names(session)?;
    for question in subject.questions_for_peers()? {
        session.call("get_symbols_overview", &json!({"relative_path": question.path}))?;
        let arguments = json!({"name_path": question.name, "relative_path": question.path, "mode": "syntax"});
        session.call("find_referencing_symbols", &arguments)?;
    }
    home.processes(session)?.into_iter().map(process::peak_megabytes).sum()
}
