//! `locale`: string tables, and the language that they are read in.

use std::hint::black_box;
use std::rc::Rc;

use floptle_luau::{Data, Fault, FaultKind, ScriptError, ScriptResult};
use floptle_sim::suggestion::suggest;

use super::arguments::Path;
use super::{Call, Library};
use crate::locale::{self, StringTable, Translations};
use crate::world::World;

static FLOPTLE_PART_LOCALE: Option<fn() -> Library> = Some(functions);

/// Where the player's choice is saved.
const CHOICE: &str = "floptle/language";

pub(super) fn library() -> Option<Library> {
    black_box(&FLOPTLE_PART_LOCALE).map(|functions| functions())
}

fn functions() -> Library {
    Library::new("locale")
        .function("load", load)
        .function("translate", translate)
        .function("language", |call| Ok(translations(call.world).language.clone()))
        .function("languages", |call| {
            Ok(Vec::from_iter(translations(call.world).languages().into_iter().map(String::from)))
        })
        .function("preferred", |call| Ok(call.world.locale.preferred.to_vec()))
        .function("name", |call| {
            let (code, all): (&str, _) = (call.arg("language")?, translations(call.world));
            Ok(all.find_in(code, "language", None).unwrap_or(code).to_string())
        })
        .function("isRightToLeft", |call| {
            Ok(locale::is_right_to_left(&translations(call.world).language))
        })
        .function("setLanguage", |call| {
            let (wanted, all): (Option<&str>, _) =
                (call.arg("language")?, translations(call.world));
            let offered = all.languages();
            if let Some(wanted) = wanted.filter(|it| locale::best_match(it, &offered).is_none()) {
                return Err(ScriptError::new(format_args!(
                    "no table that is loaded has the language `{wanted}`; they have: {}",
                    offered.join(", ")
                )));
            }
            let outcome = call.world.saves.set(CHOICE, &wanted.map_or(Data::Nil, Data::from));
            choose_language(call.world, Translations::clone(&all));
            Ok(super::save::answer(call, outcome))
        })
}

fn translations(world: &mut World) -> Rc<Translations> {
    if world.locale.translations.is_none() {
        choose_language(world, Translations::default());
    }
    world.locale.translations.clone().and_then(|any| any.downcast().ok()).unwrap_or_default()
}

/// The player's own choice comes first, then their system's, and then the first column.
fn choose_language(world: &mut World, all: Translations) {
    let saved = match world.saves.get(CHOICE) {
        Data::Text(code) => String::from_utf8(code).ok(),
        _ => None,
    };
    let (offered, wanted) = (all.languages(), || saved.iter().chain(&*world.locale.preferred));
    let language = (wanted().find_map(|code| locale::best_match(code, &offered)))
        .or(offered.first().copied())
        .map(String::from)
        .or_else(|| wanted().find_map(|code| locale::normalised(code)))
        .unwrap_or_else(|| "en".into());
    world.locale.translations = Some(Rc::new(Translations { language, ..all }));
}

fn load(call: &mut Call) -> ScriptResult<()> {
    let Path(path) = call.arg("path")?;
    let file = call.world.assets.read_now(&path)?;
    let hash = xxhash_rust::xxh64::xxh64(&file, 0);
    let mut all = Translations::clone(&translations(call.world));
    let place = all.tables.iter().position(|(own, ..)| *own == path);
    if place.is_none_or(|place| all.tables[place].1 != hash) {
        let table = StringTable::parse(&file)
            .map_err(|error| ScriptError::new(format_args!("{path}:{error}")))?;
        let entry = (path, hash, Rc::new(table));
        match place {
            Some(place) => all.tables[place] = entry,
            None => all.tables.push(entry),
        }
    }
    choose_language(call.world, all);
    Ok(())
}

fn translate(call: &mut Call) -> ScriptResult<String> {
    let key: &str = call.arg("key")?;
    let values = match call.arg("values")? {
        Data::Table(values) => values,
        Data::Nil => Vec::new(),
        _ => return Err(ScriptError::new("the values must be a table, such as { count = 3 }")),
    };
    let value = |name: &str| {
        let is_named = |own: &Data| matches!(own, Data::Text(own) if own == name.as_bytes());
        values.iter().find(|(own, _)| is_named(own)).map(|(_, value)| value)
    };
    let count = if let Some(&Data::Number(count)) = value("count") { Some(count) } else { None };
    let all = translations(call.world);
    let Some(pattern) = all.find(key, count) else {
        let hint = match all.tables.is_empty() {
            true => "; call locale.load first".into(),
            false => {
                suggest(key, all.tables.iter().flat_map(|it| it.2.rows.keys()).map(String::as_str))
            }
        };
        let message = format!("no string table has the key `{key}`{hint}");
        let warning = Fault::new(FaultKind::Warning, call.location(), message);
        call.world.pending.faults.push(warning);
        return Ok(key.into());
    };
    Ok(locale::fill(pattern, &|name| match value(name)? {
        Data::Text(text) => Some(String::from_utf8_lossy(text).into()),
        // Adding 0 turns -0 into 0.
        Data::Number(number) => Some((number + 0.0).to_string()),
        _ => None,
    }))
}
