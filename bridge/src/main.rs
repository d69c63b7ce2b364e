//! The executable's entry point. The program itself is this package's library.

fn main() -> std::process::ExitCode {
    symbridge::cli::main()
}
