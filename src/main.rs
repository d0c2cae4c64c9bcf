fn main() -> std::process::ExitCode {
    mcplumb::run(std::env::args_os().skip(1)).into()
}
