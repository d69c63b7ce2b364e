//! Tokens in an answer, against reading the files that hold it and against grep's output.

use std::fmt::Write;

use anyhow::Result;
use rayon::prelude::*;
use serde_json::{Value, json};
use symbridge_cache::syntax::{Kind, Outline, SymbolId, outline};
use symbridge_cache::text::{Source, any_holds, words};
use tiktoken_rs::CoreBPE;

use super::questions::shuffled_files;
use super::report::{Report, median, quantile};
use super::{Bench, baselines, product};
use crate::corpus::{Corpus, SourceFile};
use crate::mcp::Session;

const TARGET_SAVING: f64 = 0.9;
const WEAK_CASES_SHOWN: usize = 3;

const METHOD: &str = "\
Tokens are `o200k_base`, over all the pages of an answer, for a random declaration in each of a random sample of files. \
Outlines (default depth) and symbol info are set against reading that file, references against reading every file of \
the language that holds the name. An answer that fails, or that lacks something expected, counts as saving nothing. \
grep is `rg --heading -n`: for lines that look like declarations, for the name with three lines around it in its file, \
and for the name in the language's files.";

/// A declaration to ask about.
struct Pick<'a> {
    file: &'a SourceFile,
    source: Source,
    outline: Outline,
    id: SymbolId,
}

/// One question, and the other ways to answer it.
struct Task {
    label: String,
    tool: &'static str,
    arguments: Value,
    /// What the answer must hold, each on some line.
    expected: Vec<Expected>,
    texts_to_read: Vec<String>,
    grep_arguments: Vec<String>,
}

enum Expected {
    Word(String),
    Path(String),
    Row(String, u32),
}

struct Count {
    label: String,
    answer: usize,
    pages: usize,
    reading: usize,
    grep: usize,
    fault: Option<String>,
}

type MakeTask = fn(&Corpus, &Pick) -> Task;

pub(super) fn savings(bench: &Bench, report: &mut Report) -> Result<()> {
    let vocabulary = tiktoken_rs::o200k_base()?;
    let sorts: [(&str, MakeTask); 3] = [("outlines", overview), ("symbol info", info), ("references", references)];
    let mut details = String::from(
        "| Tokens, medians | Answer | Reading | grep | Saving | Of the sum | Lowest tenth | grep's saving | Under 90% | Paged | Faulty |\n\
         |---|---|---|---|---|---|---|---|---|---|---|",
    );
    let mut weak_cases = String::from("| Weakest cases | Question | Answer | Pages | Reading | grep | Saving |\n");
    weak_cases.push_str("|---|---|---|---|---|---|---|");
    for subject in [&bench.django, &bench.modern] {
        let corpus = &subject.corpus;
        let mut random = fastrand::Rng::with_seed(bench.arguments.seed);
        let files = shuffled_files(corpus, subject.language, &mut random).into_iter();
        let picks = files.filter_map(|file| Pick::any_in(file, &mut random));
        let picks: Vec<_> = picks.take(bench.arguments.token_samples.get()).collect();
        let mut session = subject.warm_session()?;
        for (sort, task) in sorts {
            let counts = picks.iter().map(|pick| count(task(corpus, pick), corpus, &mut session, &vocabulary));
            let mut counts = counts.collect::<Result<Vec<_>>>()?;
            counts.sort_by(|a, b| a.saving().total_cmp(&b.saving()));
            let title = format!("{sort}, {}", corpus.name);
            summarize(&title, &counts, report, &mut details)?;
            for it in counts.iter().take(WEAK_CASES_SHOWN) {
                let Count { label, answer, pages, reading, grep, fault } = it;
                let saving = fault.clone().unwrap_or_else(|| percent(it.saving()));
                write!(weak_cases, "\n| {title} | `{label}` | {answer} | {pages} | {reading} | {grep} | {saving} |")?;
            }
        }
    }
    for section in [METHOD.into(), details, weak_cases] {
        report.note(section);
    }
    Ok(())
}

fn summarize(title: &str, counts: &[Count], report: &mut Report, details: &mut String) -> std::fmt::Result {
    let each = |value: fn(&Count) -> f64| counts.iter().map(value).collect::<Vec<_>>();
    let sum = |value| each(value).iter().sum::<f64>();
    let how_many = |is_counted: fn(&Count) -> bool| counts.iter().filter(|it| is_counted(it)).count();
    let (answer, reading) = (median(&each(|it| it.answer as f64)), median(&each(|it| it.reading as f64)));
    let savings = each(Count::saving);
    let saving = median(&savings);
    let cells = [
        format!("Tokens, {title}"),
        format!("{answer:.0}"),
        format!("reading: {reading:.0}"),
        format!("{} fewer", percent(saving)),
        format!("{} fewer", percent(TARGET_SAVING)),
    ];
    report.row(cells, Some(saving >= TARGET_SAVING));
    write!(
        details,
        "\n| {title} | {answer:.0} | {reading:.0} | {:.0} | {} | {} | {} | {} | {} of {} | {} | {} |",
        median(&each(|it| it.grep as f64)),
        percent(saving),
        percent(sum(|it| it.saving() * it.reading as f64) / sum(|it| it.reading as f64)),
        percent(quantile(&savings, 0.1)),
        percent(median(&each(|it| 1.0 - it.grep as f64 / it.reading as f64))),
        how_many(|it| it.saving() < TARGET_SAVING),
        counts.len(),
        how_many(|it| it.pages > 1),
        how_many(|it| it.fault.is_some()),
    )
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn count(task: Task, corpus: &Corpus, session: &mut Session, vocabulary: &CoreBPE) -> Result<Count> {
    let tokens = |text: &str| vocabulary.encode_ordinary(text).len();
    let pages = product::all_pages(session, task.tool, task.arguments)?;
    let whole = pages.iter().map(|page| &*page.text).collect::<Vec<_>>().join("\n");
    let error = pages.iter().find(|page| page.is_error).and_then(|page| page.text.lines().next());
    Ok(Count {
        label: task.label,
        answer: tokens(&whole),
        pages: pages.len(),
        reading: task.texts_to_read.par_iter().map(|text| tokens(text)).sum(),
        grep: tokens(&baselines::ripgrep_output(corpus, &task.grep_arguments)?),
        fault: error.map(str::to_owned).or_else(|| task.expected.iter().find_map(|it| it.absence_from(&whole))),
    })
}

fn overview(_: &Corpus, pick: &Pick) -> Task {
    let symbols = &pick.outline.symbols;
    let is_outermost = |&id: &SymbolId| pick.outline.ancestors(id).all(|outer| symbols[outer].kind.is_container());
    let outermost = (0..symbols.len()).filter(is_outermost).map(|id| &symbols[id]);
    let declaration_pattern = match pick.file.grammar.language_name() {
        "python" => r"^\s*(class|def|async def) ",
        _ => r"^\s*(namespace|public|protected|internal|private) ",
    };
    Task {
        label: pick.path().into(),
        tool: "get_symbols_overview",
        arguments: json!({"relative_path": pick.path()}),
        expected: outermost.filter(|it| !it.is_transparent).map(|it| Expected::Word(it.name.to_string())).collect(),
        texts_to_read: vec![pick.source.text().into()],
        grep_arguments: vec![declaration_pattern.into(), pick.path().into()],
    }
}

fn info(_: &Corpus, pick: &Pick) -> Task {
    let line = pick.source.lines().line_of(pick.outline.symbols[pick.id].name_span.start) + 1;
    Task {
        label: pick.name_path(),
        tool: "get_symbol_info",
        arguments: json!({"name_path": pick.name_path(), "relative_path": pick.path()}),
        expected: vec![Expected::Row(pick.path().into(), line)],
        texts_to_read: vec![pick.source.text().into()],
        grep_arguments: ["-w", "-C3", pick.name(), pick.path()].map(String::from).into(),
    }
}

fn references(corpus: &Corpus, pick: &Pick) -> Task {
    let name = pick.name();
    let holders = corpus.files.par_iter().filter(|file| file.grammar == pick.file.grammar).filter_map(|file| {
        let source = file.read().ok()?;
        words::find_whole(source.text(), name, &[]).next()?;
        let outline = outline(file.grammar, &source);
        let is_use = |at: u32| outline.declared_at(at).is_none() && !any_holds(&outline.imports, at);
        let has_use = outline.occurrences(file.grammar, source.text(), name).iter().any(|it| is_use(it.start));
        Some((source.text().to_owned(), has_use.then(|| Expected::Path(file.relative.as_str().into()))))
    });
    let (texts_to_read, expected): (Vec<_>, Vec<_>) = holders.unzip();
    Task {
        label: pick.name_path(),
        tool: "find_referencing_symbols",
        arguments: json!({"name_path": pick.name_path(), "relative_path": pick.path(), "mode": "syntax"}),
        expected: expected.into_iter().flatten().collect(),
        texts_to_read,
        grep_arguments: vec!["-w".into(), format!("--glob=*.{}", pick.file.relative.extension()), name.into()],
    }
}

impl<'a> Pick<'a> {
    /// A type or member that its path alone identifies.
    fn any_in(file: &'a SourceFile, random: &mut fastrand::Rng) -> Option<Self> {
        let source = file.read().ok()?;
        let outline = outline(file.grammar, &source);
        let is_suitable = |&id: &SymbolId| {
            let symbol = &outline.symbols[id];
            let is_named = &*symbol.name == symbol.name_span.of(source.text())
                && symbol.name.chars().all(words::is_word_char)
                && !symbol.is_transparent;
            let is_unique = outline.path(id).into_iter().all(|step| outline.symbols[step].overload.is_none());
            is_named && is_unique && !symbol.kind.is_container() && symbol.kind != Kind::Constructor
        };
        let id = random.choice((0..outline.symbols.len()).filter(is_suitable).collect::<Vec<_>>())?;
        Some(Self { file, source, outline, id })
    }

    fn path(&self) -> &str {
        self.file.relative.as_str()
    }

    fn name(&self) -> &str {
        &self.outline.symbols[self.id].name
    }

    fn name_path(&self) -> String {
        let steps = self.outline.path(self.id).into_iter().map(|step| &self.outline.symbols[step]);
        steps.flat_map(|step| step.qualifiers.iter().chain([&step.name])).flat_map(|name| ["/", name]).collect()
    }
}

impl Expected {
    fn absence_from(&self, answer: &str) -> Option<String> {
        let (is_there, what) = match self {
            Self::Word(word) => (words::find_whole(answer, word, &[]).next().is_some(), word),
            Self::Path(path) => (answer.lines().any(|row| product::is_heading_for(row, path)), path),
            Self::Row(path, line) => (product::has_row(answer, path, *line), path),
        };
        (!is_there).then(|| format!("lacks {what}"))
    }
}

impl Count {
    fn saving(&self) -> f64 {
        let saving = 1.0 - self.answer as f64 / self.reading as f64;
        if self.fault.is_some() { saving.min(0.0) } else { saving }
    }
}
