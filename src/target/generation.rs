//! The architecture that a chip belongs to.

use std::fmt;

/// A GPU architecture, for describing a chip. It has no order: ask
/// [`Processor::has`](super::Processor::has) what a chip can do. Displays as `CDNA 3`, `RDNA 3.5`
/// or, where the table records no product name, `GFX12.5`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Generation {
    /// gfx60x.
    Gcn1,
    /// gfx70x.
    Gcn2,
    /// gfx8xx, Polaris included.
    Gcn3,
    /// Vega: gfx900 to gfx906, gfx909 and gfx90c.
    Gcn5,
    /// gfx908.
    Cdna1,
    /// gfx90a.
    Cdna2,
    /// gfx94x.
    Cdna3,
    /// gfx950.
    Cdna4,
    /// gfx101x.
    Rdna1,
    /// gfx103x.
    Rdna2,
    /// gfx110x.
    Rdna3,
    /// gfx115x.
    Rdna3_5,
    /// gfx120x.
    Rdna4,
    /// gfx117x, which has the matrix and FP8 instructions of RDNA 4.
    Gfx11_7,
    /// gfx125x, which is not RDNA.
    Gfx12_5,
    /// gfx13xx.
    Gfx13,
}

impl fmt::Display for Generation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Gcn1 => "GCN 1",
            Self::Gcn2 => "GCN 2",
            Self::Gcn3 => "GCN 3",
            Self::Gcn5 => "GCN 5",
            Self::Cdna1 => "CDNA 1",
            Self::Cdna2 => "CDNA 2",
            Self::Cdna3 => "CDNA 3",
            Self::Cdna4 => "CDNA 4",
            Self::Rdna1 => "RDNA 1",
            Self::Rdna2 => "RDNA 2",
            Self::Rdna3 => "RDNA 3",
            Self::Rdna3_5 => "RDNA 3.5",
            Self::Rdna4 => "RDNA 4",
            Self::Gfx11_7 => "GFX11.7",
            Self::Gfx12_5 => "GFX12.5",
            Self::Gfx13 => "GFX13",
        })
    }
}
