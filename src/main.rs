/// A short run spends much of its time on page faults, which this allocator's huge pages avoid.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    mcplumb::run(std::env::args_os().skip(1)).into()
}
