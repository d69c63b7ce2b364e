//! Seeded faults, one after another, against a few long-lived symbridge processes.
//!
//! `FAULT_COUNT=1000` makes it the long run, which also checks deadlines and memory. `FAULT_SEED`
//! picks another sequence.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use symbridge_tests::script::{Fault, START};

use super::*;

const SHORT_RUN: usize = SCENARIOS.len();
/// They mostly wait, so they need no core each.
const PROCESSES: usize = 4;
const TOOL_TIMEOUT: Duration = Duration::from_secs(2);
/// For scheduling, and for the answer's way back.
const ALLOWED_OVERSHOOT: Duration = Duration::from_millis(250);
const ALLOWED_GROWTH_KB: u64 = 8 << 10;

/// Where it strikes, what it does, and how many times in a row.
type Scenario = (&'static str, Fault, usize);

const SCENARIOS: [Scenario; 26] = {
    use Fault::*;
    const DEFINITION: &str = "textDocument/definition";
    [
        (REFERENCES, Hang, 1),
        (REFERENCES, HangNoisily, 1),
        (REFERENCES, Ignore, 1),
        (DEFINITION, Hang, 1),
        (REFERENCES, Crash, 1),
        (REFERENCES, CrashMidReply, 1),
        (DEFINITION, CrashMidReply, 1),
        (REFERENCES, Crash, 3),
        (START, Crash, 3),
        (START, Junk, 1),
        (REFERENCES, Junk, 1),
        (REFERENCES, NullResult, 1),
        (REFERENCES, WrongShape, 1),
        (DEFINITION, Error, 1),
        (REFERENCES, ContentModified, 2),
        (REFERENCES, LengthTooShort, 1),
        (REFERENCES, LengthTooLong, 1),
        (REFERENCES, LengthAbsurd, 1),
        (REFERENCES, HugeFrame, 1),
        (REFERENCES, FloodStderr, 1),
        (REFERENCES, LateReply, 1),
        (DEFINITION, LateReply, 1),
        (REFERENCES, DuplicateReply, 1),
        (DEFINITION, DuplicateReply, 1),
        ("initialize", Ignore, 1),
        ("shutdown", Hang, 1),
    ]
};

#[derive(Default)]
struct Tally {
    complete: usize,
    partial: usize,
    errors: usize,
    starts: usize,
    slowest: Duration,
    /// After each fault.
    resident_kb: Vec<u64>,
    open_files: Vec<u64>,
}

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }
}

#[test]
fn no_fault_yields_a_wrong_complete_answer_or_leaves_a_process() {
    let number = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let (count, seed) = (number("FAULT_COUNT", SHORT_RUN), number("FAULT_SEED", 1));
    let plan = plan(Random(seed as u64), count);
    let tallies: Vec<Tally> = std::thread::scope(|scope| {
        // In every other process, the tool's deadline comes before the request's.
        let start = |(share, at)| scope.spawn(move || run(share, Random((seed + at) as u64), 1 + at as u64 % 2));
        let threads: Vec<_> = plan.chunks(count.div_ceil(PROCESSES)).zip(1..).map(start).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    for Tally { complete, partial, errors, starts, slowest, resident_kb, open_files } in &tallies {
        println!(
            "{} faults, {starts} server starts; {complete} complete, {partial} partial, {errors} errors; slowest call \
             {slowest:.2?} of {TOOL_TIMEOUT:?}; by quarter, resident kB {:?} and open files {:?}",
            resident_kb.len(),
            quarterly_medians(resident_kb),
            quarterly_medians(open_files),
        );
    }
    for tally in tallies.iter().filter(|_| count > SHORT_RUN) {
        assert!(tally.slowest <= TOOL_TIMEOUT + ALLOWED_OVERSHOOT);
        // The first quarter warms the allocator up.
        let (memory, files) = (quarterly_medians(&tally.resident_kb), quarterly_medians(&tally.open_files));
        assert!(memory[3] <= memory[1] + ALLOWED_GROWTH_KB && files[3] <= files[1] + 2);
    }
}

/// Every scenario comes once before any comes again, so that the short run has them all.
fn plan(mut random: Random, count: usize) -> Vec<Scenario> {
    let mut deck = Vec::new();
    let draw = |_| {
        if deck.is_empty() {
            deck.extend(SCENARIOS);
        }
        deck.swap_remove(random.below(deck.len()))
    };
    (0..count).map(draw).collect()
}

fn run(plan: &[Scenario], mut random: Random, request_seconds: u64) -> Tally {
    let limits = [
        ("TOOL_TIMEOUT", TOOL_TIMEOUT.as_secs()),
        ("LSP_REQUEST_TIMEOUT", request_seconds),
        ("LSP_SHUTDOWN_TIMEOUT", 1),
    ];
    let (sandbox, script) = python(&limits);
    let (mut mcp, mut tally) = (sandbox.serve(), Tally::default());
    await_complete(&mut mcp);
    for (round, &(method, fault, times)) in plan.iter().enumerate() {
        (0..times).for_each(|_| script.once(method, fault));
        let truths = rewrite(&sandbox, &mut random, round);
        let mut needs_restart = [START, "initialize", "shutdown"].contains(&method);
        eventually(&format!("{fault:?} at {method} struck and was got over"), || {
            if std::mem::take(&mut needs_restart) {
                sandbox.write("pyrightconfig.json", format!("{{ \"round\": {round} }}"));
            }
            let is_spent = !script.has_faults();
            ask_all(&mut mcp, &truths, &mut tally) && is_spent
        });
        tally.resident_kb.push(processes::resident_kilobytes(mcp.id()));
        tally.open_files.push(std::fs::read_dir(format!("/proc/{}/fd", mcp.id())).map_or(0, |it| it.count() as u64));
    }
    // Only the current server, its child and their guard may be left by now.
    let (all, tree) = (script.processes(), processes::descendants(mcp.id()));
    eventually("the earlier servers ended", || !processes::any_alive(&all[..all.len() - 2]));
    mcp.hang_up();
    assert!(mcp.exit_status().success());
    await_end_of(&[all, tree].concat());
    Tally { starts: script.starts(), ..tally }
}

/// Moves the uses of both functions, so that a stale answer is wrong. Returns them by declaring file.
fn rewrite(sandbox: &Sandbox, random: &mut Random, round: usize) -> BTreeMap<&'static str, Vec<String>> {
    let mut write = |file: &str, head: &str, mut uses: Vec<String>| {
        let mut text = format!("{head}\n# round {round}\n");
        for _ in 0..=random.below(3) {
            text += &"\n".repeat(random.below(3));
            text += "find()\n";
            uses.push(format!("{file}:{}", text.lines().count()));
        }
        sandbox.write(file, text);
        uses
    };
    let imported = write("app.py", "from orders import find", vec!["app.py:1".into()]);
    [("orders.py", imported), ("other.py", write("other.py", "def find(): pass", Vec::new()))].into()
}

/// Asks about both functions at once. Returns whether both answers were complete.
fn ask_all(mcp: &mut Mcp, truths: &BTreeMap<&str, Vec<String>>, tally: &mut Tally) -> bool {
    let (started, complete_before) = (Instant::now(), tally.complete);
    let start = |file| mcp.start_call(FIND_REFERENCES, json!({ "name_path": "find", "relative_path": file }));
    for (call, truth) in truths.keys().map(start).collect::<Vec<_>>().into_iter().zip(truths.values()) {
        let answer = mcp.answer(call);
        tally.slowest = tally.slowest.max(started.elapsed());
        let (confirmed, unverified) = places(&answer.text);
        if answer.is_error {
            assert!(answer.text.starts_with("timeout:"), "{}", answer.text);
            tally.errors += 1;
        } else if answer.text.contains("(complete)") {
            assert_eq!((&confirmed, unverified.len()), (truth, 0), "{}", answer.text);
            tally.complete += 1;
        } else {
            let is_honest = confirmed.iter().all(|it| truth.contains(it))
                && truth.iter().all(|it| confirmed.contains(it) || unverified.contains(it));
            assert!(is_honest, "the uses are {truth:?}, unlike:\n{}", answer.text);
            tally.partial += 1;
        }
    }
    tally.complete - complete_before == truths.len()
}

fn quarterly_medians(samples: &[u64]) -> [u64; 4] {
    std::array::from_fn(|quarter| {
        let mut part = samples[samples.len() * quarter / 4..samples.len() * (quarter + 1) / 4].to_vec();
        part.sort_unstable();
        part.get(part.len() / 2).copied().unwrap_or_default()
    })
}
