//! Culls a scene's objects, and gathers what is left into draws.

use super::detail::Detail;
use super::scatters::Wanted;
use super::writer::{DrawKey, Writer, push};
use super::{Candidates, Command, Culling, Frustum, Inputs, Lists, Ranking};
use crate::View;
use crate::scene::groups::Group;
use crate::scene::object::{Details, Object};
use crate::store::Variant;

/// A translucent part of one object, waiting to be sorted.
struct Translucent {
    distance: f32,
    /// Its slot, or a scatter's batch.
    word: u32,
    key: DrawKey,
}

/// Holds the memory that building needs, so that a steady frame allocates none.
#[derive(Default)]
pub(crate) struct Builder {
    ranking: Ranking,
    candidates: Candidates,
    pub(super) unsorted: Vec<Command>,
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
        let choice =
            (Frustum::new(&inputs.lens.clip_from_world), Detail::of(view, inputs.lens, true));
        let mut writer = Writer::new(inputs, choice, instances, draws);
        let seen = self.gather_seen(&mut writer, view);
        self.add_scatters(&mut writer, view.layers, Wanted::Seen);
        self.sort_into(opaque);
        self.sort_translucent(&mut writer, translucent, distances);
        outlined.clear();
        for (slot, group) in self.outlined.drain(..) {
            writer.add_outline(slot, group, outlined);
        }
        seen
    }

    /// Fills the first list with all that another point of view shows.
    pub(crate) fn cull(
        &mut self,
        inputs: Inputs,
        view: &View,
        culling: &Culling,
        lists: &mut Lists,
    ) {
        let Lists { instances, draws, phases: [commands, ..], .. } = lists;
        let (frustum, casters_only) =
            (Frustum::new(&culling.clip_from_world), culling.casters_only);
        // A shadow has the levels that the camera sees, but a lamp's is kept while that moves.
        let (frustum, detail) = match culling.reach {
            Some(reach) => (frustum.within(&culling.clip_from_world, reach), Detail::FULL),
            None => (frustum, Detail::of(view, inputs.lens, false)),
        };
        let mut writer = Writer::new(inputs, (frustum, detail), instances, draws);
        let wanted = if casters_only { Wanted::Casters } else { Wanted::All };
        let candidates = self.find(&writer);
        for (index, slots, own) in candidates.groups(inputs) {
            let start = writer.instances.len();
            inputs.cull(slots, own, &frustum, culling.layers, |slot, object| {
                let details = &inputs.scene.details[slot as usize];
                let is_shown = || match casters_only {
                    true => details.can_cast(),
                    false => details.opacity > 0.0 && details.viewer.is_none(),
                };
                if object.is_special && (details.is_scattered || !is_shown()) {
                } else if !casters_only {
                    self.sort_by_winding(writer.instances, slot, object, details);
                } else if object.casts_shadow {
                    writer.instances.push(slot);
                }
            });
            self.add_runs(&mut writer, index, start, |variant| wanted.choose(variant));
        }
        self.candidates = candidates;
        self.add_scatters(&mut writer, culling.layers, wanted);
        self.sort_into(commands);
    }

    /// Lends out the candidates, filled for a list.
    fn find(&mut self, writer: &Writer) -> Candidates {
        let mut candidates = std::mem::take(&mut self.candidates);
        candidates.find(writer.inputs, &|bounds| writer.inputs.may_see(&writer.frustum, bounds));
        candidates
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
        let candidates = self.find(writer);
        for (index, slots, own) in candidates.groups(inputs) {
            let any_translucent = own.parts.iter().any(|part| part.variant.is_translucent());
            let start = writer.instances.len();
            inputs.cull(slots, own, &frustum, view.layers, |slot, object| {
                if !(object.is_special || object.mirrored || any_translucent) {
                    seen += 1;
                    return writer.instances.push(slot);
                }
                let details = &inputs.scene.details[slot as usize];
                let is_anothers = details.viewer.is_some_and(|it| it != view.viewer);
                if details.opacity == 0.0 || details.is_scattered || is_anothers {
                    return;
                }
                seen += 1;
                if details.outline != 0 {
                    self.outlined.push((slot, index));
                }
                let is_faded = details.opacity < 1.0 && own.uses & Group::FADED != 0;
                if is_faded || any_translucent {
                    self.add_translucent(writer, index, slot, is_faded, None);
                }
                if !is_faded {
                    self.sort_by_winding(writer.instances, slot, object, details);
                }
            });
            self.add_runs(writer, index, start, |variant| Wanted::Seen.choose(variant));
        }
        self.candidates = candidates;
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
        let middle = writer.instances.len();
        writer.instances.append(&mut self.mirrored);
        let end = writer.instances.len();
        writer.instances.append(&mut self.flipped);
        let alone = (end..writer.instances.len()).map(|at| at..at + 1);
        for run in std::iter::once(middle..end).chain(alone) {
            writer.add_parts(group, run, &mut self.unsorted, &choose);
        }
    }

    /// A scatter's batch comes with its step, and with the one `distance` of all its parts.
    pub(super) fn add_translucent(
        &mut self,
        writer: &Writer,
        group: u32,
        word: u32,
        is_faded: bool,
        distance: Option<f32>,
    ) {
        let (inputs, slot, scatter) = (writer.inputs, writer.slot_of(word), writer.scatter);
        let (all, first) = (&inputs.groups[group as usize], self.translucent.len());
        let parts = &all.parts;
        let nearer = inputs.scene.details[slot as usize].viewer.map_or(0.0, |_| 1e3);
        let mut furthest = f32::NEG_INFINITY;
        for (part, own) in (0..).zip(parts).filter(|it| is_faded || it.1.variant.is_translucent()) {
            let (variant, center) =
                (inputs.facing(group, slot, own), inputs.part_center(slot, own));
            let variant = if is_faded { variant.blended() } else { variant };
            // What writes depth comes before what blends.
            let distance = match variant.is_blended() {
                true => distance.unwrap_or_else(|| center.dot(inputs.lens.forward()) - nearer),
                false => f32::INFINITY,
            };
            furthest = furthest.max(distance);
            // Two levels would blend twice, so these change at once.
            let level = writer.levels(all).map_or(0, |levels| {
                let radius = own.radius * inputs.scene.records.items()[slot as usize].stretch;
                (levels.choose)(
                    all,
                    own,
                    if scatter == 0 { writer.marked(all, slot, (center, radius)) } else { word },
                )
            });
            let key = DrawKey { group, part, variant, level, scatter };
            self.translucent.push(Translucent { distance, word, key });
        }
        // A card or a box has no insides to show, and may be one of thousands in a draw.
        if let [only] = &parts[..]
            && only.geometry.indices(0).len()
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
                    word,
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
            writer.instances.extend(alike.map(|index| all[index].word));
            push(commands, writer.add_draw(all[first].key, start..writer.instances.len()));
        }
    }
}
