//! All of a game's saved values as one file, which its player can keep and bring back.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value};

use super::{MAX_KEY, Values, format};

const VERSION: u64 = 1;

/// The largest file, in bytes. `save-file.js` has the same figure.
pub(crate) const MAX_FILE_SIZE: usize = 128 << 20;
pub(crate) const FILE_TOO_LARGE: &str = "a save file can be at most 128 MiB";

pub(super) fn write(values: &Values, id: Option<&str>) -> String {
    let mut saves = Map::new();
    for (key, bytes) in values {
        saves.insert(key.clone(), BASE64_STANDARD.encode(bytes).into());
    }
    let (id, saves) = (Value::from(id), Value::from(saves));
    format!(r#"{{"floptleSaves":{VERSION},"id":{id},"saves":{saves}}}"#)
}

/// The encoded values in a save file of the game with this `id`.
///
/// # Errors
/// A sentence for the player, if any part of it cannot be used.
pub fn read(text: &str, id: Option<&str>) -> Result<Values, String> {
    let file: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    let not_one = "this is not a save file, or it is cut short";
    let version = file["floptleSaves"].as_u64().ok_or(not_one)?;
    if version > VERSION {
        return Err(format!(
            "the save file has format version {version}, and this reads up to {VERSION}; update the game"
        ));
    } else if file["id"].as_str() != id {
        return Err("the save file is from another game".into());
    }
    let mut values = Values::new();
    for (key, text) in file["saves"].as_object().ok_or(not_one)? {
        let bytes = text.as_str().and_then(|text| BASE64_STANDARD.decode(text).ok());
        let bytes = bytes.filter(|_| (1..=MAX_KEY).contains(&key.len())).unwrap_or_default();
        if format::decode(&bytes).is_none() {
            let why = format::too_new(&bytes).unwrap_or("it is damaged".into());
            return Err(format!("the save file's `{key:.MAX_KEY$}` cannot be read: {why}"));
        }
        values.insert(key.clone(), bytes);
    }
    Ok(values)
}
