//! Adds each bus to its parent, through its effects.

use std::hint::black_box;

use super::effects::{self, Rack};
use super::{BLOCK, Block, add_scaled};
use crate::{BusId, Effect, EffectKind, Frame, Routing};

static FLOPTLE_PART_DSP: Option<fn() -> Box<dyn Rack>> = Some(effects::new_rack);

const USUAL_BUSES: usize = 64;
/// Effects rest once nothing above this level has come out for longer than the longest delay.
const SILENCE: f32 = 1e-5;
const TAIL_SECONDS: f32 = 2.5;

pub(super) struct Buses {
    /// The master is first.
    all: Vec<Bus>,
    /// How far the deepest is from the master, unless a route has changed since that was worked out.
    deepest: Option<usize>,
}

struct Bus {
    routing: Routing,
    depth: usize,
    gain: f32,
    rack: Option<Box<dyn Rack>>,
    sum: [Frame; BLOCK],
    /// Whether anything has been added in this block, and whether the last gave anything.
    has_input: bool,
    was_sounding: bool,
    /// Seconds for which its effects have yet to run.
    tail: f32,
    /// The peak of its last block, if another bus listens to it.
    level: Option<f32>,
}

impl Buses {
    pub(super) fn new() -> Self {
        let mut buses = Self { all: Vec::with_capacity(USUAL_BUSES), deepest: None };
        buses.bus(BusId::MASTER);
        buses
    }

    fn bus(&mut self, BusId(index): BusId) -> &mut Bus {
        while self.all.len() <= index {
            self.deepest = None;
            self.all.push(Bus {
                routing: Routing { parent: BusId::MASTER, gain: 1.0, sidechain: None },
                depth: 0,
                gain: 1.0,
                rack: None,
                sum: [[0.0; 2]; BLOCK],
                has_input: false,
                was_sounding: false,
                tail: 0.0,
                level: None,
            });
        }
        &mut self.all[index]
    }

    pub(super) fn route(&mut self, id: BusId, routing: Routing) {
        self.bus(routing.parent);
        routing.sidechain.map(|heard| self.bus(heard).level.get_or_insert(0.0));
        if std::mem::replace(&mut self.bus(id).routing, routing).parent != routing.parent {
            self.deepest = None;
        }
    }

    pub(super) fn set_effect(&mut self, id: BusId, effect: Effect, rate: f32) {
        if let Some(new_rack) = black_box(&FLOPTLE_PART_DSP) {
            let bus = self.bus(id);
            bus.rack.get_or_insert_with(new_rack).set(effect, rate);
        }
    }

    pub(super) fn remove_effect(&mut self, id: BusId, kind: EffectKind) {
        self.bus(id).rack.iter_mut().for_each(|rack| rack.remove(kind));
    }

    /// The sum of this block, to add to.
    pub(super) fn input(&mut self, id: BusId) -> &mut [Frame] {
        let bus = self.bus(id);
        bus.has_input = true;
        &mut bus.sum
    }

    /// Ends the block, with the master's frames in `output`.
    pub(super) fn finish(&mut self, block: Block, output: &mut [Frame]) {
        output.fill([0.0; 2]);
        for depth in (0..=self.deepest.unwrap_or_else(|| self.measure())).rev() {
            for index in 0..self.all.len() {
                if self.all[index].depth == depth {
                    self.pass_on(index, block, output);
                }
            }
        }
    }

    fn measure(&mut self) -> usize {
        let (count, mut deepest) = (self.all.len(), 0);
        for index in 0..count {
            let outer = |&at: &usize| (at > 0).then(|| self.all[at].routing.parent.0);
            // A mix makes no loop, and this ends all the same if there is one.
            self.all[index].depth =
                std::iter::successors(Some(index), outer).take(count).count() - 1;
            deepest = deepest.max(self.all[index].depth);
        }
        *self.deepest.insert(deepest)
    }

    fn pass_on(&mut self, index: usize, block: Block, output: &mut [Frame]) {
        let heard =
            self.all[index].routing.sidechain.and_then(|BusId(other)| self.all[other].level);
        let bus = &mut self.all[index];
        let (has_input, is_waking) = (std::mem::take(&mut bus.has_input), !bus.was_sounding);
        bus.was_sounding = has_input || bus.tail > 0.0;
        bus.level = bus.level.and(Some(0.0));
        if !bus.was_sounding {
            return;
        } else if is_waking {
            bus.gain = bus.routing.gain;
        }
        let mut sum = std::mem::replace(&mut bus.sum, [[0.0; 2]; BLOCK]);
        let frames = &mut sum[..block.length];
        if let Some(rack) = &mut bus.rack {
            rack.process(frames, block.rate, heard.unwrap_or(0.0), is_waking);
            let left = bus.tail - block.length as f32 / block.rate;
            bus.tail = if has_input || peak(frames) > SILENCE { TAIL_SECONDS } else { left };
        }
        bus.level = bus.level.map(|_| peak(frames) * bus.gain);
        let (gain, parent) = (bus.gain, bus.routing.parent);
        let slope = block.glide(&mut bus.gain, bus.routing.gain);
        add_scaled(
            if index == 0 { output } else { self.input(parent) },
            frames,
            [gain; 2],
            [slope; 2],
        );
    }
}

fn peak(frames: &[Frame]) -> f32 {
    frames.as_flattened().iter().fold(0.0, |peak, sample| peak.max(sample.abs()))
}
