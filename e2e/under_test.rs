fn main() -> std::process::ExitCode {
    symbridge::cli::main()
}
