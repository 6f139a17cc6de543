//! What a library needs beyond device code: host objects and their checks, and for `rdc` the device
//! link.

mod device_link;
mod embedding;
mod host;
mod host_checks;
mod host_macros;
mod statics;
mod link_step;

pub(crate) use device_link::{LinkedImage, link_images};
pub(crate) use embedding::embed;
pub(crate) use host::{HostUnit, compile_hosts};
