//! Turns glTF animations into clips.

use std::sync::Arc;

use super::accessor::Source;
use super::document::{Json, JsonExt, Mesh};
use crate::model::lookup;
use crate::{Clip, Interpolation, ModelError, Property, Track};

/// The accessors read so far, as many tracks share one list of times.
pub(super) struct KeyCache(Vec<Option<Arc<[f32]>>>);

impl KeyCache {
    pub(super) fn new(accessors: usize) -> Self {
        Self(vec![None; accessors])
    }

    fn get(&mut self, source: Source, accessor: usize) -> Result<Arc<[f32]>, ModelError> {
        if let Some(numbers) = lookup(&self.0, accessor, "accessor")? {
            // Each use is checked again when the model is built, so each use is paid for.
            source.buffers.spend(numbers.len(), 1)?;
            return Ok(numbers.clone());
        }
        Ok(self.0[accessor].insert(source.list(accessor)?.numbers()?.into()).clone())
    }
}

pub(super) fn read(source: Source, keys: &mut KeyCache, index: usize) -> Result<Clip, ModelError> {
    let animation = &source.document.animations[index];
    let mut tracks = Vec::with_capacity(animation.channels.len());
    for channel in &animation.channels {
        let property = match channel.target.path.as_str() {
            "translation" => Property::Translation,
            "rotation" => Property::Rotation,
            "scale" => Property::Scale,
            "weights" => Property::Weights,
            // Extensions can animate other things, such as a material's colour.
            _ => continue,
        };
        let Some(node) = channel.target.node else { continue };
        let sampler = lookup(&animation.samplers, channel.sampler, "animation sampler")?;
        let interpolation = match sampler.interpolation.as_str() {
            "STEP" => Interpolation::Step,
            "CUBICSPLINE" => Interpolation::CubicSpline,
            _ => Interpolation::Linear,
        };
        let (times, values) = (keys.get(source, sampler.input)?, keys.get(source, sampler.output)?);
        if !times.is_empty() {
            tracks.push(Track { node, property, interpolation, times, values });
        }
    }
    let name = animation.name.clone().filter(|name| !name.is_empty());
    Ok(Clip::new(name.unwrap_or_else(|| format!("animation_{index}")), tracks))
}

/// Gives each clip a name of its own. Every clip from Mixamo is called `mixamo.com`.
pub(super) fn rename_duplicates(clips: &mut [Clip]) {
    // How many have had each name. A page has the code for this kind of map already.
    let mut counts = serde_json::Map::new();
    for clip in clips.iter() {
        counts.insert(clip.name().into(), Json::Null);
    }
    for clip in clips {
        let mut count = counts[clip.name()].as_u64().unwrap_or(0) + 1;
        while count > 1 && counts.contains_key(&format!("{}_{count}", clip.name())) {
            count += 1;
        }
        counts.insert(clip.name().into(), count.into());
        if count > 1 {
            *clip = Clip::new(format!("{}_{count}", clip.name()), clip.tracks().to_vec());
        }
    }
}

/// glTF has no field for them, and every exporter writes them here.
pub(super) fn morph_names(mesh: &Mesh) -> Vec<String> {
    let names = mesh.extras["targetNames"].items().iter();
    names.map(|name| name.as_str().unwrap_or_default().into()).collect()
}
