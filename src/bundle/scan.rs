//! Finding every bundle in a file, one at a time.

use std::fmt;
use std::io::BufRead;

use super::container::Place;
use super::regions::{self, Layout, Region};
use super::{Bundle, BundleError, Format, compressed, plain, unlinked};

/// Every bundle in a file, in file order.
///
/// The file may be a code object, a bundle, or an ELF or PE/COFF object, archive, shared library or
/// executable. Bundles that a program embeds as plain data are found too, as are those in a file of
/// any other format.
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
    /// What follows the last bundle in its region.
    rest: Option<Region<'a>>,
}

impl<'a> Iterator for Scan<'a> {
    type Item = Result<Bundle<'a>, BundleError>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let region = match self.rest.take().map(Ok).or_else(|| self.regions.next())? {
                Ok(region) => region,
                Err(error) => return Some(Err(error)),
            };
            if let Some(found) = self.first_in(region) {
                return Some(found);
            }
        }
    }
}

impl<'a> Scan<'a> {
    fn first_in(
        &mut self,
        Region {
            bytes,
            mut place,
            layout,
        }: Region<'a>,
    ) -> Option<Result<Bundle<'a>, BundleError>> {
        let start = match layout {
            Layout::Bundles => bytes.iter().position(|&byte| byte != 0)?,
            Layout::Data => find_header(bytes)?,
            Layout::Containers | Layout::Sections(_) => 0,
        };
        let bytes = &bytes[start..];
        place.offset += start;
        let read = match layout {
            Layout::Sections(records) => {
                let size = records.iter().map(|record| record.range().len()).sum();
                Ok(Bundle::new(Format::Unlinked, bytes.into(), records, size))
            }
            Layout::Containers => unlinked::read(bytes),
            Layout::Bundles | Layout::Data => Bundle::parse(bytes).inspect(|bundle| {
                let size = bundle.stored_size();
                let place = Place {
                    offset: place.offset + size,
                    ..place.clone()
                };
                self.rest = Some(Region {
                    bytes: &bytes[size..],
                    place,
                    layout,
                });
            }),
        };
        Some(match read {
            Ok(mut bundle) => {
                bundle.place = place;
                Ok(bundle)
            }
            Err(error) => Err(place.locate(error)),
        })
    }
}

impl fmt::Debug for Scan<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scan").finish_non_exhaustive()
    }
}

/// Where the first believable bundle header in arbitrary data is.
fn find_header(bytes: &[u8]) -> Option<usize> {
    // Both magics have a `C`, first in one and third in the other, and `skip_until` is std's fast
    // byte search.
    let mut rest = bytes;
    while rest.skip_until(b'C').ok()? > 0 {
        let letter = bytes.len() - rest.len() - 1;
        match rest.first()? {
            b'C' if compressed::is_plausible(&bytes[letter..]) => return Some(letter),
            b'L' if letter >= 2 && plain::is_plausible(&bytes[letter - 2..]) => {
                return Some(letter - 2);
            }
            _ => {}
        }
    }
    None
}
