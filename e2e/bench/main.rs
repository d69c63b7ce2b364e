//! Measures symbridge against its peers, and its C# outline against Roslyn.

#![allow(clippy::print_stdout)]

mod corpus;
mod oracle;
mod outline_cost;
mod run;

use clap::Parser;

#[derive(Parser)]
#[command(name = "symbridge-bench", about = "Measures symbridge and prints Markdown tables")]
enum Command {
    /// Time symbridge, Serena, ripgrep and ctags, and count memory and tokens; needs Linux
    Run(run::Arguments),
    /// Compare C# outlines with the declarations that Roslyn finds; needs the .NET 10 SDK
    Oracle(oracle::Arguments),
    /// Time outlining against parsing alone
    OutlineCost(outline_cost::Arguments),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Run(arguments) => run::run(&arguments),
        Command::Oracle(arguments) => oracle::run(&arguments),
        Command::OutlineCost(arguments) => outline_cost::run(&arguments),
    }
}
