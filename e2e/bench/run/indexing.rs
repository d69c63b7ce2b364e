//! How long `symbridge index --syntax-only` takes, from nothing and with nothing changed.

use anyhow::Result;

use super::report::Figure::{Seconds, SecondsPerMegabyte};
use super::report::{Report, Target, median};
use super::subject::Subject;
use super::{Bench, baselines, repeat};

/// How much more a megabyte of the large corpus may cost than one of the small, to count as linear.
const LINEAR_TOLERANCE: f64 = 1.5;

pub(super) fn cold(bench: &Bench, report: &mut Report) -> Result<()> {
    let django = cold_rows(&bench.django, report)?;
    let modern = cold_rows(&bench.modern, report)?;
    let mono = cold_rows(&bench.mono, report)?;
    let measure = format!("Cold index is linear in bytes, {}", bench.mono.corpus.name);
    for (other, rate, target) in
        [(&bench.modern, modern, Target::AtMostTimes(LINEAR_TOLERANCE)), (&bench.django, django, Target::None)]
    {
        report.compare(&measure, SecondsPerMegabyte(mono), (&other.corpus.name, SecondsPerMegabyte(rate)), target);
    }
    report.note(
        "Parsing alone reads and parses, on all cores, each file that has a grammar, and keeps nothing. \
         ctags gets the same files, on its one thread, without sorting.",
    );
    Ok(())
}

/// Returns the seconds for each megabyte.
fn cold_rows(subject: &Subject, report: &mut Report) -> Result<f64> {
    let (corpus, question) = (&subject.corpus, subject.first_question()?);
    // In turns, so that a change in the machine's load falls on both.
    let runs = repeat(subject.cold_repeats, |_| Ok((subject.index_from_nothing()?, baselines::parsing_alone(corpus))))?;
    let (ours, parsing): (Vec<_>, Vec<_>) = runs.into_iter().unzip();
    let (ours, parsing) = (median(&ours), median(&parsing));
    let ctags = median(&repeat(subject.cold_repeats, |_| baselines::ctags(corpus, question))?);
    let store = subject.indexed_home()?.megabytes();
    let measure = format!("Cold index, {} (store: {store:.0} MB)", corpus.name);
    report.compare(&measure, Seconds(ours), ("parsing alone", Seconds(parsing)), Target::AtMostTimes(1.5));
    report.compare("The same", Seconds(ours), ("ctags", Seconds(ctags)), Target::None);
    Ok(ours / corpus.megabytes())
}

pub(super) fn unchanged(bench: &Bench, report: &mut Report) -> Result<()> {
    for subject in bench.subjects() {
        let home = subject.indexed_home()?;
        let question = subject.first_question()?;
        let scan = subject.ripgrep_seconds(std::iter::repeat_n(question, bench.arguments.repeats.get()))?;
        let ours = subject.median_of_repeats(|_| home.index())?;
        let measure = format!("Index with nothing changed, {}", subject.corpus.name);
        report.compare(&measure, Seconds(ours), ("`rg -w`", Seconds(scan)), Target::AtMostTimes(1.0));
    }
    Ok(())
}
