//! Finds every bundle in a file, one at a time.

use std::fmt;
use std::io::BufRead;

use super::container::{Bundle, Format};
use super::error::BundleError;
use super::regions::{self, Region, RegionKind};
use super::{compressed, plain, unlinked};

/// Every bundle in a file, in file order.
///
/// The file may be a code object, a bundle, or an ELF or PE/COFF object, archive, shared library or
/// executable. Bundles that a program embeds as plain data are found too, as are those in a file of
/// any other format. Code that has been moved into kpack archives is not.
///
/// A compressed bundle is unpacked when the iterator reaches it, so drop each bundle to hold one at
/// a time. Damage gives one error, and the search goes on with the next section or archive member.
pub fn scan(file: &[u8]) -> Scan<'_> {
    Scan {
        regions: regions::divide(file).into_iter(),
        rest: None,
    }
}

/// The iterator that [`scan`] returns.
#[must_use = "nothing is read until this is iterated"]
pub struct Scan<'a> {
    regions: std::vec::IntoIter<Result<Region<'a>, BundleError>>,
    /// The rest of the current region, after the bundle that was returned last.
    rest: Option<Region<'a>>,
}

impl<'a> Iterator for Scan<'a> {
    type Item = Result<Bundle<'a>, BundleError>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let mut region = match self.next_region()? {
                Ok(region) => region,
                Err(error) => return Some(Err(error)),
            };
            if let Some(start) = first_bundle_offset(&region) {
                region.skip(start);
                return Some(self.read_bundle(region));
            }
        }
    }
}

impl<'a> Scan<'a> {
    fn next_region(&mut self) -> Option<Result<Region<'a>, BundleError>> {
        match self.rest.take() {
            Some(rest) => Some(Ok(rest)),
            None => self.regions.next(),
        }
    }

    /// Reads the bundle at the start of `region`. If more bundles may follow it, the rest of the
    /// region is kept for the next call.
    fn read_bundle(&mut self, mut region: Region<'a>) -> Result<Bundle<'a>, BundleError> {
        let location = region.location.clone();
        let mut bundle = match region.kind {
            RegionKind::Sections(records) => {
                let size = records.iter().map(|record| record.range().len()).sum();
                Bundle::new(Format::Unlinked, region.bytes.into(), records, size)
            }
            RegionKind::Containers => {
                unlinked::read(region.bytes).map_err(|error| location.locate(error))?
            }
            RegionKind::Bundles | RegionKind::Data => {
                let bundle = Bundle::parse(region.bytes).map_err(|error| location.locate(error))?;
                region.skip(bundle.stored_size());
                self.rest = Some(region);
                bundle
            }
        };
        bundle.location = location;
        Ok(bundle)
    }
}

impl fmt::Debug for Scan<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scan").finish_non_exhaustive()
    }
}

/// Where in a region its first bundle starts, if it has one.
fn first_bundle_offset(region: &Region<'_>) -> Option<usize> {
    match region.kind {
        RegionKind::Bundles => region.bytes.iter().position(|&byte| byte != 0),
        RegionKind::Data => find_header(region.bytes),
        RegionKind::Containers | RegionKind::Sections(_) => Some(0),
    }
}

/// The offset of the first plausible bundle header in arbitrary data.
fn find_header(bytes: &[u8]) -> Option<usize> {
    // Both `CCOB` and `__CLANG_OFFLOAD_BUNDLE__` have a `C`, so one search finds both. `skip_until`
    // is the standard library's fast search for a byte.
    let mut rest = bytes;
    while rest.skip_until(b'C').ok()? > 0 {
        let c_offset = bytes.len() - rest.len() - 1;
        let next_letter = rest.first()?;
        match next_letter {
            b'C' if compressed::is_plausible(&bytes[c_offset..]) => return Some(c_offset),
            b'L' if c_offset >= 2 && plain::is_plausible(&bytes[c_offset - 2..]) => {
                return Some(c_offset - 2);
            }
            _ => {}
        }
    }
    None
}
