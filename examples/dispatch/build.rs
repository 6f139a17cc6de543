//! Compiles the kernels that `Cargo.toml` lists.

fn main() {
    hip_build::build();
}
