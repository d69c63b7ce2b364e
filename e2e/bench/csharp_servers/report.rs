//! The table of both servers' figures.

use std::ops::Range;

use super::Side;
use super::start::{Reply, Start};
use crate::run::report::median;

pub(super) fn print(sides: &[Side<'_>; 2], name_paths: &[String]) {
    let [ours, theirs] = sides;
    println!("| Start | Measure | {} | {} | Ratio |\n|---|---|---|---|---|", ours.server, theirs.server);
    Rows { sides, title: "First".into(), starts: 0..1 }.print(name_paths);
    let count = ours.starts.len();
    if count > 1 {
        Rows { sides, title: format!("Later, median of {}", count - 1), starts: 1..count }.print(name_paths);
    }
    println!(
        "\nThe first name is timed from spawning `serve`, and each other from the answer before it. Memory is the \
         resident size of all that symbridge has started. Its peak is sampled, and includes restores and builds.\n"
    );
    for side in sides {
        // A server that failed once and was stood in for shows as a second line.
        let mut statuses: Vec<&str> = side.starts.iter().map(|start| start.status.as_str()).collect();
        statuses.dedup_by_key(|status| status.split(", pid").next());
        for status in statuses {
            println!("- With `server: {}`: {status}", side.server);
        }
    }
}

/// The rows for some of the starts.
struct Rows<'a> {
    sides: &'a [Side<'a>; 2],
    title: String,
    starts: Range<usize>,
}

impl Rows<'_> {
    fn print(&self, name_paths: &[String]) {
        for (question, name_path) in name_paths.iter().enumerate() {
            let row = |measure: &str, decimals: usize, figure: fn(&Reply) -> Option<f64>| {
                self.row(&format!("`{name_path}`: {measure}"), decimals, |start| figure(&start.replies[question]));
            };
            row("seconds to a complete answer", 2, |reply| reply.references.is_some().then_some(reply.seconds));
            row("calls", 0, |reply| Some(reply.calls as f64));
            row("references", 0, |reply| reply.references.map(|count| count as f64));
            row("MB after the answer", 0, |reply| Some(reply.megabytes));
        }
        self.row("MB at the peak", 0, |start| Some(start.peak_megabytes));
    }

    /// A side has no median unless all of its starts have the figure.
    fn row(&self, measure: &str, decimals: usize, figure: impl Fn(&Start) -> Option<f64>) {
        let [ours, theirs] = self.sides.each_ref().map(|side| {
            let figures: Option<Vec<f64>> = side.starts[self.starts.clone()].iter().map(&figure).collect();
            figures.map(|figures| median(&figures))
        });
        let cell = |value: Option<f64>| value.map_or("never complete".into(), |it| format!("{it:.decimals$}"));
        let ratio = match (ours, theirs) {
            (Some(ours), Some(theirs)) if theirs > 0.0 => format!("{:.2}×", ours / theirs),
            _ => String::new(),
        };
        println!("| {} | {measure} | {} | {} | {ratio} |", self.title, cell(ours), cell(theirs));
    }
}
