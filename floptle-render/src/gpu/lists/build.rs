//! Culls a scene's objects, and gathers what is left into draws.

use std::ops::Range;

use glam::Vec3;

use super::{Command, DrawRecord, Lists, MAX_INSTANCES};
use crate::Scene;
use crate::gpu::cascades::Cascades;
use crate::gpu::lens::{Frustum, Lens};
use crate::gpu::ranking::{Ranking, rising};
use crate::gpu::store::{GpuPart, Store};
use crate::gpu::variants::Variant;
use crate::scene::Group;
use crate::scene::object::{Details, Object};

/// What the lists are made from.
#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) store: &'a Store,
    /// For each of the scene's groups, its model in the store.
    pub(crate) models: &'a [usize],
    pub(crate) lens: &'a Lens,
    pub(crate) cascades: Option<&'a Cascades>,
}

/// A part of a model, as it is to be drawn.
#[derive(Clone, Copy, PartialEq)]
struct Surface {
    model: u32,
    part: u32,
    variant: Variant,
}

/// A blended part of one object, waiting to be sorted.
struct Layer {
    distance: f32,
    slot: u32,
    surface: Surface,
}

/// Holds the memory that building needs, so that a steady frame allocates none.
#[derive(Default)]
pub(crate) struct Builder {
    ranking: Ranking,
    unsorted: Vec<Command>,
    layers: Vec<Layer>,
    /// The objects of one group that face the other way from the rest.
    mirrored: Vec<u32>,
    /// Those whose pose turns only some parts so, and which are therefore drawn alone.
    flipped: Vec<u32>,
    /// The slot and model of each outlined object.
    outlined: Vec<(u32, u32)>,
}

impl Builder {
    /// Fills `lists`, and says how many objects the camera sees.
    pub(crate) fn build(&mut self, inputs: Inputs, lists: &mut Lists) -> u32 {
        let Lists { instances, draws, opaque, blended, outlined, shadows } = lists;
        instances.clear();
        draws.clear();
        let mut writer = Writer { inputs, instances, draws };
        let seen = self.gather_seen(&mut writer);
        self.sort_into(opaque);
        self.sort_layers(&mut writer, blended);
        outlined.clear();
        for (slot, model) in self.outlined.drain(..) {
            writer.add_outline(slot, model, outlined);
        }
        for (index, commands) in shadows.iter_mut().enumerate() {
            if let Some(cascades) = inputs.cascades {
                let frustum = Frustum::new(&cascades.each[index].clip_from_world);
                writer.gather_casters(&frustum, &mut self.unsorted);
            }
            self.sort_into(commands);
        }
        seen
    }

    /// Moves the commands gathered so far into a list, with those that share state together.
    fn sort_into(&mut self, commands: &mut Vec<Command>) {
        self.ranking.rank(self.unsorted.iter().map(|command| command.order).zip(0..));
        commands.clear();
        commands.extend(self.ranking.indices().map(|index| self.unsorted[index]));
        self.unsorted.clear();
    }

    fn gather_seen(&mut self, writer: &mut Writer) -> u32 {
        let inputs = writer.inputs;
        let frustum = Frustum::new(&inputs.lens.clip_from_world);
        let mut seen = 0;
        self.layers.clear();
        for (group, model, parts) in inputs.ready_groups() {
            let any_blended = parts.iter().any(|part| part.variant.is_blended());
            let start = writer.instances.len();
            inputs.cull(group, &frustum, |slot, object| {
                if object.is_special {
                    let Details { opacity, outline, .. } = inputs.scene.details[slot as usize];
                    if opacity == 0.0 {
                        return;
                    }
                    self.outlined.extend((outline != 0).then_some((slot, model)));
                    if opacity < 1.0 {
                        seen += 1;
                        return self.add_layers(inputs, model, slot, true);
                    }
                }
                seen += 1;
                if any_blended {
                    self.add_layers(inputs, model, slot, false);
                }
                if object.is_special && inputs.scene.details[slot as usize].has_flipped_parts {
                    self.flipped.push(slot);
                } else if object.mirrored {
                    self.mirrored.push(slot);
                } else {
                    writer.instances.push(slot);
                }
            });
            let middle = writer.instances.len();
            writer.instances.append(&mut self.mirrored);
            let end = writer.instances.len();
            writer.instances.extend(&self.flipped);
            let alone = (end..).zip(self.flipped.drain(..));
            let alone = alone.map(|(at, slot)| (at..at + 1, inputs.is_mirrored(slot)));
            for (run, mirrored) in
                [(start..middle, false), (middle..end, true)].into_iter().chain(alone)
            {
                writer.add_parts(model, run, &frustum, &mut self.unsorted, |variant| {
                    (!variant.is_blended()).then(|| variant.mirrored(mirrored))
                });
            }
        }
        seen
    }

    fn add_layers(&mut self, inputs: Inputs, model: u32, slot: u32, faded: bool) {
        for (part, own) in (0..).zip(&inputs.store.model(model as usize).parts) {
            if faded || own.variant.is_blended() {
                let distance = inputs.part_center(slot, own).dot(inputs.lens.forward());
                let variant = own.variant.blended().mirrored(inputs.is_part_mirrored(slot, part));
                self.layers.push(Layer {
                    distance,
                    slot,
                    surface: Surface { model, part, variant },
                });
            }
        }
    }

    fn sort_layers(&mut self, writer: &mut Writer, blended: &mut Vec<Command>) {
        blended.clear();
        let layers = &self.layers;
        self.ranking.rank(layers.iter().map(|layer| rising(-layer.distance)).zip(0..));
        // Instances are drawn in order, so neighbours that are alike can share a draw.
        for (first, alike) in self.ranking.runs(|a, b| layers[a].surface == layers[b].surface) {
            let start = writer.instances.len();
            writer.instances.extend(alike.map(|index| layers[index].slot));
            writer.add_draws(layers[first].surface, start..writer.instances.len(), blended);
        }
    }
}

impl<'a> Inputs<'a> {
    fn ready_groups(self) -> impl Iterator<Item = (&'a Group, u32, &'a [GpuPart])> {
        let groups = self.scene.groups.iter().zip(self.models);
        groups
            .filter(move |(_, model)| self.store.is_ready(**model))
            .map(move |(group, &model)| (group, model as u32, &self.store.model(model).parts[..]))
    }

    #[inline]
    fn cull(self, group: &Group, frustum: &Frustum, mut keep: impl FnMut(u32, &Object)) {
        for &slot in &group.members {
            let object = &self.scene.objects[slot as usize];
            let center = self.lens.relative(object.position) + object.center;
            if object.visible && frustum.touches(center, object.radius) {
                keep(slot, object);
            }
        }
    }

    fn is_mirrored(self, slot: u32) -> bool {
        self.scene.objects[slot as usize].mirrored
    }

    fn is_part_mirrored(self, slot: u32, part: u32) -> bool {
        self.is_mirrored(slot) != self.scene.is_flipped(slot, part)
    }

    /// The middle of a part of an object at rest, from the camera.
    fn part_center(self, slot: u32, part: &GpuPart) -> Vec3 {
        let position = self.scene.objects[slot as usize].position;
        self.lens.relative(position)
            + self.scene.records.items()[slot as usize].basis() * part.center
    }
}

/// Appends to the arrays that the GPU reads.
struct Writer<'a> {
    inputs: Inputs<'a>,
    instances: &'a mut Vec<u32>,
    draws: &'a mut Vec<DrawRecord>,
}

impl Writer<'_> {
    fn gather_casters(&mut self, frustum: &Frustum, commands: &mut Vec<Command>) {
        let inputs = self.inputs;
        for (group, model, _) in inputs.ready_groups() {
            let start = self.instances.len();
            inputs.cull(group, frustum, |slot, object| {
                let is_faint = || inputs.scene.details[slot as usize].opacity < 0.5;
                if object.casts_shadow && !(object.is_special && is_faint()) {
                    self.instances.push(slot);
                }
            });
            self.add_parts(model, start..self.instances.len(), frustum, commands, |variant| {
                variant.is_triangles().then(|| variant.shadow())
            });
        }
    }

    fn add_outline(&mut self, slot: u32, model: u32, commands: &mut Vec<Command>) {
        let (instance, first_draw) = (self.instances.len(), self.draws.len());
        self.instances.push(slot);
        for (part, own) in (0..).zip(&self.inputs.store.model(model as usize).parts) {
            let variant = own.variant.mark().mirrored(self.inputs.is_part_mirrored(slot, part));
            self.add_draws(Surface { model, part, variant }, instance..instance + 1, commands);
        }
        let outline = self.inputs.scene.details[slot as usize].outline;
        self.draws[first_draw..].iter_mut().for_each(|draw| draw.outline = outline);
    }

    /// Draws, for a run of the instance list, each part of a model that `choose` accepts.
    fn add_parts(
        &mut self,
        model: u32,
        run: Range<usize>,
        frustum: &Frustum,
        commands: &mut Vec<Command>,
        choose: impl Fn(Variant) -> Option<Variant>,
    ) {
        let inputs = self.inputs;
        let parts = &inputs.store.model(model as usize).parts;
        let lone = match self.instances[run.clone()] {
            [] => return,
            [slot] => Some(slot),
            _ => None,
        };
        // A lone, still model of many parts is often a whole level, most of it out of sight.
        let is_still = |slot: &u32| inputs.scene.details[*slot as usize].palette.is_none();
        let still = lone.filter(|slot| parts.len() > 1 && is_still(slot));
        for (part, own) in (0..).zip(parts) {
            let in_sight = still.is_none_or(|slot| {
                let stretch = inputs.scene.records.items()[slot as usize].stretch;
                frustum.touches(inputs.part_center(slot, own), own.radius * stretch)
            });
            let is_flipped = lone.is_some_and(|slot| inputs.scene.is_flipped(slot, part));
            if in_sight && let Some(variant) = choose(own.variant.mirrored(is_flipped)) {
                self.add_draws(Surface { model, part, variant }, run.clone(), commands);
            }
        }
    }

    fn add_draws(&mut self, surface: Surface, run: Range<usize>, commands: &mut Vec<Command>) {
        let Surface { model, part, variant } = surface;
        let own = &self.inputs.store.model(model as usize).parts[part as usize];
        let material = if variant.uses_material() { own.material.serial } else { 0 };
        let order =
            (u64::from(variant.0) << 48) | (u64::from(material) << 16) | own.block.page as u64;
        let (start, end) = (run.start as u32, run.end as u32);
        for first in (start..end).step_by(MAX_INSTANCES as usize) {
            let (draw, instances) = (self.draws.len() as u32, MAX_INSTANCES.min(end - first));
            commands.push(Command { order, variant, model, part, draw, instances });
            self.draws.push(DrawRecord {
                instances: first,
                matrix_row: own.matrix_row,
                skinned: own.skinned.into(),
                base_vertex: own.block.base_vertex(),
                morphs: own.block.morphs,
                morph_targets: own.morph_targets,
                first_weight: own.first_weight,
                outline: 0,
            });
        }
    }
}
