//! What becomes of the flags that users give: in settings, in response files and in `CXXFLAGS`.

mod compiler_files;
mod cxxflags;
mod host_macros;
mod refused;
mod relocatable;
mod response_files;
mod shortcuts;
mod unused;
