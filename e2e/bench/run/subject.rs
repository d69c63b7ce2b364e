//! One corpus, and what has been worked out about it so far.

use std::cell::OnceCell;
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::product::{self, Home, Symbridge};
use super::questions::{Question, Questions};
use super::report::median;
use super::{Arguments, baselines, repeat};
use crate::corpus::Corpus;
use crate::mcp::Session;
use crate::process;

const LOAD_LIMIT: Duration = Duration::from_secs(60);

pub(super) struct Subject<'a> {
    pub(super) corpus: Corpus,
    pub(super) language: &'static str,
    /// How often it is indexed from nothing when that is what is measured.
    pub(super) cold_repeats: NonZeroUsize,
    arguments: &'a Arguments,
    symbridge: &'a Symbridge,
    root: &'a Path,
    questions: OnceCell<Questions>,
    indexed: OnceCell<Home<'a>>,
}

impl<'a> Subject<'a> {
    pub(super) fn new(
        arguments: &'a Arguments,
        symbridge: &'a Symbridge,
        root: &'a Path,
        language: &'static str,
        cold_repeats: NonZeroUsize,
    ) -> Result<Self> {
        let (corpus, questions, indexed) = (Corpus::visible(root)?, OnceCell::new(), OnceCell::new());
        Ok(Self { corpus, language, cold_repeats, arguments, symbridge, root, questions, indexed })
    }

    /// Choosing them reads every source file, which also fills the page cache.
    pub(super) fn questions(&self) -> Result<&Questions> {
        let Arguments { names, seed, .. } = self.arguments;
        get_or_try(&self.questions, || Questions::sample(&self.corpus, self.language, names.get(), *seed))
    }

    pub(super) fn first_question(&self) -> Result<&Question> {
        Ok(&self.questions()?.rare[0])
    }

    pub(super) fn questions_for_peers(&self) -> Result<&[Question]> {
        let varied = &self.questions()?.varied;
        Ok(&varied[..varied.len().min(2 * self.arguments.repeats.get())])
    }

    /// The median seconds of `rg -w` over `questions`, after a scan that fills the page cache.
    pub(super) fn ripgrep_seconds<'q>(&self, questions: impl IntoIterator<Item = &'q Question>) -> Result<f64> {
        baselines::ripgrep_scan(&self.corpus, self.first_question()?)?;
        let scans = questions.into_iter().map(|question| baselines::ripgrep_scan(&self.corpus, question));
        Ok(median(&scans.collect::<Result<Vec<_>>>()?))
    }

    pub(super) fn empty_home(&self) -> Result<Home<'a>> {
        self.symbridge.empty_home(self.root)
    }

    /// Indexes into an empty home, which later measures reuse. Returns the seconds.
    pub(super) fn index_from_nothing(&self) -> Result<f64> {
        let home = self.empty_home()?;
        let seconds = home.index()?;
        self.indexed.get_or_init(|| home);
        Ok(seconds)
    }

    pub(super) fn indexed_home(&self) -> Result<&Home<'a>> {
        get_or_try(&self.indexed, || {
            let home = self.empty_home()?;
            home.index()?;
            Ok(home)
        })
    }

    /// A server on the full index that has answered once and has nothing left to do.
    pub(super) fn warm_session(&self) -> Result<Session> {
        let mut session = self.indexed_home()?.serve()?;
        product::find_symbol(&mut session, self.first_question()?)?;
        process::wait_until_all_idle(&self.indexed_home()?.processes(&mut session)?, LOAD_LIMIT)?;
        Ok(session)
    }

    /// The seconds of one look-up for each of the varied names.
    pub(super) fn look_up_names(&self, session: &mut Session) -> Result<Vec<f64>> {
        self.questions()?.varied.iter().map(|it| Ok(product::find_symbol(session, it)?.seconds)).collect()
    }

    pub(super) fn median_of_repeats(&self, once: impl FnMut(usize) -> Result<f64>) -> Result<f64> {
        Ok(median(&repeat(self.arguments.repeats, once)?))
    }
}

/// `OnceCell::get_or_try_init`, which is not stable yet.
pub(super) fn get_or_try<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = make()?;
    Ok(cell.get_or_init(|| value))
}
