//! The `axref` command.

fn main() -> std::process::ExitCode {
    axref::run_command_line()
}
