//! Appends to the arrays that the GPU reads.

use std::ops::Range;

use super::detail::Detail;
use super::lists::DrawRecord;
use super::{Command, Frustum, Inputs, Lists};
use crate::store::Variant;

/// A part of a group, as it is to be drawn.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct DrawKey {
    pub(super) group: u32,
    pub(super) part: u32,
    pub(super) variant: Variant,
    pub(super) level: u8,
    /// `Draw.scatter`.
    pub(super) scatter: u32,
}

pub(super) struct Writer<'a> {
    pub(super) inputs: Inputs<'a>,
    pub(super) frustum: Frustum,
    pub(super) detail: Detail,
    /// `Draw.scatter`, while the words that are added are a scatter's batches.
    pub(super) scatter: u32,
    pub(super) instances: &'a mut Vec<u32>,
    pub(super) draws: &'a mut Vec<DrawRecord>,
}

/// Appends a command, and numbers its items on from the last's.
pub(super) fn push(commands: &mut Vec<Command>, command: Command) {
    let first_item = commands.last().map_or(0, |last| last.first_item + last.items);
    commands.push(Command { first_item, ..command });
}

impl<'a> Writer<'a> {
    pub(super) fn new(
        inputs: Inputs<'a>,
        (frustum, detail): (Frustum, Detail),
        instances: &'a mut Vec<u32>,
        draws: &'a mut Vec<DrawRecord>,
    ) -> Self {
        instances.clear();
        draws.clear();
        Self { inputs, frustum, detail, scatter: 0, instances, draws }
    }

    /// The slot of the object that a word draws.
    pub(super) fn slot_of(&self, word: u32) -> u32 {
        (if self.scatter == 0 { word } else { self.scatter }) & Lists::SLOT_MASK
    }

    pub(super) fn add_outline(&mut self, slot: u32, group: u32, commands: &mut Vec<Command>) {
        let (instance, first_draw) = (self.instances.len(), self.draws.len());
        self.instances.push(slot);
        for (part, own) in (0..).zip(&self.inputs.groups[group as usize].parts) {
            let variant = self.inputs.facing(group, slot, own);
            let key = DrawKey { group, part, variant, level: 0, scatter: 0 };
            push(commands, self.add_draw(key, instance..instance + 1));
        }
        let outline = self.inputs.scene.details[slot as usize].outline;
        self.draws[first_draw..].iter_mut().for_each(|draw| draw.outline = outline);
    }

    /// Draws, for a run of objects that face the same way, each part that `choose` accepts.
    pub(super) fn add_parts(
        &mut self,
        group: u32,
        run: Range<usize>,
        commands: &mut Vec<Command>,
        choose: &dyn Fn(Variant) -> Option<Variant>,
    ) {
        let (inputs, own, scatter) =
            (self.inputs, &self.inputs.groups[group as usize], self.scatter);
        let Some(slot) = self.instances[run.clone()].first().map(|&word| self.slot_of(word)) else {
            return;
        };
        let record = &inputs.scene.records.items()[slot as usize];
        // A lone, still model of many parts is often a whole level, most of it out of sight.
        let culls_parts = run.len() == 1
            && own.parts.len() > 1
            && scatter == 0
            && record.billboard().is_none()
            && inputs.scene.details[slot as usize].palette.is_none();
        let levels = self.levels(own);
        levels.inspect(|levels| (levels.sort)(self, own, run.clone()));
        for (index, part) in (0..).zip(&own.parts) {
            let Some(variant) = choose(inputs.facing(group, slot, part)) else { continue };
            let (key, mut run) =
                (DrawKey { group, part: index, variant, level: 0, scatter }, run.clone());
            let levels = levels.filter(|_| !part.geometry.levels.is_empty());
            if culls_parts {
                let radius = part.material.reach.widen(part.radius * record.stretch);
                let center = inputs.part_center(slot, part);
                if !self.frustum.touches(center, radius) {
                    continue;
                } else if levels.is_some() {
                    run = self.instances.len()..self.instances.len() + 1;
                    self.instances.push(self.marked(own, slot, (center, radius)));
                }
            }
            match levels {
                Some(levels) => (levels.add)(self, key, run, commands),
                None => commands.push(self.add_draw(key, run)),
            }
        }
    }

    pub(super) fn add_draw(&mut self, key: DrawKey, run: Range<usize>) -> Command {
        let DrawKey { group, part, variant, level, scatter } = key;
        let own = &self.inputs.groups[group as usize].parts[part as usize];
        let (material, block) = (&own.material, &own.geometry.block);
        let shader = material.shader.as_ref().map_or(0, |shader| shader.serial);
        let order = (u64::from(variant.0) << 54)
            | (u64::from(shader % (1 << 12)) << 42)
            | (u64::from(material.serial % (1 << 30)) << 12)
            | (block.vertex_page as u64 % (1 << 12));
        let (draw, items) = (self.draws.len() as u32, run.len() as u32);
        let per_item = own.copies * (scatter >> Lists::SLOT_BITS).max(1);
        // Past the most draws the frame is refused, so there is no need to write them all.
        let room = Lists::MAX_DRAWS.saturating_sub(self.draws.len());
        for first in
            (0..items.saturating_mul(per_item)).step_by(1 << Lists::INSTANCE_BITS).take(room)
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
                scatter,
                steps: 0,
                sink: 0.0,
            });
        }
        Command { order, variant, group, part, level, per_item, draw, first_item: 0, items }
    }
}
