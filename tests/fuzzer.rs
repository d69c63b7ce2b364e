//! A mutation fuzzer for the unit tests of parsers. It is seeded and brief, unless `FUZZ_SECONDS` is set.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

const BRIEF_ROUNDS: u64 = 1000;
const MAX_BYTES: usize = 64 << 10;
/// Only a long run looks at the clock.
const SLOW: Duration = Duration::from_secs(5);
const SPLINTERS: [&str; 24] = [
    "é",
    "😀",
    "İ",
    "\0",
    "\r",
    "\n",
    "\t",
    "\u{a0}",
    "\u{feff}",
    "\\",
    "\"",
    "'",
    "`",
    "(",
    ")",
    "[",
    "<",
    ">",
    "&#x0;",
    "$(",
    "../",
    "-1",
    "99999999999999999999",
    ": ",
];

/// `read` must not panic, whatever becomes of `seeds`.
pub(crate) fn fuzz(seeds: &[&str], read: impl Fn(&str)) {
    let limit = std::env::var("FUZZ_SECONDS").ok().map(|it| Duration::from_secs(it.parse().unwrap()));
    let (mut random, started) = (fastrand::Rng::with_seed(limit.map_or(1, |_| fastrand::u64(..))), Instant::now());
    let mut rounds = 0;
    while limit.map_or(rounds < BRIEF_ROUNDS, |limit| started.elapsed() < limit) {
        let mut bytes = random.choice(seeds).unwrap().as_bytes().to_vec();
        (0..random.usize(1..6)).for_each(|_| mutate(&mut random, &mut bytes, seeds));
        let (text, begun) = (String::from_utf8_lossy(&bytes), Instant::now());
        assert!(catch_unwind(AssertUnwindSafe(|| read(&text))).is_ok(), "it panics on {text:?}");
        assert!(limit.is_none() || begun.elapsed() < SLOW, "it is slow on {text:?}");
        rounds += 1;
    }
    eprintln!("{rounds} inputs");
}

fn mutate(random: &mut fastrand::Rng, bytes: &mut Vec<u8>, seeds: &[&str]) {
    let start = random.usize(..=bytes.len());
    let end = bytes.len().min(start + random.usize(..24));
    let (replaced, new) = match random.u8(..20) {
        ..6 => (start..start, random.choice(SPLINTERS).unwrap().as_bytes().to_vec()),
        6..9 => (start..end, Vec::new()),
        9..12 => (start..end.min(start + 1), vec![random.u8(..128)]),
        12..17 => {
            let other = random.choice(seeds).unwrap().as_bytes();
            (start..start, other.iter().skip(random.usize(..other.len())).take(random.usize(..40)).copied().collect())
        }
        17 => (start..bytes.len(), Vec::new()),
        18 => (start..start, bytes[start..end].repeat(2)),
        _ => (start..start, bytes[start..end].repeat(1 << random.u8(..12))),
    };
    bytes.splice(replaced, new);
    bytes.truncate(MAX_BYTES);
}
