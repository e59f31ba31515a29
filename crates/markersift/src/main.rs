//! The `markersift` command.

fn main() -> std::process::ExitCode {
    markersift::cli::run(std::env::args_os()).into()
}
