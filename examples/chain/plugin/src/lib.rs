//! The model behind a C interface. Its kernels are registered when the shared library is loaded.

/// Prints the model's report.
#[unsafe(no_mangle)]
pub extern "C" fn plugin_report() {
    println!("{}", model::report());
}
