//! Measures symbridge against its peers, its C# outline against Roslyn, and its verdicts against compilers.

#![allow(clippy::print_stdout)]

mod corpus;
mod mcp;
mod mutations;
mod oracle;
mod outline_cost;
mod process;
mod rewrites;
mod run;

use clap::Parser;

#[derive(Parser)]
#[command(name = "symbridge-bench", about = "Measures symbridge and prints Markdown tables")]
enum Command {
    /// Time symbridge, Serena, ripgrep and ctags, and count memory and tokens; needs Linux
    Run(run::Arguments),
    /// Compare C# outlines with the declarations that Roslyn finds; needs the .NET 10 SDK
    Oracle(oracle::Arguments),
    /// Hold the verdicts on seeded mutations against `dotnet build`, `tsc` or `pyright`, and time both
    Mutations(mutations::Arguments),
    /// Replace declarations with their own printed source, which must change nothing
    Rewrites(rewrites::Arguments),
    /// Time outlining against parsing alone
    OutlineCost(outline_cost::Arguments),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Run(arguments) => run::run(&arguments),
        Command::Oracle(arguments) => oracle::run(&arguments),
        Command::Mutations(arguments) => mutations::run(&arguments),
        Command::Rewrites(arguments) => rewrites::run(&arguments),
        Command::OutlineCost(arguments) => outline_cost::run(&arguments),
    }
}
