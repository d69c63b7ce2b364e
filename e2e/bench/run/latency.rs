//! How long a client waits: for the handshake, for its first answer, and for later ones.

use anyhow::Result;

use super::questions::Question;
use super::report::Figure::Seconds;
use super::report::{Report, Target, median, quantile};
use super::subject::Subject;
use super::{Bench, product};

pub(super) fn handshake(bench: &Bench, report: &mut Report) -> Result<()> {
    let django = &bench.django;
    let serena = django.median_of_repeats(|_| Ok(bench.start_serena()?.session.handshake_seconds))?;
    let ours = django.median_of_repeats(|_| {
        let home = django.empty_home()?;
        let mut session = home.serve()?;
        home.processes(&mut session).map(|_| session.handshake_seconds)
    })?;
    let measure = format!("Spawn to handshake, {}", django.corpus.name);
    report.compare(&measure, Seconds(ours), ("Serena", Seconds(serena)), Target::TimesBetter(50.0));
    Ok(())
}

pub(super) fn first_answer(bench: &Bench, report: &mut Report) -> Result<()> {
    let measure = |subject: &Subject| format!("Spawn to first right `find_symbol`, no cache, {}", subject.corpus.name);
    let (django, mono) = (&bench.django, &bench.mono);

    let serena: Vec<_> = bench.serena_sessions()?.iter().map(|it| it.first_answer_seconds).collect();
    let ours = django.median_of_repeats(|_| from_cold(django, django.first_question()?))?;
    report.compare(&measure(django), Seconds(ours), ("Serena", Seconds(median(&serena))), Target::TimesBetter(40.0));

    let rare: Vec<_> = mono.questions()?.rare.iter().cycle().take(bench.arguments.repeats.get()).collect();
    let scan = mono.ripgrep_seconds(rare.iter().copied())?;
    let ours = mono.median_of_repeats(|run| from_cold(mono, rare[run]))?;
    report.compare(&measure(mono), Seconds(ours), ("`rg -w`", Seconds(scan)), Target::AtMostTimes(4.0));
    report.note("First answers are for rare names: classes that are declared once and named in at most three files.");
    Ok(())
}

fn from_cold(subject: &Subject, question: &Question) -> Result<f64> {
    let home = subject.empty_home()?;
    let mut session = home.serve()?;
    Ok(product::find_symbol(&mut session, question)?.seconds_since_spawn)
}

pub(super) fn warm(bench: &Bench, report: &mut Report) -> Result<()> {
    let serena: Vec<_> = bench.serena_sessions()?.iter().flat_map(|it| &it.warm_seconds).copied().collect();
    warm_rows(&bench.django, ("Serena", median(&serena)), 1000.0, report)?;
    let scan = bench.mono.ripgrep_seconds(bench.mono.questions_for_peers()?)?;
    warm_rows(&bench.mono, ("`rg -w`", scan), 200.0, report)?;
    report.note(
        "Warm look-ups ask for a different class each time, once, of a server started on a full store. \
         A time covers all the pages of an answer.",
    );
    Ok(())
}

fn warm_rows(subject: &Subject, (peer, theirs): (&str, f64), times: f64, report: &mut Report) -> Result<()> {
    let ours = subject.look_up_names(&mut subject.warm_session()?)?;
    let measure = format!("Warm `find_symbol`, {}, {} names", subject.corpus.name, ours.len());
    report.compare(&measure, Seconds(median(&ours)), (peer, Seconds(theirs)), Target::TimesBetter(times));
    report.compare("The same, 95th percentile", Seconds(quantile(&ours, 0.95)), (peer, Seconds(theirs)), Target::None);
    Ok(())
}
