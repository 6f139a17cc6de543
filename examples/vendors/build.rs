//! Compiles `gpu` with hip-build or with nvcc. If both features are on, HIP is built.

fn main() {
    #[cfg(feature = "hip")]
    hip_build::build();

    #[cfg(feature = "cuda")]
    if !cfg!(feature = "hip") {
        cc::Build::new()
            .cuda(true)
            .file("gpu/rows.cu")
            .compile("rows");
        println!("cargo::rerun-if-changed=gpu");
    }
}
