//! The `floptle` command.

fn main() -> std::process::ExitCode {
    floptle_cli::command::main()
}
