//! What symbridge adds to a language server's time, and how large its references answers are.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::bare_lsp::BareClient;
use super::questions::Question;
use super::report::Figure::Seconds;
use super::report::{Report, Target, median};
use super::{Bench, product};
use crate::mcp::Session;
use crate::process;

const TOOL: &str = "find_referencing_symbols";
const ALLOWED_FACTOR: f64 = 1.2;
const ALLOWED_EXTRA_SECONDS: f64 = 0.005;
const SETTLING_LIMIT: Duration = Duration::from_secs(120);

const METHOD: &str = "\
Semantic calls are references to classes of Django, from pyright. Each is asked once and then timed, in turn through \
symbridge and by a bare LSP client with a pyright of its own. A first call also holds the audit's requests, and pyright's \
first analysis of the files involved. Answer sizes are in bytes, over all pages, and ours include unverified rows.";

pub(super) fn overhead(bench: &Bench, report: &mut Report) -> Result<()> {
    let (django, pyright) = (&bench.django, &bench.arguments.pyright);
    let mut session = django.indexed_home()?.serve_with(pyright)?;
    let mut client = BareClient::start(pyright, &django.corpus.root)?;
    let questions = django.questions_for_peers()?;
    // The first request of all makes pyright read the whole project.
    references(&mut session, django.first_question()?)?;
    let params = client.open(django.first_question()?)?;
    client.references_seconds(&params)?;

    let [_, host] = django.indexed_home()?.processes(&mut session)?;
    let mut times: [Vec<f64>; 4] = Default::default();
    for question in questions {
        let params = client.open(question)?;
        let mut servers = process::descendants(host);
        servers.push(client.process_id());
        // pyright goes on checking the files that were opened, which would slow the other side.
        let settle = || process::wait_until_all_idle(&servers, SETTLING_LIMIT);
        times[0].push(client.references_seconds(&params)?);
        settle()?;
        times[1].push(references(&mut session, question)?);
        settle()?;
        let pairs = super::repeat(bench.arguments.repeats, |_| {
            Ok((client.references_seconds(&params)?, references(&mut session, question)?))
        })?;
        let (bare, ours): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        times[2].push(median(&bare));
        times[3].push(median(&ours));
    }
    let [bare_first, our_first, bare, ours] = times.map(|seconds| median(&seconds));
    let cells = [
        format!("Warm semantic references, {} names", questions.len()),
        Seconds(ours).to_string(),
        format!("bare request: {}", Seconds(bare)),
        format!("{:.2}×", ours / bare),
        format!("at most {ALLOWED_FACTOR}× plus {}", Seconds(ALLOWED_EXTRA_SECONDS)),
    ];
    report.row(cells, Some(ours <= ALLOWED_FACTOR * bare + ALLOWED_EXTRA_SECONDS));
    report.compare(
        "The same, first call, with the audit",
        Seconds(our_first),
        ("bare request", Seconds(bare_first)),
        Target::None,
    );
    drop(client);
    report.note(METHOD);
    sizes(bench, &mut session, questions, report)
}

fn sizes(bench: &Bench, session: &mut Session, questions: &[Question], report: &mut Report) -> Result<()> {
    let mut serena = bench.start_serena()?;
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for question in questions {
        let answer = serena.session.call(TOOL, &arguments(question))?;
        ensure!(!answer.is_error, "Serena failed on {question}: {}", answer.text);
        theirs.push(answer.text.len() as f64);
        ours.push(
            product::all_pages(session, TOOL, arguments(question))?.iter().map(|page| page.text.len() as f64).sum(),
        );
    }
    let ratios: Vec<f64> = ours.iter().zip(&theirs).map(|(ours, theirs)| ours / theirs).collect();
    let (our_sum, their_sum) = (ours.iter().sum::<f64>(), theirs.iter().sum::<f64>());
    let cells = [
        format!("Size of references answers, {} names together", questions.len()),
        format!("{our_sum:.0} bytes"),
        format!("Serena: {their_sum:.0} bytes"),
        format!("{:.2}×; median {:.2}×", our_sum / their_sum, median(&ratios)),
        "at most 0.5×".into(),
    ];
    report.row(cells, Some(our_sum <= 0.5 * their_sum));
    let pairs: Vec<String> = ours.iter().zip(&theirs).map(|(ours, theirs)| format!("{ours}/{theirs}")).collect();
    report.note(format!("Bytes in each references answer, ours/Serena's: {}.", pairs.join(", ")));
    Ok(())
}

fn arguments(question: &Question) -> Value {
    json!({ "name_path": question.name, "relative_path": question.path })
}

/// The seconds of the first page, which must come from the server.
fn references(session: &mut Session, question: &Question) -> Result<f64> {
    let answer = session.call(TOOL, &arguments(question))?;
    let header = answer.text.lines().next().unwrap_or_default();
    ensure!(!answer.is_error && !header.contains("pyright"), "pyright did not answer for {question}: {header}");
    Ok(answer.seconds)
}
