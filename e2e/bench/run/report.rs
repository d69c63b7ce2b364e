//! The Markdown table of results.

use std::fmt;

#[derive(Clone, Copy)]
pub(super) enum Target {
    /// The baseline must be at least this many times our figure.
    TimesBetter(f64),
    /// Our figure may be at most this many times the baseline.
    AtMostTimes(f64),
    /// Shown for comparison only.
    None,
}

#[derive(Clone, Copy)]
pub(super) enum Figure {
    Seconds(f64),
    SecondsPerMegabyte(f64),
    Megabytes(f64),
}

#[derive(Default)]
pub(super) struct Report {
    rows: Vec<[String; 6]>,
    sections: Vec<String>,
    pub(super) failures: usize,
}

impl Report {
    pub(super) fn compare(&mut self, measure: &str, ours: Figure, (peer, theirs): (&str, Figure), target: Target) {
        let ratio = ours.value() / theirs.value();
        let (ratio, target, is_met) = match target {
            Target::TimesBetter(times) => {
                (format!("1/{}", rounded(1.0 / ratio)), format!("at most 1/{times}"), Some(ratio * times <= 1.0))
            }
            Target::AtMostTimes(times) => (format!("{ratio:.2}×"), format!("at most {times}×"), Some(ratio <= times)),
            Target::None => (format!("{}×", rounded(ratio)), String::new(), None),
        };
        self.row([measure.into(), ours.to_string(), format!("{peer}: {theirs}"), ratio, target], is_met);
    }

    pub(super) fn row(&mut self, [measure, ours, peer, ratio, target]: [String; 5], is_met: Option<bool>) {
        let verdict = is_met.map_or("", |is_met| if is_met { "met" } else { "**missed**" });
        eprintln!("{measure}: {ours} ({peer}) {verdict}");
        self.rows.push([measure, ours, peer, ratio, target, verdict.into()]);
    }

    /// A measure that could not be taken, or whose answers were wrong.
    pub(super) fn failure(&mut self, measure: &str, error: &anyhow::Error) {
        self.failures += 1;
        self.row([measure.into(), "failed".into(), String::new(), String::new(), String::new()], Some(false));
        self.note(format!("{measure} failed:\n\n```\n{error:#}\n```"));
    }

    pub(super) fn note(&mut self, text: impl Into<String>) {
        self.sections.push(text.into());
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "| Measure | symbridge | Against | Ratio | Target | Result |\n|---|---|---|---|---|---|")?;
        self.rows.iter().try_for_each(|row| writeln!(out, "| {} |", row.join(" | ")))?;
        self.sections.iter().try_for_each(|section| writeln!(out, "\n{section}"))
    }
}

impl Figure {
    fn value(self) -> f64 {
        let (Self::Seconds(value) | Self::SecondsPerMegabyte(value) | Self::Megabytes(value)) = self;
        value
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Seconds(seconds) if seconds < 1.0 => write!(out, "{} ms", rounded(seconds * 1e3)),
            Self::Seconds(seconds) => write!(out, "{} s", rounded(seconds)),
            Self::SecondsPerMegabyte(seconds) => write!(out, "{} s/MB", rounded(seconds)),
            Self::Megabytes(megabytes) => write!(out, "{} MB", rounded(megabytes)),
        }
    }
}

/// To three significant digits, or to the unit if there are more before the point.
fn rounded(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{value:.decimals$}")
}

pub(crate) fn median(values: &[f64]) -> f64 {
    quantile(values, 0.5)
}

/// Interpolates between neighbours; not a number if there are no values.
pub(crate) fn quantile(values: &[f64], share: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let Some(last) = sorted.len().checked_sub(1) else { return f64::NAN };
    let place = last as f64 * share;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    below + (above - below) * place.fract()
}
