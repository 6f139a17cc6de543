//! Images, and the choice of one for a device.

use ::core::ffi::CStr;
use ::core::fmt;

/// The code for one chip, or for the family of a generic target.
pub struct Image {
    #[doc(hidden)]
    pub target: &'static str,
    #[doc(hidden)]
    pub wave_size: u32,
    #[doc(hidden)]
    pub chips: &'static [&'static str],
    #[doc(hidden)]
    pub kernels: &'static [&'static str],
    #[doc(hidden)]
    pub bundle: &'static [u8],
    #[doc(hidden)]
    pub range: ::core::ops::Range<usize>,
}

impl Image {
    /// What it was compiled for, such as `gfx90a:xnack-` or `gfx12-generic`.
    #[must_use]
    pub const fn target(&self) -> &'static str {
        self.target
    }

    /// Its `HIPBUILD_WAVE_SIZE`: 32 or 64.
    #[must_use]
    pub const fn wave_size(&self) -> u32 {
        self.wave_size
    }

    /// Its code object, which `hipModuleLoadData` takes too. With `compress`, this is the whole fat
    /// binary.
    #[must_use]
    pub fn bytes(&self) -> &'static [u8] {
        &self.bundle[self.range.clone()]
    }

    /// The names of its kernels, sorted. Under an `#if`, they can be fewer than its module's.
    #[must_use]
    pub const fn kernels(&self) -> &'static [&'static str] {
        self.kernels
    }

    /// A setting that the image states must be stated by the device too.
    fn serves(&self, id: &str) -> bool {
        let chip = id.split(':').next().unwrap_or(id);
        let has = |setting: &str| {
            let mut stated = id.split(':').skip(1);
            stated.any(|part| part.eq_ignore_ascii_case(setting))
        };
        let mut chips = self.chips.iter();
        chips.any(|name| name.eq_ignore_ascii_case(chip)) && self.target.split(':').skip(1).all(has)
    }

    fn has_kernel(&self, name: &CStr) -> bool {
        let search = |kernel: &&str| kernel.as_bytes().cmp(name.to_bytes());
        self.kernels.binary_search_by(search).is_ok()
    }
}

/// Gives [`Image::bytes`].
impl AsRef<[u8]> for Image {
    fn as_ref(&self) -> &[u8] {
        self.bytes()
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Image")
            .field("target", &self.target)
            .field("wave_size", &self.wave_size)
            .finish_non_exhaustive()
    }
}

/// The GPUs that a module or a library was built for.
#[doc(hidden)]
pub struct Coverage {
    pub images: &'static [Image],
    pub advice: &'static str,
    pub is_for_docs: bool,
}

#[doc(hidden)]
impl Coverage {
    pub(super) const fn without_any_code(&self) -> SelectError {
        SelectError {
            device: None,
            cause: Cause::NoImage(self.advice),
            later_device: None,
        }
    }

    /// The bytes, unless they hold no image. For documentation a `const` must compile all the same,
    /// and gets a text that no loader takes.
    #[must_use]
    #[track_caller]
    pub const fn real(&self, bytes: &'static [u8]) -> &'static [u8] {
        if self.images.is_empty() && self.is_for_docs {
            return self.advice.as_bytes();
        }
        assert!(!self.images.is_empty(), "{}", self.advice);
        bytes
    }

    pub fn select(&self, device: &str) -> Result<&'static Image, SelectError> {
        let id = target_id_in(device);
        let found = self.images.iter().find(|image| image.serves(id));
        found.ok_or_else(|| SelectError::new(id, Cause::NoImage(self.advice)))
    }

    /// The image for a device, which must have a kernel. `defined_for` is a GPU for which the source
    /// defines that kernel, in case no image has it.
    pub fn select_with_kernel(
        &self,
        device: &str,
        name: &'static CStr,
        defined_for: &'static str,
    ) -> Result<&'static Image, SelectError> {
        let image = self.select(device)?;
        if image.has_kernel(name) {
            return Ok(image);
        }
        let other = self.images.iter().find(|other| other.has_kernel(name));
        let defined_for = other.map_or(defined_for, Image::target);
        let cause = Cause::NoKernel { name, defined_for };
        Err(SelectError::new(target_id_in(device), cause))
    }

    pub fn check_devices(
        &self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<usize, SelectError> {
        let mut results = names.into_iter().map(|name| self.select(name.as_ref()));
        match results.next() {
            None if self.images.is_empty() => Err(self.without_any_code()),
            None => Ok(0),
            Some(Ok(_)) => Ok(1 + results.take_while(Result::is_ok).count()),
            Some(Err(mut error)) => {
                let position = results.position(|result| result.is_ok());
                error.later_device = position.map(|index| index + 1);
                Err(error)
            }
        }
    }
}

/// A device's name may come from a C buffer, and with a triple before it.
fn target_id_in(device: &str) -> &str {
    let device = device.split('\0').next().unwrap_or(device).trim();
    let id = device.rsplit("--").next().unwrap_or(device);
    id.rsplit("-unknown-").next().unwrap_or(id)
}

/// There is no code for a device, or none at all. The message says why, and how to get it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SelectError {
    device: Option<[u8; 48]>,
    cause: Cause,
    later_device: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    /// The text says what was built, and what to change.
    NoImage(&'static str),
    NoKernel {
        name: &'static CStr,
        defined_for: &'static str,
    },
}

impl SelectError {
    fn new(id: &str, cause: Cause) -> Self {
        let mut name = [0; 48];
        for (slot, byte) in name.iter_mut().zip(id.bytes().filter(u8::is_ascii)) {
            *slot = byte;
        }
        Self {
            device: Some(name),
            cause,
            later_device: None,
        }
    }
}

impl fmt::Display for SelectError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("no GPU code")?;
        if let Some(name) = &self.device {
            let device = ::core::str::from_utf8(name).unwrap_or_default();
            ::core::write!(f, " for `{}`", device.trim_end_matches('\0'))?;
        }
        match self.cause {
            Cause::NoImage(advice) => ::core::write!(f, ": {advice}")?,
            Cause::NoKernel { name, defined_for } => ::core::write!(
                f,
                ": its image lacks the kernel `{}`, which the source defines only for other GPUs, \
                 such as {defined_for}; use another kernel on this one",
                name.to_bytes().escape_ascii()
            )?,
        }
        if let Some(number) = self.later_device {
            ::core::write!(
                f,
                "; or set HIP_VISIBLE_DEVICES={number}, since that device has code but comes later \
                 (if that variable is set already, keep its entry of that number, counted from 0)"
            )?;
        }
        Ok(())
    }
}

impl fmt::Debug for SelectError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl ::core::error::Error for SelectError {}
