//! The options of `graphics.set` that a scene most often has. Any other is kept, and shown as it is written.

use egui::Ui;
use floptle_player::sim::{Field, Value};
use floptle_player::{FileKind, Section};
use serde_json::{Value as Json, json};

use crate::editor::Editor;
use crate::panels::widgets::{self, Outcome};
use crate::values;

const TONE_MAPPINGS: [&str; 4] = ["neutral", "filmic", "agx", "none"];
const SKIES: [&str; 3] = ["default", "daylight", "colour"];

/// Each with the value that it has unless told.
fn options() -> Json {
    json!([
        ["skyBrightness", 1],
        ["skyRotation", 0],
        ["exposure", 1],
        ["toneMapping", "neutral"],
        ["saturation", 1],
        ["contrast", 1],
        ["temperature", 0],
        ["vignette", 0],
        ["shadows", true],
        ["ambientOcclusion", false],
        ["bloom", false],
        ["fog", false]
    ])
}

impl Editor {
    pub(super) fn inspect_graphics(&mut self, ui: &mut Ui) {
        let section = self.document.section(Section::GRAPHICS).cloned().unwrap_or_default();
        let is_set = |key: &str| section.entries.iter().any(|it| it.is_within(key));
        let pictures = self
            .files
            .iter()
            .filter(|it| FileKind::of(it) == FileKind::Picture)
            .map(|it| it.as_str());
        let sky = section
            .text("sky")
            .map_or(SKIES[0], |it| if it.starts_with('#') { SKIES[2] } else { it });
        let choose = |ui: &mut Ui, label| {
            widgets::choice(ui, label, sky, SKIES.into_iter().chain(pictures))
                .map(|it| it[..].into())
        };
        let outcome = match widgets::row(ui, ("sky", ""), is_set("sky"), choose) {
            Some(Outcome::Set(Value::Text(name))) if &*name == SKIES[0] => Some(Outcome::Revert),
            Some(Outcome::Set(Value::Text(name))) if &*name == SKIES[2] => {
                Some(Outcome::Set("#8fb8e8".into()))
            }
            other => other,
        };
        self.write_graphics("sky", outcome);

        let options = options();
        let usual = options
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|it| Some((it[0].as_str()?, &it[1])));
        let mut rows = Vec::from_iter(usual.map(|(key, value)| {
            (key, section.get(key).unwrap_or(if is_set(key) { &Json::Bool(true) } else { value }))
        }));
        let is_other = |key: &str| {
            key != "#" && (key != "sky" || sky == SKIES[2]) && rows.iter().all(|row| row.0 != key)
        };
        let others = Vec::from_iter(
            section.entries.iter().filter(|it| is_other(&it.key)).map(|it| (&*it.key, &it.value)),
        );
        rows.extend(others);
        for (key, json) in rows {
            let (value, name) = (
                values::guess(json),
                if key == "sky" { "skyColour".into() } else { key.replace('.', " ") },
            );
            let outcome = widgets::row(ui, (&name, ""), is_set(key), |ui, label| {
                match json.as_str().filter(|_| key == "toneMapping") {
                    Some(own) => widgets::choice(ui, label, own, TONE_MAPPINGS.into_iter())
                        .map(|it| it[..].into()),
                    None => widgets::field(ui, label, &Field::new::<f64>("", ""), &value, &[]),
                }
            });
            let turns_fog_on =
                key == "fog" && matches!(outcome, Some(Outcome::Set(Value::Bool(true))));
            self.write_graphics(key, outcome);
            if turns_fog_on {
                self.document.edit(key, Section::GRAPHICS, |section| {
                    section.remove("fog");
                    [("fog.near", 20), ("fog.far", 120)]
                        .into_iter()
                        .for_each(|(key, far)| section.set(key, far.into()));
                });
            }
        }
    }

    fn write_graphics(&mut self, key: &str, outcome: Option<Outcome>) {
        let Some(outcome) = outcome else { return };
        self.document.edit(key, Section::GRAPHICS, |section| {
            section.entries.retain(|it| &*it.key == key || !it.is_within(key));
            match outcome {
                Outcome::Set(value) => section.set(key, values::to_json(&value)),
                Outcome::Revert => section.remove(key),
            }
        });
    }
}
