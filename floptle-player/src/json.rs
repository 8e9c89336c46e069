use floptle_luau::Data;
use serde_json::Value;

/// `null` becomes nil, and an array a list from 1.
pub(crate) fn to_data(json: &Value) -> Data {
    match json {
        Value::Null => Data::Nil,
        Value::Bool(value) => Data::Bool(*value),
        Value::Number(number) => number.as_f64().map_or(Data::Nil, Data::Number),
        Value::String(text) => text[..].into(),
        Value::Array(items) => Data::list(items.iter().map(to_data)),
        Value::Object(fields) => {
            Data::record(fields.iter().map(|(key, value)| (&key[..], to_data(value))))
        }
    }
}
