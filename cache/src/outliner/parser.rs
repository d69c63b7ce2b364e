//! Runs tree-sitter, and gives up on input that it cannot get through at a sane rate.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::time::Duration;

use tree_sitter::{Node, ParseOptions, ParseState, Tree};

use super::rules::{Role, SyntaxRules};
use crate::outline::Skip;

/// The time that a parse is given for each byte that it has read. Real code takes about a tenth of this.
const ALLOWED_PER_BYTE: Duration = Duration::from_micros(5);
/// The time that a parse is given besides.
const ALLOWED_AT_START: Duration = Duration::from_millis(1000);

/// Reading the clock is a system call, and the parser reports progress every few microseconds.
const REPORTS_PER_CLOCK_READ: u32 = 64;

thread_local! {
    static TREE_SITTER: RefCell<tree_sitter::Parser> = RefCell::new(tree_sitter::Parser::new());
}

/// A tree-sitter grammar together with the rules for reading its trees.
pub(crate) struct Parser {
    grammar: tree_sitter::Language,
    pub(super) rules: &'static SyntaxRules,
    /// The role of each kind of node, by the number that tree-sitter gives to the kind.
    roles: Vec<Role>,
}

impl Parser {
    pub(crate) fn new(grammar: tree_sitter::Language, rules: &'static SyntaxRules) -> Self {
        let role_of = |id: u16| match grammar.node_kind_for_id(id) {
            // A keyword can be spelled like a kind of node, as Ruby's `class` is.
            Some(kind) if grammar.node_kind_is_named(id) => rules.role_of(kind),
            _ => Role::Code,
        };
        let roles = (0..grammar.node_kind_count() as u16).map(role_of).collect();
        Self { grammar, rules, roles }
    }

    /// Parses `text`, reusing what has not been edited in the `old` tree.
    pub(crate) fn parse(&self, text: &str, old: Option<&Tree>) -> Result<Tree, Skip> {
        let mut budget = TimeBudget::start();
        let masked = self.rules.mask.map(|mask| mask(text));
        let bytes = masked.as_deref().unwrap_or(text.as_bytes());
        let mut read = |offset: usize, _| bytes.get(offset..).unwrap_or_default();
        let mut on_progress = |state: &ParseState| budget.check(state.current_byte_offset());

        TREE_SITTER.with_borrow_mut(|parser| {
            // Setting the language also drops what an abandoned parse left behind.
            parser.set_language(&self.grammar).map_err(|_| Skip::Unreadable)?;
            let options = ParseOptions::new().progress_callback(&mut on_progress);
            let Some(tree) = parser.parse_with_options(&mut read, old, Some(options)) else {
                // The old parser holds the half-built tree, and would keep that memory until this thread's next parse.
                *parser = tree_sitter::Parser::new();
                return Err(Skip::TooSlow);
            };
            Ok(tree)
        })
    }

    pub(super) fn role(&self, node: Node<'_>) -> Role {
        self.roles.get(usize::from(node.kind_id())).copied().unwrap_or(Role::Code)
    }

    /// The number that tree-sitter gives to a kind of named node, or 0 if the grammar has no such kind.
    pub(crate) fn kind_id(&self, kind: &str) -> u16 {
        self.grammar.id_for_node_kind(kind, true)
    }
}

/// The time that one parse may take, which grows with the bytes that it has read.
struct TimeBudget {
    started: Duration,
    reports: u32,
}

impl TimeBudget {
    fn start() -> Self {
        Self { started: work_clock(), reports: 0 }
    }

    /// Tells tree-sitter whether to go on, each time that it reports progress.
    fn check(&mut self, bytes_read: usize) -> ControlFlow<()> {
        self.reports += 1;
        if !self.reports.is_multiple_of(REPORTS_PER_CLOCK_READ) {
            return ControlFlow::Continue(());
        }
        let allowed = ALLOWED_AT_START + ALLOWED_PER_BYTE * bytes_read as u32;
        let spent = work_clock().saturating_sub(self.started);
        if spent > allowed { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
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
