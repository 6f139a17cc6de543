//! From planned images to the device code of each source.

mod audit;
mod budget;
mod rounds;
mod image_state;
mod unit;

pub(crate) use audit::audit_collapse;
pub(crate) use budget::over_budget;
pub(crate) use rounds::build_device_code;
pub(crate) use unit::{DeviceCode, Goal, TranslationUnit};
