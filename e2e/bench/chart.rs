//! Draws the README's table of figures, so that the chart cannot say anything else.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

const WIDTH: usize = 720;
const MARGIN: usize = 16;
const PAIR_HEIGHT: usize = 68;
/// Leaves room for a label behind it.
const LONGEST_BAR: f64 = 520.0;
/// Each in thousandths of a second, or in megabytes.
const UNITS: [(&str, f64); 3] = [("ms", 1.0), ("s", 1000.0), ("MB", 1.0)];

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Has a section `## Figures` with rows of a measure, our figure and a peer's
    readme: PathBuf,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let readme = std::fs::read_to_string(&arguments.readme)?.replace('`', "");
    let section = readme.lines().skip_while(|line| *line != "## Figures");
    let table = section.skip_while(|line| !line.starts_with('|')).take_while(|line| line.starts_with('|'));
    let pairs = table.skip(2).enumerate().map(|(at, row)| pair(row, at)).collect::<Result<Vec<_>>>()?;
    ensure!(!pairs.is_empty(), "{} has no table of figures", arguments.readme.display());
    let height = 2 * MARGIN + pairs.len() * PAIR_HEIGHT;
    println!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="13" fill="#1f2328">
<rect width="100%" height="100%" fill="#fff"/>
{}<text x="{MARGIN}" y="{}" fill="#59636e">Shorter is better. Each pair has its own linear scale.</text>
</svg>"##,
        pairs.concat(),
        height - MARGIN / 2,
    );
    Ok(())
}

fn pair(row: &str, at: usize) -> Result<String> {
    let cells: Vec<&str> = row.trim_matches('|').split('|').map(str::trim).collect();
    let [measure, ours, theirs] = cells[..].try_into().ok().with_context(|| format!("not three cells: {row}"))?;
    let (top, largest) = (MARGIN + at * PAIR_HEIGHT, value(ours)?.max(value(theirs)?));
    let bar = |label: &str, top: usize, colour: &str| {
        let length = (value(label)? / largest * LONGEST_BAR).max(1.0) as usize;
        let (label_left, baseline, label) = (MARGIN + length + 6, top + 12, escaped(label));
        anyhow::Ok(format!(
            r#"<rect x="{MARGIN}" y="{top}" width="{length}" height="15" fill="{colour}"/><text x="{label_left}" y="{baseline}">{label}</text>"#
        ))
    };
    Ok(format!(
        "<text x=\"{MARGIN}\" y=\"{}\" font-weight=\"bold\">{}</text>\n{}\n{}\n",
        top + 12,
        escaped(measure),
        bar(&format!("symbridge {ours}"), top + 19, "#0969da")?,
        bar(theirs, top + 37, "#afb8c1")?,
    ))
}

/// Of a cell that ends in a number and its unit.
fn value(cell: &str) -> Result<f64> {
    let mut words = cell.rsplit(' ');
    let scale = words.next().and_then(|word| UNITS.iter().find(|(unit, _)| *unit == word));
    let number = words.next().and_then(|word| word.parse::<f64>().ok());
    scale.zip(number).map(|((_, scale), number)| scale * number).with_context(|| format!("no figure ends {cell:?}"))
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}
