//! Between JSON and a script's values.
//!
//! A table cannot hold a null or a whole number past 2^53, and does not say whether it was an
//! object or an array. One that is read from JSON therefore carries a note: a JSON object of what
//! it has lost, by name or by place from 1, after its length if it was an array.

use floptle_luau::{Data, ScriptError, ScriptResult};
use serde_json::{Map, Value};

/// Whole numbers below this are exact as floats.
const EXACT: f64 = 9e15;

/// `null` becomes nil, and an array a list from 1.
pub fn to_data(json: &Value) -> Data {
    let (mut entries, mut lost) = (Vec::new(), Map::new());
    let length = match json {
        Value::Null => return Data::Nil,
        Value::Bool(value) => return Data::Bool(*value),
        Value::Number(number) => return number.as_f64().map_or(Data::Nil, Data::Number),
        Value::String(text) => return text[..].into(),
        Value::Array(items) => {
            for (place, item) in (1u32..).zip(items) {
                if let Some(item) = lossy(item) {
                    lost.insert(place.to_string(), item);
                }
                entries.push((Data::Number(place.into()), to_data(item)));
            }
            if lost.is_empty() {
                return Data::Table(entries);
            }
            items.len().to_string()
        }
        Value::Object(fields) => {
            for (name, item) in fields {
                if let Some(item) = lossy(item) {
                    lost.insert(name.clone(), item);
                }
                entries.push((name[..].into(), to_data(item)));
            }
            String::new()
        }
    };
    entries.push((Data::Nil, format!("{length}{}", Value::from(lost))[..].into()));
    Data::Table(entries)
}

/// A copy of `json`, if a script cannot hold it exactly.
fn lossy(json: &Value) -> Option<Value> {
    match json {
        Value::Null => Some(Value::Null),
        Value::Number(whole) if !whole.is_f64() && whole.as_f64()?.abs() >= EXACT => {
            Some(Value::Number(whole.clone()))
        }
        _ => None,
    }
}

/// A table whose keys are 1 to n is an array, as an empty one is, and so is a vector. A table that
/// [`to_data`] made, read as [`Noted`](floptle_luau::Noted), gets back what it lost.
///
/// # Errors
/// If it holds an infinity, a NaN, or a string that is not UTF-8.
pub fn from_data(data: &Data) -> ScriptResult<Value> {
    let number = |number: f64| match number {
        // Or 3 would be written as 3.0, which a reader that wants an integer refuses.
        _ if number.fract() == 0.0 && number.abs() < EXACT => Ok(Value::from(number as i64)),
        _ if number.is_finite() => Ok(Value::from(number)),
        _ => Err(ScriptError::new("JSON has no infinity and no NaN")),
    };
    Ok(match data {
        Data::Nil => Value::Null,
        Data::Bool(value) => Value::Bool(*value),
        Data::Number(value) => number(*value)?,
        Data::Text(bytes) => text(bytes)?.into(),
        Data::Vector(vector) => {
            vector.to_array().into_iter().map(number).collect::<ScriptResult<_>>()?
        }
        Data::Table(entries) => match &entries[..] {
            [entries @ .., (Data::Nil, Data::Text(note))] => from_table(entries, text(note)?)?,
            entries => from_table(entries, "")?,
        },
    })
}

fn text(bytes: &[u8]) -> ScriptResult<&str> {
    str::from_utf8(bytes).map_err(|_| ScriptError::new("JSON holds only UTF-8 text"))
}

fn from_table(entries: &[(Data, Data)], note: &str) -> ScriptResult<Value> {
    let was_object = note.starts_with('{');
    let (length, lost) = note.split_at(note.find('{').unwrap_or(0));
    let lost: Value = serde_json::from_str(lost).unwrap_or_default();
    let restored = |name: &str, value: &Data| match lost.get(name).and_then(lossy) {
        Some(read) if to_data(&read) == *value => Ok(read),
        _ => from_data(value),
    };

    // Only an array that was read with gaps may have any.
    let longest = entries.len() + length.parse().unwrap_or(0);
    let place = |key: &Data| match *key {
        Data::Number(at) if at.fract() == 0.0 && at >= 1.0 && at <= longest as f64 => {
            Some(at as usize)
        }
        _ => None,
    };
    let places: Option<Vec<_>> = entries.iter().map(|entry| place(&entry.0)).collect();
    if let Some(places) = places.filter(|places| !(was_object && places.is_empty())) {
        let mut items = vec![Value::Null; places.iter().copied().max().unwrap_or(0)];
        for (at, (_, value)) in places.into_iter().zip(entries) {
            items[at - 1] = restored(&at.to_string(), value)?;
        }
        while !was_object && lost.get((items.len() + 1).to_string()).is_some_and(Value::is_null) {
            items.push(Value::Null);
        }
        return Ok(items.into());
    }

    let mut object = Map::new();
    for (name, read) in lost.as_object().into_iter().flatten() {
        if was_object && read.is_null() {
            object.insert(name.clone(), Value::Null);
        }
    }
    for (key, value) in entries {
        let name = match key {
            Data::Text(name) => text(name)?.into(),
            key => from_data(key)?.to_string(),
        };
        let value = restored(&name, value)?;
        object.insert(name, value);
    }
    Ok(object.into())
}

/// Text that is not JSON is nil.
pub(crate) fn parse(text: &str) -> Data {
    serde_json::from_str(text).map_or(Data::Nil, |json| to_data(&json))
}
