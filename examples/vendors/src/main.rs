//! Sums the rows of a matrix on a GPU of either vendor. Nothing in this file knows which.
//!
//! `cargo hip-build bindings --output src/bindings.rs` writes the declarations that it uses.

mod bindings;

use bindings::rows::{MAX_COLUMNS, Matrix, sum_rows};

const ROWS: u16 = 3;
const COLUMNS: u16 = 100;
const _: () = assert!(COLUMNS as u32 <= MAX_COLUMNS);

fn main() {
    let values: Vec<_> = (0..ROWS * COLUMNS).map(f32::from).collect();
    let matrix = Matrix {
        values: values.as_ptr(),
        rows: ROWS.into(),
        columns: COLUMNS.into(),
    };
    let mut sums = [0.0; ROWS as usize];
    // SAFETY: `values` has all rows and columns, `sums` has all rows, and null is the default stream.
    let status = unsafe { sum_rows(matrix, sums.as_mut_ptr(), std::ptr::null_mut()) };
    if status == 0 {
        println!("{sums:?}");
    } else {
        println!("Nothing was summed: the GPU's runtime gives the status {status}");
    }
}
