//! Measures symbridge against its peers, its C# outline against Roslyn, and its verdicts against compilers.

#![allow(clippy::print_stdout)]

mod chart;
mod corpus;
mod csharp_servers;
mod insight;
mod mcp;
mod mutations;
mod oracle;
mod outline_cost;
mod process;
mod refactorings;
mod rewrites;
mod run;
mod selection;

use clap::Parser;

#[derive(Parser)]
#[command(name = "symbridge-bench", about = "Measures symbridge and prints Markdown tables")]
enum Command {
    /// Time symbridge, Serena, ripgrep and ctags, and count memory and tokens; needs Linux
    Run(run::Arguments),
    /// Time one build of symbridge against another; needs Linux
    Builds(run::builds::Arguments),
    /// Compare C# outlines with the declarations that Roslyn finds; needs the .NET 10 SDK
    Oracle(oracle::Arguments),
    /// Hold the verdicts on seeded mutations against `dotnet build`, `tsc` or `pyright`, and time both
    Mutations(mutations::Arguments),
    /// Hold the verdicts on seeded edits to a real repository, with default settings, against its own check
    RealVerdicts(mutations::real::Arguments),
    /// Rename seeded symbols of a real repository, to test the references that are called complete
    RealReferences(mutations::real::Arguments),
    /// Make seeded refactorings in a real repository, each of which must build or be declined, and undo them
    RealRefactorings(mutations::real::Arguments),
    /// Hold the answers from stored C# bindings against a server's, and time filling and reading the store
    Bindings(mutations::bindings::Arguments),
    /// Time two C# servers to their first complete references, and weigh them; needs Linux
    CsharpServers(csharp_servers::Arguments),
    /// Replace declarations with their own printed source, which must change nothing
    Rewrites(rewrites::Arguments),
    /// Hold the tests chosen for seeded faults against those that a full run shows failing
    Selection(selection::Arguments),
    /// Time the choice of tests for each of a repository's last commits
    SelectionHistory(selection::history::Arguments),
    /// Hold the files that get_context finds for commits' subjects against those that they changed
    Ranking(insight::ranking::Arguments),
    /// Delete all that find_dead_code calls dead, and build
    DeadCode(insight::dead::Arguments),
    /// Time the tools that answer from the relation graph against ripgrep
    InsightSpeed(insight::speed::Arguments),
    /// Measure how those tools' processor time and memory grow with generated projects; needs Linux
    Scaling(insight::scaling::Arguments),
    /// Make seeded refactorings in a C# library, each of which must build or be declined
    Refactorings(refactorings::Arguments),
    /// Time outlining against parsing alone
    OutlineCost(outline_cost::Arguments),
    /// Print the README's figures as an SVG chart
    Chart(chart::Arguments),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Run(arguments) => run::run(&arguments),
        Command::Builds(arguments) => run::builds::run(&arguments),
        Command::Oracle(arguments) => oracle::run(&arguments),
        Command::Mutations(arguments) => mutations::run(&arguments),
        Command::RealVerdicts(arguments) => mutations::real::run(&arguments),
        Command::RealReferences(arguments) => mutations::renames::run(&arguments),
        Command::RealRefactorings(arguments) => mutations::refactorings::run(&arguments),
        Command::Bindings(arguments) => mutations::bindings::run(&arguments),
        Command::CsharpServers(arguments) => csharp_servers::run(&arguments),
        Command::Rewrites(arguments) => rewrites::run(&arguments),
        Command::Selection(arguments) => selection::run(&arguments),
        Command::SelectionHistory(arguments) => selection::history::run(&arguments),
        Command::Ranking(arguments) => insight::ranking::run(&arguments),
        Command::DeadCode(arguments) => insight::dead::run(&arguments),
        Command::InsightSpeed(arguments) => insight::speed::run(&arguments),
        Command::Scaling(arguments) => insight::scaling::run(&arguments),
        Command::Refactorings(arguments) => refactorings::run(&arguments),
        Command::OutlineCost(arguments) => outline_cost::run(&arguments),
        Command::Chart(arguments) => chart::run(&arguments),
    }
}
