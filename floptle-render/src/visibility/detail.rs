//! Chooses each object's detail levels by the size of a pixel where it is.
//!
//! That size is kept above the slot, as a step on a logarithmic scale. Once a group's objects are
//! sorted by it, each level of each part is a run of them, and so one draw. Runs overlap, and
//! `mesh.wgsl` has the new level rise through the old there, which needs no pipeline of its own.

use std::hint::black_box;
use std::ops::Range;

use glam::Vec3;

use super::writer::{DrawKey, Writer};
use super::{Command, Lens, Lists};
use crate::View;
use crate::store::{GpuGroup, GpuPart};

/// There are 64 steps to a doubling, and two levels overlap for this many. `mesh.wgsl` agrees.
const OVERLAP: u32 = 16;
const LAST_STEP: u32 = u32::MAX >> Lists::SLOT_BITS;

/// How a list chooses.
#[derive(Clone, Copy)]
pub(super) struct Detail {
    /// How far a level may stray, one unit from the camera.
    pub(super) tolerance: f32,
    /// Whether levels overlap.
    pub(super) is_smooth: bool,
}

impl Detail {
    pub(super) const FULL: Self = Self { tolerance: 0.0, is_smooth: false };

    pub(super) fn of(view: &View, lens: &Lens, is_smooth: bool) -> Self {
        let pixel = lens.half_size.y * 2.0 / view.scene_size()[1] as f32;
        Self { tolerance: pixel * view.effects.lod_threshold.max(0.0), is_smooth }
    }

    /// The step, above a slot's bits, of a model that is `distance` away and enlarged by `stretch`.
    pub(super) fn mark(self, lens: &Lens, own: &GpuGroup, distance: f32, stretch: f32) -> u32 {
        let distance = if lens.orthographic { 1.0 } else { distance.max(0.0) };
        let step = if own.least_error > 0.0 {
            step_of(own, self.tolerance * distance / stretch)
        } else {
            0
        };
        step.min(LAST_STEP) << Lists::SLOT_BITS
    }
}

/// A float's high bits are near enough to its logarithm.
fn step_of(own: &GpuGroup, size: f32) -> u32 {
    let [size, least] = [size.max(0.0), own.least_error].map(|it| it.to_bits() >> 17);
    if size == 0 { 0 } else { (size + OVERLAP + 1).saturating_sub(least) }
}

/// The step at which each of a part's levels has wholly come.
fn arrivals(own: &GpuGroup, part: &GpuPart) -> impl Iterator<Item = u32> {
    (0..part.geometry.levels.len()).scan(0, |last, level| {
        *last = step_of(own, part.error(level)).max(*last + OVERLAP);
        Some(*last)
    })
}

pub(super) struct Levels {
    /// Gives a run of objects their steps, if they have none, and sorts it.
    pub(super) sort: fn(&mut Writer, &GpuGroup, Range<usize>),
    /// Draws a part of such a run.
    pub(super) add: fn(&mut Writer, DrawKey, Range<usize>, &mut Vec<Command>),
    /// The one level that a word shows.
    pub(super) choose: fn(&GpuGroup, &GpuPart, u32) -> u8,
}

/// Only a model's file has levels, in a page.
static FLOPTLE_PART_GLTF: Option<&Levels> = Some(&Levels { sort, add, choose });

impl Writer<'_> {
    /// How to draw a group's levels, if it has any and they are wanted.
    #[inline]
    pub(super) fn levels(&self, own: &GpuGroup) -> Option<&'static Levels> {
        if own.least_error > 0.0 && self.detail.tolerance > 0.0 {
            *black_box(&FLOPTLE_PART_GLTF)
        } else {
            None
        }
    }

    /// An object's slot, with the step of a sphere of it that is measured from the camera.
    pub(super) fn marked(&self, own: &GpuGroup, slot: u32, (center, radius): (Vec3, f32)) -> u32 {
        let scene = self.inputs.scene;
        // An outline is drawn from the full mesh, and must meet its depth.
        if scene.objects[slot as usize].is_special {
            return slot;
        }
        let stretch = scene.records.items()[slot as usize].stretch;
        slot | self.detail.mark(self.inputs.lens, own, center.length() - radius, stretch)
    }
}

fn sort(writer: &mut Writer, own: &GpuGroup, run: Range<usize>) {
    for at in run.clone().take(if writer.scatter == 0 { usize::MAX } else { 0 }) {
        let (slot, inputs) = (writer.instances[at], writer.inputs);
        let (center, radius) = inputs.sphere(own, slot);
        let center = inputs.lens.relative(inputs.scene.objects[slot as usize].position) + center;
        writer.instances[at] = writer.marked(own, slot, (center, radius));
    }
    writer.instances[run].sort_unstable();
}

fn add(writer: &mut Writer, key: DrawKey, run: Range<usize>, commands: &mut Vec<Command>) {
    let own = &writer.inputs.groups[key.group as usize];
    let part = &own.parts[key.part as usize];
    let (early, late) =
        if writer.detail.is_smooth { (OVERLAP, 0) } else { (OVERLAP / 2, OVERLAP / 2) };
    let mut come = 0_u32;
    for (level, gone) in (0..).zip(arrivals(own, part).chain([0xFFFF])) {
        let [start, end] = [come.saturating_sub(early), gone - late].map(|step| {
            run.start
                + writer.instances[run.clone()].partition_point(|it| it >> Lists::SLOT_BITS < step)
        });
        if start < end && !part.geometry.indices(level).is_empty() {
            let first_draw = writer.draws.len();
            commands.push(writer.add_draw(DrawKey { level, ..key }, start..end));
            for draw in writer.draws[first_draw..].iter_mut().filter(|_| writer.detail.is_smooth) {
                (draw.steps, draw.sink) = (come | gone << 16, writer.detail.tolerance * 1.25);
            }
        }
        come = gone;
    }
}

fn choose(own: &GpuGroup, part: &GpuPart, word: u32) -> u8 {
    arrivals(own, part).take_while(|come| come - OVERLAP / 2 <= word >> Lists::SLOT_BITS).count()
        as u8
}
