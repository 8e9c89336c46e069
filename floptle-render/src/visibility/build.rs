//! Culls a scene's objects, and gathers what is left into draws.

use std::ops::Range;

use glam::Vec3;

use super::lists::DrawRecord;
use super::{Command, Culling, Frustum, Lens, Lists, Ranking};
use crate::scene::groups::Group;
use crate::scene::object::{Details, Object};
use crate::store::{GpuGroup, GpuPart, Variant};
use crate::{Layers, Scene, View};

/// What the lists are made from.
#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    pub(crate) scene: &'a Scene,
    /// For each of the scene's groups.
    pub(crate) groups: &'a [GpuGroup],
    pub(crate) lens: &'a Lens,
}

/// A part of a group, as it is to be drawn.
#[derive(Clone, Copy, PartialEq)]
struct DrawKey {
    group: u32,
    part: u32,
    variant: Variant,
}

/// A translucent part of one object, waiting to be sorted.
struct Translucent {
    distance: f32,
    slot: u32,
    key: DrawKey,
}

/// Holds the memory that building needs, so that a steady frame allocates none.
#[derive(Default)]
pub(crate) struct Builder {
    ranking: Ranking,
    unsorted: Vec<Command>,
    translucent: Vec<Translucent>,
    /// The objects of one group that face the other way from the rest.
    mirrored: Vec<u32>,
    /// Those whose pose turns only some parts so, and which are therefore drawn alone.
    flipped: Vec<u32>,
    /// The slot and group of each outlined object.
    outlined: Vec<(u32, u32)>,
}

impl Builder {
    /// Fills the camera's lists, and says how many objects it sees.
    pub(crate) fn build(&mut self, inputs: Inputs, view: &View, lists: &mut Lists) -> u32 {
        let Lists { instances, draws, phases: [opaque, translucent, outlined], distances, .. } =
            lists;
        let mut writer = Writer::new(inputs, &inputs.lens.clip_from_world, instances, draws);
        let seen = self.gather_seen(&mut writer, view);
        self.sort_into(opaque);
        self.sort_translucent(&mut writer, translucent, distances);
        outlined.clear();
        for (slot, group) in self.outlined.drain(..) {
            writer.add_outline(slot, group, outlined);
        }
        seen
    }

    /// Fills the first list with all that another point of view shows.
    pub(crate) fn cull(&mut self, inputs: Inputs, culling: &Culling, lists: &mut Lists) {
        let Lists { instances, draws, phases: [commands, ..], .. } = lists;
        let mut writer = Writer::new(inputs, &culling.clip_from_world, instances, draws);
        if let Some(reach) = culling.reach {
            writer.frustum = writer.frustum.within(&culling.clip_from_world, reach);
        }
        let (frustum, casters_only) = (writer.frustum, culling.casters_only);
        for (index, group, own) in inputs.shown_groups() {
            let start = writer.instances.len();
            inputs.cull(group, own, &frustum, culling.layers, |slot, object| {
                let details = &inputs.scene.details[slot as usize];
                let is_shown = || match casters_only {
                    true => details.can_cast(),
                    false => details.opacity > 0.0 && details.viewer.is_none(),
                };
                if object.is_special && !is_shown() {
                } else if !casters_only {
                    self.sort_by_winding(writer.instances, slot, object, details);
                } else if object.casts_shadow {
                    writer.instances.push(slot);
                }
            });
            self.add_runs(&mut writer, index, start, |variant| match casters_only {
                true => variant.casts_shadow().then(|| variant.both_faces()),
                false => Some(variant),
            });
        }
        self.sort_into(commands);
    }

    /// Moves the commands gathered so far into a list, with those that share state together.
    fn sort_into(&mut self, commands: &mut Vec<Command>) {
        self.ranking.rank(self.unsorted.iter().map(|command| command.order).zip(0..));
        commands.clear();
        self.ranking.indices().for_each(|index| push(commands, self.unsorted[index]));
        self.unsorted.clear();
    }

    fn gather_seen(&mut self, writer: &mut Writer, view: &View) -> u32 {
        let (inputs, frustum, mut seen) = (writer.inputs, writer.frustum, 0);
        self.translucent.clear();
        for (index, group, own) in inputs.shown_groups() {
            let any_translucent = own.parts.iter().any(|part| part.variant.is_translucent());
            let start = writer.instances.len();
            inputs.cull(group, own, &frustum, view.layers, |slot, object| {
                if !(object.is_special || object.mirrored || any_translucent) {
                    seen += 1;
                    return writer.instances.push(slot);
                }
                let details = &inputs.scene.details[slot as usize];
                if details.opacity == 0.0 || details.viewer.is_some_and(|it| it != view.viewer) {
                    return;
                }
                seen += 1;
                if details.outline != 0 {
                    self.outlined.push((slot, index));
                }
                let is_faded = details.opacity < 1.0 && own.uses & Group::FADED != 0;
                if is_faded || any_translucent {
                    self.add_translucent(inputs, index, slot, is_faded);
                }
                if !is_faded {
                    self.sort_by_winding(writer.instances, slot, object, details);
                }
            });
            self.add_runs(writer, index, start, |variant| {
                (!variant.is_translucent()).then_some(variant)
            });
        }
        seen
    }

    fn sort_by_winding(
        &mut self,
        plain: &mut Vec<u32>,
        slot: u32,
        object: &Object,
        details: &Details,
    ) {
        match (details.has_flipped_parts, object.mirrored) {
            (true, _) => self.flipped.push(slot),
            (_, true) => self.mirrored.push(slot),
            _ => plain.push(slot),
        }
    }

    /// Draws a group's objects: those listed from `start` on, and then those that face another way.
    fn add_runs(
        &mut self,
        writer: &mut Writer,
        group: u32,
        start: usize,
        choose: impl Fn(Variant) -> Option<Variant>,
    ) {
        let middle = writer.instances.len();
        writer.add_parts(group, start..middle, &mut self.unsorted, &choose);
        if self.mirrored.is_empty() && self.flipped.is_empty() {
            return;
        }
        writer.instances.append(&mut self.mirrored);
        let end = writer.instances.len();
        writer.instances.append(&mut self.flipped);
        let alone = (end..writer.instances.len()).map(|at| at..at + 1);
        for run in std::iter::once(middle..end).chain(alone) {
            writer.add_parts(group, run, &mut self.unsorted, &choose);
        }
    }

    fn add_translucent(&mut self, inputs: Inputs, group: u32, slot: u32, is_faded: bool) {
        let (parts, first) = (&inputs.groups[group as usize].parts, self.translucent.len());
        let nearer = inputs.scene.details[slot as usize].viewer.map_or(0.0, |_| 1e3);
        let distance = |part| inputs.part_center(slot, part).dot(inputs.lens.forward()) - nearer;
        let mut furthest = f32::NEG_INFINITY;
        for (part, own) in (0..).zip(parts).filter(|it| is_faded || it.1.variant.is_translucent()) {
            let variant = inputs.facing(group, slot, own);
            let variant = if is_faded { variant.blended() } else { variant };
            // What writes depth comes before what blends.
            let distance = if variant.is_blended() { distance(own) } else { f32::INFINITY };
            furthest = furthest.max(distance);
            let key = DrawKey { group, part, variant };
            self.translucent.push(Translucent { distance, slot, key });
        }
        // A card or a box has no insides to show, and may be one of thousands in a draw.
        if let [only] = &parts[..]
            && only.geometry.block.indices.len()
                <= if only.variant.has(Variant::DOUBLE_SIDED) { 6 } else { 36 }
        {
            return;
        }
        for at in first..self.translucent.len() {
            let key = self.translucent[at].key;
            if let Some(variant) = key.variant.depth_first() {
                // Unless it is faded it hides all behind it, so like parts can go first, together.
                let first = 1e38 / (key.part + 1) as f32;
                let distance = if is_faded { furthest.min(1e30).next_up() } else { first };
                self.translucent.push(Translucent {
                    distance,
                    slot,
                    key: DrawKey { variant, ..key },
                });
            }
        }
    }

    fn sort_translucent(
        &mut self,
        writer: &mut Writer,
        commands: &mut Vec<Command>,
        distances: &mut Vec<f32>,
    ) {
        let all = &self.translucent;
        self.ranking.rank(all.iter().map(|each| Ranking::rising(-each.distance)).zip(0..));
        commands.clear();
        distances.clear();
        distances.extend(self.ranking.indices().map(|index| all[index].distance));
        // Instances are drawn in order, so neighbours that are alike can share a draw.
        for (first, alike) in self.ranking.runs(|a, b| all[a].key == all[b].key) {
            let start = writer.instances.len();
            writer.instances.extend(alike.map(|index| all[index].slot));
            push(commands, writer.add_draw(all[first].key, start..writer.instances.len()));
        }
    }
}

/// Appends a command, and numbers its items on from the last's.
fn push(commands: &mut Vec<Command>, command: Command) {
    let first_item = commands.last().map_or(0, |last| last.first_item + last.items);
    commands.push(Command { first_item, ..command });
}

impl<'a> Inputs<'a> {
    pub(crate) fn shown_groups(self) -> impl Iterator<Item = (u32, &'a Group, &'a GpuGroup)> {
        let all = (0..).zip(&self.scene.groups.all).zip(self.groups);
        all.filter(|(_, own)| !own.parts.is_empty())
            .filter_map(|((index, group), own)| Some((index, group.as_ref()?, own)))
    }

    #[inline]
    fn cull(
        self,
        group: &Group,
        own: &GpuGroup,
        frustum: &Frustum,
        layers: Layers,
        mut keep: impl FnMut(u32, &Object),
    ) {
        for &slot in &group.members {
            let object = &self.scene.objects[slot as usize];
            let (center, radius) = match own.has_plain_bounds {
                true => (object.center, object.radius),
                false => self.sphere(own, slot),
            };
            let center = self.lens.relative(object.position) + center;
            if object.visible && object.layers.meets(layers) && frustum.touches(center, radius) {
                keep(slot, object);
            }
        }
    }

    /// The sphere around an object whose mesh changes, or whose shader moves its vertices.
    #[inline(never)]
    pub(crate) fn sphere(self, own: &GpuGroup, slot: u32) -> (Vec3, f32) {
        let (object, record) =
            (&self.scene.objects[slot as usize], &self.scene.records.items()[slot as usize]);
        let (center, radius) = match own.mesh_sphere {
            Some((center, radius)) => (record.basis() * center, radius * record.stretch),
            None => (object.center, object.radius),
        };
        (center, own.reach.widen(radius))
    }

    /// A part's variant, wound as this object has it. Until the other pipeline is ready, a mirrored
    /// object is better seen inside out than not at all.
    fn facing(self, group: u32, slot: u32, part: &GpuPart) -> Variant {
        let is_ready = self.groups[group as usize].uses & Group::MIRRORED != 0;
        let is_mirrored = || {
            self.scene.objects[slot as usize].mirrored != self.scene.is_flipped(slot, part.index)
        };
        part.variant.mirrored(is_ready && is_mirrored())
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
    frustum: Frustum,
    instances: &'a mut Vec<u32>,
    draws: &'a mut Vec<DrawRecord>,
}

impl<'a> Writer<'a> {
    fn new(
        inputs: Inputs<'a>,
        clip_from_world: &glam::Mat4,
        instances: &'a mut Vec<u32>,
        draws: &'a mut Vec<DrawRecord>,
    ) -> Self {
        instances.clear();
        draws.clear();
        Self { inputs, frustum: Frustum::new(clip_from_world), instances, draws }
    }

    fn add_outline(&mut self, slot: u32, group: u32, commands: &mut Vec<Command>) {
        let (instance, first_draw) = (self.instances.len(), self.draws.len());
        self.instances.push(slot);
        for (part, own) in (0..).zip(&self.inputs.groups[group as usize].parts) {
            let variant = self.inputs.facing(group, slot, own);
            push(commands, self.add_draw(DrawKey { group, part, variant }, instance..instance + 1));
        }
        let outline = self.inputs.scene.details[slot as usize].outline;
        self.draws[first_draw..].iter_mut().for_each(|draw| draw.outline = outline);
    }

    /// Draws, for a run of objects that face the same way, each part that `choose` accepts.
    fn add_parts(
        &mut self,
        group: u32,
        run: Range<usize>,
        commands: &mut Vec<Command>,
        choose: &dyn Fn(Variant) -> Option<Variant>,
    ) {
        let (inputs, own) = (self.inputs, &self.inputs.groups[group as usize]);
        let Some(&slot) = self.instances[run.clone()].first() else { return };
        // A lone, still model of many parts is often a whole level, most of it out of sight.
        let culls_parts = run.len() == 1
            && own.parts.len() > 1
            && inputs.scene.records.items()[slot as usize].billboard().is_none()
            && inputs.scene.details[slot as usize].palette.is_none();
        for (index, part) in (0..).zip(&own.parts) {
            let is_in_sight = !culls_parts || {
                let radius = part.radius * inputs.scene.records.items()[slot as usize].stretch;
                self.frustum
                    .touches(inputs.part_center(slot, part), part.material.reach.widen(radius))
            };
            if is_in_sight && let Some(variant) = choose(inputs.facing(group, slot, part)) {
                commands.push(self.add_draw(DrawKey { group, part: index, variant }, run.clone()));
            }
        }
    }

    fn add_draw(
        &mut self,
        DrawKey { group, part, variant }: DrawKey,
        run: Range<usize>,
    ) -> Command {
        let own = &self.inputs.groups[group as usize].parts[part as usize];
        let (material, block) = (&own.material, &own.geometry.block);
        let shader = material.shader.as_ref().map_or(0, |shader| shader.serial);
        let order = (u64::from(variant.0) << 54)
            | (u64::from(shader % (1 << 12)) << 42)
            | (u64::from(material.serial % (1 << 30)) << 12)
            | (block.vertex_page as u64 % (1 << 12));
        let (draw, items) = (self.draws.len() as u32, run.len() as u32);
        // Past the most draws the frame is refused, so there is no need to write them all.
        let room = Lists::MAX_DRAWS.saturating_sub(self.draws.len());
        for first in
            (0..items.saturating_mul(own.copies)).step_by(1 << Lists::INSTANCE_BITS).take(room)
        {
            self.draws.push(DrawRecord {
                instances: run.start as u32,
                first,
                copies: own.copies,
                matrix_row: own.matrix_row,
                vertices: block.words.start,
                vertex_count: block.vertex_count,
                lists: own.lists,
                morph_targets: own.morph_targets,
                first_weight: own.first_weight,
                outline: 0,
            });
        }
        Command { order, variant, group, part, draw, first_item: 0, items }
    }
}
