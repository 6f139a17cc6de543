//! C++ types, in the terms in which Rust can say them.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::{Error, ErrorKind, Problem, Result};
use crate::lists::comma_separated;

/// A type without parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scalar {
    Bool,
    /// Plain `char`, with the sign that it has on the host.
    Char,
    /// Plain `char` with the other sign, as under `-funsigned-char`.
    OtherChar {
        is_signed: bool,
    },
    /// An integer of this many bytes.
    Signed(u64),
    Unsigned(u64),
    Isize,
    Usize,
    F16,
    Bf16,
    F32,
    F64,
}

impl Scalar {
    /// Its size in bytes, which is also its alignment.
    pub(super) fn size(self) -> u64 {
        match self {
            Self::Bool | Self::Char | Self::OtherChar { .. } => 1,
            Self::F16 | Self::Bf16 => 2,
            Self::F32 => 4,
            Self::F64 | Self::Isize | Self::Usize => 8,
            Self::Signed(size) | Self::Unsigned(size) => size,
        }
    }

    pub(super) fn is_signed_integer(self) -> bool {
        matches!(
            self,
            Self::Signed(_) | Self::Isize | Self::OtherChar { is_signed: true }
        )
    }

    /// The integer of this type whose bits are the low ones of `bits`, in decimal.
    pub(super) fn integer_text(self, bits: u128) -> String {
        let unused_bits = 128 - 8 * self.size();
        let aligned_left = bits << unused_bits;
        if self.is_signed_integer() {
            return (aligned_left.cast_signed() >> unused_bits).to_string();
        }
        (aligned_left >> unused_bits).to_string()
    }
}

/// Its name in messages, which is that of Rust's type where there is one.
impl std::fmt::Display for Scalar {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Char => f.write_str("char"),
            Self::OtherChar { is_signed: true } => f.write_str("i8"),
            Self::OtherChar { is_signed: false } => f.write_str("u8"),
            Self::Signed(size) => write!(f, "i{}", size * 8),
            Self::Unsigned(size) => write!(f, "u{}", size * 8),
            Self::Isize => f.write_str("isize"),
            Self::Usize => f.write_str("usize"),
            Self::F16 => f.write_str("f16"),
            Self::Bf16 => f.write_str("bf16"),
            Self::F32 => f.write_str("f32"),
            Self::F64 => f.write_str("f64"),
        }
    }
}

/// The type of a parameter, a field or a constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Void,
    Scalar(Scalar),
    Pointer {
        to: Box<Type>,
        is_const: bool,
        /// Whether it is a reference in C++, which must not be null.
        is_reference: bool,
    },
    /// A pointer to a function of the host.
    Callback {
        parameters: Vec<Type>,
        result: Box<Type>,
    },
    Array {
        element: Box<Type>,
        length: u64,
    },
    /// The type that has this Rust name among the [`Definitions`].
    Named(String),
}

impl Type {
    /// An array of this many bytes.
    pub(super) fn bytes(length: u64) -> Self {
        Self::Array {
            element: Box::new(Self::Scalar(Scalar::Unsigned(1))),
            length,
        }
    }

    /// A pointer whose target Rust is not told.
    pub(super) fn untyped_pointer(is_const: bool) -> Self {
        Self::Pointer {
            to: Box::new(Self::Void),
            is_const,
            is_reference: false,
        }
    }

    /// The names of the definitions that it is, holds or points to, or that a callback takes.
    pub(super) fn named_parts(&self) -> Vec<&str> {
        match self {
            Self::Void | Self::Scalar(_) => Vec::new(),
            Self::Pointer { to, .. } => to.named_parts(),
            Self::Callback { parameters, result } => {
                let types = parameters.iter().chain([&**result]);
                types.flat_map(Self::named_parts).collect()
            }
            Self::Array { element, .. } => element.named_parts(),
            Self::Named(name) => vec![name],
        }
    }
}

/// The type as messages show it.
impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::Pointer {
                to, is_const: true, ..
            } => write!(f, "*const {to}"),
            Self::Pointer { to, .. } => write!(f, "*mut {to}"),
            Self::Callback { parameters, result } => {
                write!(f, "fn({}) -> {result}", comma_separated(parameters))
            }
            Self::Array { element, length } => write!(f, "[{element}; {length}]"),
            Self::Named(name) => f.write_str(name),
        }
    }
}

/// A size and an alignment, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Layout {
    pub(super) size: u64,
    pub(super) alignment: u64,
}

/// A type that gets a name of its own in Rust.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Definition {
    pub(super) cxx_name: String,
    pub(super) layout: Layout,
    pub(super) shape: Shape,
}

/// What a [`Definition`] consists of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Record(Record),
    /// The value of each enumerator is given as the bits of the underlying type.
    Enum {
        underlying: Scalar,
        enumerators: Vec<(String, u128)>,
    },
    /// Rust cannot express it, so it is bytes.
    Opaque {
        /// Whether any bytes are a value, as they are not for a class with a constructor.
        is_trivial: bool,
    },
    /// The user has a type of their own for it.
    Mapped {
        /// Its key in `rust-types`.
        key: String,
        rust_type: String,
        /// Whether C++ knows its layout. Otherwise there are only pointers to it.
        is_complete: bool,
    },
    /// It is only declared, so there are only pointers to it.
    Incomplete,
}

/// A struct or a union.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Record {
    pub(super) is_union: bool,
    pub(super) representation: Representation,
    pub(super) fields: Vec<Field>,
    /// Whether a call passes it as it would pass a C struct with just these fields.
    pub(super) is_passed_by_fields: bool,
}

/// What Rust needs beside `repr(C)` to give a record its alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Representation {
    Natural,
    Aligned,
    Packed,
}

/// A field of a record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Field {
    /// Its name in Rust.
    pub(super) name: String,
    /// Absent for padding and for a member without a name.
    pub(super) cxx_name: Option<String>,
    pub(super) ty: Type,
    pub(super) offset: u64,
}

impl Definition {
    /// Whether one Rust type can stand for both. The arguments of a template may be spelled in two
    /// ways, as `long` and `long long` are one type in Rust.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        let template = |definition: &Self| definition.cxx_name.split('<').next().map(str::to_owned);
        template(self) == template(other)
            && self.layout == other.layout
            && self.shape == other.shape
    }

    /// Whether C++ has only declared it.
    pub(super) fn is_incomplete(&self) -> bool {
        matches!(
            self.shape,
            Shape::Incomplete
                | Shape::Mapped {
                    is_complete: false,
                    ..
                }
        )
    }

    /// Its fields, if it has any.
    pub(super) fn fields(&self) -> &[Field] {
        match &self.shape {
            Shape::Record(record) => &record.fields,
            _ => &[],
        }
    }
}

/// The named types of one Rust module. It has each type that one of them uses.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Definitions {
    pub(super) by_name: BTreeMap<String, Definition>,
}

impl Definitions {
    /// Adds a definition. It may repeat or complete an earlier one of its name.
    pub(super) fn add(&mut self, name: &str, definition: Definition) -> Result<()> {
        if self.would_gain(name, &definition)? {
            self.by_name.insert(name.to_owned(), definition);
        }
        Ok(())
    }

    /// Adds those of another's definitions that have these names. If one of them contradicts ours,
    /// none is added.
    pub(super) fn add_all(&mut self, other: &Self, names: &BTreeSet<&str>) -> Result<()> {
        let mut gained = Vec::new();
        for &name in names {
            if self.would_gain(name, &other.by_name[name])? {
                gained.push((name.to_owned(), other.by_name[name].clone()));
            }
        }
        self.by_name.extend(gained);
        Ok(())
    }

    /// Whether a definition is new, or completes a declaration. It fails if it contradicts an earlier
    /// one of its name.
    fn would_gain(&self, name: &str, definition: &Definition) -> Result<bool> {
        let Some(earlier) = self.by_name.get(name) else {
            return Ok(true);
        };
        let is_same_name = earlier.cxx_name == definition.cxx_name;
        if (is_same_name && definition.is_incomplete()) || earlier.is_same_as(definition) {
            return Ok(false);
        }
        if !is_same_name {
            let [first, second] =
                [earlier, definition].map(|ty| format!("the type `{}`", ty.cxx_name));
            return Err(Error::new(ErrorKind::Check, clash(name, &first, &second)));
        }
        if !earlier.is_incomplete() {
            let message = format!(
                "the type `{}` has two different definitions, and both would be `{name}` in Rust",
                definition.cxx_name
            );
            let problem = Problem::new(message).with_help("make them the same, or rename one");
            return Err(Error::new(ErrorKind::Check, problem));
        }
        Ok(true)
    }

    /// The C++ name of the first type that `other` has with another layout.
    #[cfg(feature = "cli")]
    pub(super) fn first_other(&self, other: &Self) -> Option<&str> {
        for (name, definition) in &self.by_name {
            let of_other = other.by_name.get(name);
            if of_other.is_some_and(|of_other| !definition.is_same_as(of_other)) {
                return Some(&definition.cxx_name);
            }
        }
        None
    }

    /// The size and the alignment that a type has in Rust.
    pub(super) fn layout_of(&self, ty: &Type) -> Layout {
        let (size, alignment) = match ty {
            Type::Void => (0, 1),
            Type::Scalar(scalar) => (scalar.size(), scalar.size()),
            Type::Pointer { .. } | Type::Callback { .. } => (8, 8),
            Type::Array { element, length } => {
                let element = self.layout_of(element);
                (element.size.saturating_mul(*length), element.alignment)
            }
            Type::Named(name) => return self.by_name[name].layout,
        };
        Layout { size, alignment }
    }

    /// The names of all definitions that a type is, holds or points to, however indirectly.
    pub(super) fn used_by<'a>(&'a self, ty: &'a Type) -> BTreeSet<&'a str> {
        let mut found = BTreeSet::new();
        let mut unvisited = vec![ty];
        while let Some(next) = unvisited.pop() {
            for name in next.named_parts() {
                if found.insert(name) {
                    unvisited.extend(self.by_name[name].fields().iter().map(|field| &field.ty));
                }
            }
        }
        found
    }
}

/// The problem of two things, as messages name them, that would get the same name in Rust.
pub(super) fn clash(rust_name: &str, first: &str, second: &str) -> Problem {
    Problem::new(format!(
        "{first} and {second} would both be `{rust_name}` in Rust"
    ))
    .with_help(
        "rename one of them, or define or instantiate one in another source or group; or leave a \
         kernel out with `skip-kernels`, or a source with `bindings = false` under `files`",
    )
}
