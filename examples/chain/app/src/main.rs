//! Prints the model's report.

fn main() {
    println!("{}", model::report());
}
