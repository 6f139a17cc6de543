//! What the compiler and the linker say reaches the user whole, and what we add to it is to the
//! point.

mod advice;
mod narrowing;
mod porting;
mod remarks;
mod warnings;
