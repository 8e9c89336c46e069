//! A script's value as bytes, in a save and in a message.
//!
//! A table's keys are in order, but for a rotation's. So the format tells the two apart with no tag,
//! and a release that does not reads a plain table.

use floptle_luau::Data;

const FALSE: u8 = b'f';
const TRUE: u8 = b't';
const NUMBER: u8 = b'n';
const TEXT: u8 = b's';
const VECTOR: u8 = b'v';
const OPEN: u8 = b'{';
const CLOSE: u8 = b'}';

const PARTS: [&str; 4] = ["x", "y", "z", "w"];

/// A rotation as a script is given one.
pub(crate) fn rotation(parts: [f64; 4]) -> Data {
    let parts = PARTS.into_iter().zip(parts).map(|(name, part)| (name.into(), Data::Number(part)));
    Data::Table(parts.chain([(Data::Nil, crate::api::ROTATION.into())]).collect())
}

/// The parts of a table that was a rotation in its script.
pub(crate) fn as_rotation(entries: &[(Data, Data)]) -> Option<[f64; 4]> {
    let (note, fields) = entries.split_last().filter(|_| entries.len() == 5)?;
    (note.0 == Data::Nil && note.1 == crate::api::ROTATION.into()).then_some(())?;
    parts_in(fields)
}

fn parts_in(fields: &[(Data, Data)]) -> Option<[f64; 4]> {
    let part = |name: &str| match fields.iter().find(|field| field.0 == name.into())? {
        (_, Data::Number(part)) => Some(*part),
        _ => None,
    };
    let [x, y, z, w] = PARTS.map(part);
    Some([x?, y?, z?, w?])
}

pub(crate) fn write(data: &Data, out: &mut Vec<u8>) {
    match data {
        Data::Nil | Data::Bool(false) => out.push(FALSE),
        Data::Bool(true) => out.push(TRUE),
        Data::Number(number) => out.extend([&[NUMBER][..], &number.to_le_bytes()].concat()),
        Data::Text(text) => {
            out.extend([&[TEXT][..], &(text.len() as u32).to_le_bytes(), text].concat())
        }
        Data::Vector(vector) => {
            out.push(VECTOR);
            out.extend(vector.to_array().map(f64::to_le_bytes).as_flattened());
        }
        Data::Table(entries) => {
            out.push(OPEN);
            let turn = as_rotation(entries).map(rotation);
            let entries = if let Some(Data::Table(unsorted)) = &turn { unsorted } else { entries };
            for (key, value) in entries.iter().filter(|entry| entry.0.is_key()) {
                write(key, out);
                write(value, out);
            }
            out.push(CLOSE);
        }
    }
}

/// The value that is the whole of `bytes`.
pub(crate) fn read(mut bytes: &[u8]) -> Option<Data> {
    read_one(&mut bytes, 0).filter(|_| bytes.is_empty())
}

fn read_one(bytes: &mut &[u8], depth: usize) -> Option<Data> {
    fn number(bytes: &mut &[u8]) -> Option<f64> {
        Some(f64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?))
    }
    Some(match *bytes.split_off_first()? {
        FALSE => Data::Bool(false),
        TRUE => Data::Bool(true),
        NUMBER => Data::Number(number(bytes)?),
        VECTOR => Data::Vector([number(bytes)?, number(bytes)?, number(bytes)?].into()),
        TEXT => {
            let length = u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?);
            Data::Text(bytes.split_off(..length as usize)?.into())
        }
        OPEN if depth < Data::MAX_DEPTH => {
            let mut entries = Vec::new();
            while *bytes.first()? != CLOSE {
                entries.push((
                    read_one(bytes, depth + 1).filter(Data::is_key)?,
                    read_one(bytes, depth + 1)?,
                ));
            }
            bytes.split_off_first();
            let is_unsorted = entries.len() == 4 && entries[0].0 == PARTS[0].into();
            is_unsorted.then(|| parts_in(&entries)).flatten().map_or(Data::Table(entries), rotation)
        }
        _ => return None,
    })
}
