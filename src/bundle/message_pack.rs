//! The values in a code object's metadata, which is written in `MessagePack`.
//!
//! Only numbers, text, arrays and maps have a meaning to us. The crates that read the format would
//! add a tenth to the time that our dependencies take to compile.

/// Real metadata nests five deep.
const MAX_DEPTH: usize = 32;

/// A value, whose text lies in the bytes that it was read from.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Value<'a> {
    /// A whole number that is not negative.
    Number(u64),
    Text(&'a str),
    Array(Vec<Self>),
    /// Each key, followed by its value.
    Map(Vec<Self>),
    Other,
}

impl<'a> Value<'a> {
    /// The value with which `bytes` start. There is none if it is cut off, or nested too deep.
    pub(super) fn read(mut bytes: &'a [u8]) -> Option<Self> {
        take_value(&mut bytes, MAX_DEPTH)
    }

    /// The value under `key`, if this is a map.
    fn field(&self, key: &str) -> Option<&Self> {
        let Self::Map(items) = self else {
            return None;
        };
        let mut pairs = items.chunks_exact(2);
        Some(&pairs.find(|pair| pair[0] == Value::Text(key))?[1])
    }

    /// The number under `key`.
    pub(super) fn number(&self, key: &str) -> Option<u64> {
        match self.field(key)? {
            Self::Number(number) => Some(*number),
            _ => None,
        }
    }

    /// The text under `key`.
    pub(super) fn text(&self, key: &str) -> Option<&'a str> {
        match self.field(key)? {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The items of the array under `key`, or none.
    pub(super) fn items(&self, key: &str) -> &[Self] {
        match self.field(key) {
            Some(Self::Array(items)) => items,
            _ => &[],
        }
    }
}

/// Takes a value from the start of `bytes`. Its first byte tells its type, and either holds its
/// length or tells how wide the length is that follows.
fn take_value<'a>(bytes: &mut &'a [u8], depth_left: usize) -> Option<Value<'a>> {
    let tag = *bytes.split_off_first()?;
    let length = match tag {
        0x80..=0x9f => u64::from(tag & 0xf),
        0xa0..=0xbf => u64::from(tag & 0x1f),
        0xc4 | 0xd9 => take_number(bytes, 1)?,
        0xc5 | 0xda | 0xdc | 0xde => take_number(bytes, 2)?,
        0xc6 | 0xdb | 0xdd | 0xdf => take_number(bytes, 4)?,
        // An extension has a byte for its type before its content.
        0xc7..=0xc9 => take_number(bytes, 1 << (tag - 0xc7))? + 1,
        0xd4..=0xd8 => (1 << (tag - 0xd4)) + 1,
        // These are the floating-point numbers.
        0xca => 4,
        0xcb => 8,
        _ => 0,
    };
    Some(match tag {
        0x00..=0x7f => Value::Number(u64::from(tag)),
        0xcc..=0xcf => Value::Number(take_number(bytes, 1 << (tag - 0xcc))?),
        0xd0..=0xd3 => {
            let is_negative = *bytes.first()? >= 0x80;
            let number = take_number(bytes, 1 << (tag - 0xd0))?;
            if is_negative {
                Value::Other
            } else {
                Value::Number(number)
            }
        }
        0x80..=0x8f | 0xde | 0xdf => Value::Map(take_values(bytes, 2 * length, depth_left)?),
        0x90..=0x9f | 0xdc | 0xdd => Value::Array(take_values(bytes, length, depth_left)?),
        0xa0..=0xbf | 0xd9..=0xdb => {
            std::str::from_utf8(take(bytes, length)?).map_or(Value::Other, Value::Text)
        }
        _ => {
            take(bytes, length)?;
            Value::Other
        }
    })
}

fn take_values<'a>(bytes: &mut &'a [u8], count: u64, depth_left: usize) -> Option<Vec<Value<'a>>> {
    let depth_left = depth_left.checked_sub(1)?;
    let mut values = Vec::new();
    for _ in 0..count {
        values.push(take_value(bytes, depth_left)?);
    }
    Some(values)
}

/// Takes a big-endian number of `width` bytes.
fn take_number(bytes: &mut &[u8], width: u64) -> Option<u64> {
    let mut number = 0;
    for byte in take(bytes, width)? {
        number = number << 8 | u64::from(*byte);
    }
    Some(number)
}

fn take<'a>(bytes: &mut &'a [u8], length: u64) -> Option<&'a [u8]> {
    bytes.split_off(..usize::try_from(length).ok()?)
}

#[cfg(test)]
mod tests {
    use rmpv::ValueRef;

    use super::Value;

    /// What we should make of a value that `rmpv` has read.
    fn expected<'a>(value: &ValueRef<'a>) -> Value<'a> {
        match value {
            ValueRef::Integer(number) => number.as_u64().map_or(Value::Other, Value::Number),
            ValueRef::String(text) => text.into_str().map_or(Value::Other, Value::Text),
            ValueRef::Array(items) => Value::Array(items.iter().map(expected).collect()),
            ValueRef::Map(pairs) => {
                let items = pairs.iter().flat_map(|(key, value)| [key, value]);
                Value::Map(items.map(expected).collect())
            }
            _ => Value::Other,
        }
    }

    #[test]
    fn every_type_is_read_as_rmpv_reads_it() {
        for tag in 0..=u8::MAX {
            // These give a short length in each width, and then enough one-byte values.
            for start in [&[2][..], &[0, 2], &[0, 0, 0, 2], &[0xff; 8]] {
                // The second item of the array shows where the first has ended.
                let bytes = [&[0x92, tag], start, &[1; 100]].concat();
                for length in [3, 6, 12, bytes.len()] {
                    let cut = &bytes[..length];
                    let of_rmpv = rmpv::decode::read_value_ref(&mut &*cut).ok();
                    assert_eq!(Value::read(cut), of_rmpv.as_ref().map(expected), "{cut:x?}");
                }
            }
        }
    }

    #[test]
    fn deep_nesting_is_refused() {
        let nested = |depth| [vec![0x91; depth], vec![0]].concat();
        assert!(Value::read(&nested(8)).is_some());
        assert!(Value::read(&nested(1 << 20)).is_none());
    }
}
