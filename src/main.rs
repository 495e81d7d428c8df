fn main() -> std::process::ExitCode {
    ctfscore::cli::main()
}
