//! Bakes each take, with its curves, layers and pivots, to a clip of straight keys.

use std::collections::HashMap;

use serde_json::{Value, json};
use ufbx::{BakeOpts, BakedAnim, BakedVec3, Scene};

use super::{Output, allocator, index_of, meshes, xyz, xyzw};
use crate::Error;

pub(super) fn add(scene: &Scene, limit: usize, output: &mut Output) -> Result<(), Error> {
    for take in &scene.anim_stacks {
        let options = BakeOpts {
            temp_allocator: allocator(limit),
            result_allocator: allocator(limit),
            trim_start_time: true,
            ..Default::default()
        };
        let baked = ufbx::bake_anim(scene, &take.anim, options);
        let baked = baked.map_err(|error| output.format.fault(&error))?;
        let mut clip =
            Clip { output, times: HashMap::new(), channels: Vec::new(), samplers: Vec::new() };
        for node in &baked.nodes {
            for (path, keys) in
                [("translation", &node.translation_keys), ("scale", &node.scale_keys)]
            {
                let keys: Vec<_> = keys.iter().map(|key| (key.time, xyz(key.value))).collect();
                clip.add_track(node.typed_id, path, &keys)?;
            }
            let keys = node.rotation_keys.iter().map(|key| (key.time, xyzw(key.value)));
            clip.add_track(node.typed_id, "rotation", &keys.collect::<Vec<_>>())?;
        }
        clip.add_morphs(scene, &baked)?;
        // Mixamo adds an empty take to each file.
        let Clip { channels, samplers, .. } = clip;
        if !channels.is_empty() {
            let name = &*take.element.name;
            output.push(
                "animations",
                json!({ "name": name, "channels": channels, "samplers": samplers }),
            );
        }
    }
    Ok(())
}

struct Clip<'a> {
    output: &'a mut Output,
    /// The accessor of each list of times, which most tracks share.
    times: HashMap<Vec<u32>, usize>,
    channels: Vec<Value>,
    samplers: Vec<Value>,
}

/// Times as glTF keeps them: from zero, and each after the last. A step is two keys a moment apart.
fn rising(times: impl Iterator<Item = f64>) -> Vec<u32> {
    let mut earliest = 0.0_f32;
    let next = |time: f64| {
        let time = (time as f32).max(earliest);
        earliest = time.next_up();
        time.to_bits()
    };
    times.map(next).collect()
}

impl Clip<'_> {
    fn add_track<const N: usize>(
        &mut self,
        node: u32,
        path: &str,
        keys: &[(f64, [f32; N])],
    ) -> Result<(), Error> {
        // Of the keys before a take starts, the last is enough.
        let keys = &keys[keys.partition_point(|key| key.0 <= 0.0).saturating_sub(1)..];
        if keys.is_empty() {
            return Ok(());
        }
        let values = self.output.floats(keys.iter().map(|key| key.1))?;
        self.add_channel(node, path, rising(keys.iter().map(|key| key.0)), values)
    }

    fn add_channel(
        &mut self,
        node: u32,
        path: &str,
        times: Vec<u32>,
        values: usize,
    ) -> Result<(), Error> {
        let input = match self.times.get(&times) {
            Some(&known) => known,
            None => {
                let new = self.output.floats(times.iter().map(|&bits| [f32::from_bits(bits)]))?;
                *self.times.entry(times).or_insert(new)
            }
        };
        let target = json!({ "node": node, "path": path });
        self.channels.push(json!({ "sampler": self.samplers.len(), "target": target }));
        self.samplers.push(json!({ "input": input, "output": values }));
        Ok(())
    }

    /// glTF keys all of a mesh's weights together.
    fn add_morphs(&mut self, scene: &Scene, baked: &BakedAnim) -> Result<(), Error> {
        let curves: HashMap<u32, &[BakedVec3]> = (baked.elements.iter())
            .filter_map(|element| {
                let percent = element.props.iter().find(|it| &*it.name == "DeformPercent")?;
                Some((element.element_id, percent.keys.as_ref())).filter(|it| !it.1.is_empty())
            })
            .collect();
        for mesh in scene.meshes.iter().filter(|mesh| mesh.num_triangles > 0) {
            let channels = meshes::channels(mesh);
            let channels: Vec<_> =
                channels.map(|it| (it.weight, curves.get(&it.element.element_id))).collect();
            let keys = channels.iter().filter_map(|channel| channel.1.copied()).flatten();
            let mut times: Vec<f64> = keys.map(|key| key.time.max(0.0)).collect();
            times.sort_by(f64::total_cmp);
            times.dedup();
            if times.is_empty() {
                continue;
            }
            let weight = |at: usize| {
                let (time, (rest, keys)) =
                    (times[at / channels.len()], channels[at % channels.len()]);
                [keys.map_or(rest, |keys| ufbx::evaluate_baked_vec3(keys, time).x / 100.0) as f32]
            };
            let values = self.output.floats((0..times.len() * channels.len()).map(weight))?;
            for node in &mesh.element.instances {
                self.add_channel(index_of(node), "weights", rising(times.iter().copied()), values)?;
            }
        }
        Ok(())
    }
}
