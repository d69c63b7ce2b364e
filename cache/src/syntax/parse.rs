//! Runs tree-sitter, and gives up on input that it cannot get through at a sane rate.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::time::Duration;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use super::grammar::Compiled;
use super::{Grammar, Skip};

/// Real code takes about 0.5 µs a byte.
const ALLOWED_PER_BYTE: Duration = Duration::from_micros(5);
const ALLOWED_AT_START: Duration = Duration::from_millis(1000);

/// Reading the clock is a system call, and the parser reports progress every few microseconds.
const REPORTS_PER_CLOCK_READ: u32 = 64;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

pub(super) fn parse(language: &Compiled, text: &str, old: Option<&Tree>) -> Result<Tree, Skip> {
    let started = work_clock();
    let mut reports = 0;
    let mut watch_rate = |state: &ParseState| {
        reports += 1;
        let allowed = ALLOWED_AT_START + ALLOWED_PER_BYTE * state.current_byte_offset() as u32;
        if reports % REPORTS_PER_CLOCK_READ == 0 && work_clock().saturating_sub(started) > allowed {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    PARSER.with_borrow_mut(|parser| {
        // Setting the language also drops what an abandoned parse left behind.
        parser.set_language(&language.language).map_err(|_| Skip::Unreadable)?;
        let masked = language.rules.mask.map(|mask| mask(text));
        let bytes = masked.as_deref().unwrap_or(text.as_bytes());
        let mut read = |offset: usize, _| bytes.get(offset..).unwrap_or_default();
        let options = ParseOptions::new().progress_callback(&mut watch_rate);
        parser.parse_with_options(&mut read, old, Some(options)).ok_or_else(|| {
            *parser = Parser::new();
            Skip::TooSlow
        })
    })
}

/// For what an outline does not say. Of each `#if`, it has only the first branch.
pub fn tree(grammar: Grammar, text: &str) -> Result<Tree, Skip> {
    parse(grammar.compiled().ok_or(Skip::Unreadable)?, text, None)
}

/// Parses and keeps nothing: the floor that indexing speed is measured against.
pub fn parse_only(grammar: Grammar, text: &str) -> bool {
    tree(grammar, text).is_ok()
}

/// This thread's processor time, so that a busy machine does not make a file look slow.
#[cfg(target_os = "linux")]
fn work_clock() -> Duration {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

#[cfg(not(target_os = "linux"))]
fn work_clock() -> Duration {
    static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    // Wall time counts waiting too, so it gets more slack.
    START.elapsed() / 4
}
