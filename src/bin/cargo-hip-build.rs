//! The `cargo hip-build` command.

fn main() {
    hip_build::cli::main()
}
