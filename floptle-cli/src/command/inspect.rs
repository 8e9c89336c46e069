use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use floptle_audio::Figures;
use floptle_bundle::{Bundle, Sharded};
use floptle_fs::{FileBlob, Files};
use floptle_player::{Asset, AssetJob, FileKind};
use serde_json::{Value, json};

use super::check::findings::sound_figures;
use super::export::Record;
use super::{Verdict, project, say};

/// Say what the player's own loaders make of a model, picture, sound or bundle
#[derive(clap::Args)]
#[command(after_help = "Examples:
  floptle inspect Knight.glb theme.ogg
  floptle inspect --json site")]
pub(super) struct Inspect {
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Print one line of JSON for each file
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub(super) fn run(self) -> Result<Verdict> {
        let mut is_faulty = false;
        for file in &self.files {
            let figures = figures(file);
            is_faulty |= figures.is_err();
            match figures {
                _ if self.json => say(as_json(file, figures))?,
                Ok(figures) => {
                    say(file.display())?;
                    let mut figures = figures.as_object().into_iter().flatten();
                    figures.try_for_each(|(name, value)| show(name, value))?;
                }
                Err(error) => eprintln!("error: {error:#}"),
            }
        }
        Ok(Verdict::faulty_if(is_faulty))
    }
}

fn as_json(file: &Path, figures: Result<Value>) -> Value {
    let is_ok = figures.is_ok();
    let mut line = figures.unwrap_or_else(|error| json!({ "error": format!("{error:#}") }));
    line["file"] = file.to_string_lossy().into();
    line["ok"] = is_ok.into();
    line
}

fn show(name: &str, value: &Value) -> Result<()> {
    match value.as_array() {
        Some(items) if items.iter().any(|item| !item.is_number()) => {
            say(format_args!("  {name}:"))?;
            items.iter().try_for_each(|item| say(format_args!("    {item}")))
        }
        _ => say(format_args!("  {name}: {value}")),
    }
}

fn figures(file: &Path) -> Result<Value> {
    if let Some(Record { bundle: Some(bundle), .. }) = Record::find(file)? {
        return figures(&file.join(bundle.as_str()));
    }
    let (files, name) = project::open_file(file)?;
    if name.extension().as_deref() == Some("flpk") {
        return entries(file);
    } else if FileKind::of(&name) == FileKind::Sound {
        let Figures { channels, sample_rate, frames, rms } = sound_figures(&*files, &name)?;
        return Ok(
            json!({ "channels": channels, "sample_rate": sample_rate, "frames": frames, "rms": rms }),
        );
    }
    Ok(match AssetJob::new(files, name.clone()).finish()? {
        Asset::Model(model) => {
            if let Some(problem) = model.problems().first() {
                bail!("{name}: {problem}");
            }
            let figures = model.figures();
            let parts = model.data().nodes.iter().filter(|node| node.mesh.is_some());
            let joints = model.data().skins.iter().flat_map(|skin| &skin.joints);
            let joints: BTreeSet<_> = joints.map(|&node| &model.data().nodes[node].name).collect();
            json!({
                "meshes": figures.meshes,
                "primitives": figures.primitives,
                "vertices": figures.vertices,
                "triangles": figures.triangles,
                "joints": figures.joints,
                "animations": figures.animations,
                "parts": parts.map(|node| &node.name).collect::<Vec<_>>(),
                "joint_names": joints,
                "size": (model.bounds().max - model.bounds().min).to_array().map(|side| (f64::from(side) * 1e3).round().max(0.0) / 1e3),
                "clips": model.clips().iter().map(|clip| clip.name()).collect::<Vec<_>>(),
                "variants": model.data().variants.iter().map(|it| &it.name).collect::<Vec<_>>(),
            })
        }
        Asset::Picture(picture) => {
            let mean = picture.mean_rgba().map(|mean| (mean * 100.0).round() / 100.0);
            json!({ "width": picture.width(), "height": picture.height(), "mean_rgba": mean })
        }
        _ => match project::exported::bundle_in(file)? {
            Some(bundle) => listing(&bundle)?,
            None => bail!(
                "{} is not named as a model, a picture, a sound or a bundle is",
                file.display()
            ),
        },
    })
}

/// Reads each entry too, so that a damaged one is found.
fn entries(file: &Path) -> Result<Value> {
    let bundle = Bundle::open(&file.to_string_lossy(), FileBlob::open(file)?)?;
    if Sharded::is_catalog(&bundle)
        && let Some(whole) = project::exported::bundle_in(file)?
    {
        return listing(&whole);
    }
    let entries = bundle.entries().iter().map(|entry| {
        bundle.read(&entry.path)?;
        let path = entry.path.as_str();
        Ok(json!({ "path": path, "size": entry.size, "stored_size": entry.stored_size }))
    });
    Ok(json!({ "entries": entries.collect::<Result<Vec<_>>>()? }))
}

fn listing(bundle: &Sharded) -> Result<Value> {
    let entries = bundle.files().iter().map(|file| {
        bundle.read(&file.path)?;
        Ok(json!({ "path": file.path.as_str(), "size": file.size, "pack": file.pack }))
    });
    let shards = bundle.shards().iter().map(
        |shard| json!({ "name": shard.name.as_str(), "size": shard.size, "pack": shard.pack }),
    );
    Ok(
        json!({ "entries": entries.collect::<Result<Vec<_>>>()?, "shards": shards.collect::<Value>() }),
    )
}
