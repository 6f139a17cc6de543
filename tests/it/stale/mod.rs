//! Changes after which a cached result would be wrong.

mod configuration_files;
mod default_folders;
mod device_link;
mod hidden_inputs;
mod old_cache;
mod other_checkout;
