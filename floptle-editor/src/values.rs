//! A field's value as a scene file has it.

use base64::prelude::{BASE64_STANDARD, Engine};
use floptle_player::sim::{Buffer, Value};
use glam::{DVec3, DVec4};
use serde_json::Value as Json;

/// A row of a buffer that is no grid has this many bytes.
const ROW_BYTES: usize = 60;

/// To a hundredth of a millimetre, so that a file has no noise in it.
pub(crate) fn number(number: f64) -> Json {
    let rounded = if number.abs() < 1e9 { (number * 1e5).round() / 1e5 } else { number };
    if rounded.fract() == 0.0 && rounded.abs() < 1e15 {
        (rounded as i64).into()
    } else {
        rounded.into()
    }
}

pub(crate) fn vector(vector: DVec3) -> Json {
    vector.to_array().map(number).to_vec().into()
}

pub(crate) fn as_vector(json: &Json) -> Option<DVec3> {
    let [x, y, z] = &json.as_array()?[..] else { return None };
    Some(DVec3::new(x.as_f64()?, y.as_f64()?, z.as_f64()?))
}

pub(crate) fn bytes_of(color: DVec4) -> [u8; 4] {
    color.to_array().map(|channel| (channel * 255.0).round() as u8)
}

pub(crate) fn to_json(value: &Value) -> Json {
    match value {
        Value::Nil => false.into(),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(own) => number(*own),
        Value::Vector(own) => vector(*own),
        Value::Color(color) if color.max_element() > 1.0 => vector(color.truncate()),
        Value::Color(color) => {
            let digits = format!("#{:08x}", u32::from_be_bytes(bytes_of(*color)));
            digits[..if digits.ends_with("ff") { 7 } else { 9 }].into()
        }
        Value::Rotation(turn) => turn.to_array().map(number).to_vec().into(),
        Value::Text(text) => (**text).into(),
        Value::File(path) => path.as_str().into(),
        Value::Buffer(buffer) => match &**buffer {
            Buffer::Bytes(bytes, _) => rows(bytes, ROW_BYTES),
            Buffer::Raster(grid) => rows(
                &Vec::from_iter(grid.words().flat_map(u32::to_le_bytes)),
                grid.size()[0] as usize * 4,
            ),
        },
        Value::List(items) => items.iter().map(to_json).collect(),
        Value::Table(entries) => {
            let named = |(key, value): &(Value, Value)| {
                Some((to_json(key).as_str()?.to_owned(), to_json(value)))
            };
            entries.iter().filter_map(named).collect()
        }
    }
}

fn rows(bytes: &[u8], length: usize) -> Json {
    bytes.chunks(length).map(|row| BASE64_STANDARD.encode(row)).collect()
}

/// What a value of no known kind most likely is.
pub(crate) fn guess(json: &Json) -> Value {
    match json {
        Json::Bool(flag) => Value::Bool(*flag),
        Json::Number(number) => Value::Number(number.as_f64().unwrap_or(0.0)),
        Json::String(text) if let Ok(color) = egui::Color32::from_hex(text) => {
            Value::Color(DVec4::from(color.to_srgba_unmultiplied().map(f64::from)) / 255.0)
        }
        Json::String(text) => text[..].into(),
        Json::Array(items) => as_vector(json)
            .map_or_else(|| Value::List(items.iter().map(guess).collect()), Value::Vector),
        _ => Value::Nil,
    }
}
