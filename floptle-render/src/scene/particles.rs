//! Sparks, smoke and dust.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{DVec3, Vec3, Vec4};

use crate::{Color, Image, Layers, Picture, Shading, TextureHandle};

/// A source of particles, and the particles that it has let go. They stay behind when it moves.
///
/// Call [`Emitter::advance`] once a tick. The same calls always give the same particles.
#[derive(Clone, Debug, PartialEq)]
pub struct Emitter {
    /// Where particles are born.
    pub position: DVec3,
    /// How far from there they may be born.
    pub radius: f32,
    /// The way they leave.
    pub direction: Vec3,
    /// How many radians they may stray from that. At π they leave in every direction.
    pub spread: f32,
    /// How many are born each second.
    pub rate: f32,
    /// The least and greatest speed at birth.
    pub speed: [f32; 2],
    /// The shortest and longest life, in seconds.
    pub lifetime: [f32; 2],
    /// What is added to their velocity each second.
    pub gravity: Vec3,
    /// How quickly they slow down, as a share of their speed each second.
    pub drag: f32,
    /// The fastest that one turns, in radians a second. At 0 they all stay upright.
    pub spin: f32,
    /// Colours and opacities, spaced evenly from birth to death.
    pub colors: Vec<Color>,
    /// Widths, spaced evenly from birth to death.
    pub sizes: Vec<f32>,
    /// What each shows, or `None` for a soft dot.
    pub picture: Option<Arc<Picture>>,
    /// Shown in place of `picture`.
    pub texture: Option<TextureHandle>,
    /// A surface shader. Its `lighting` is not used.
    pub shading: Option<Arc<Shading>>,
    /// Which views show it.
    pub layers: Layers,
    /// Whether they add light, as fire does, rather than hide what is behind, as smoke does.
    pub additive: bool,
    /// Joins them into one ribbon, in order of birth. Its picture's top is at the newest.
    pub is_trail: bool,
    /// Those now alive.
    pub particles: Particles,
    #[doc(hidden)]
    pub _more: crate::More,
}

impl Default for Emitter {
    fn default() -> Self {
        Self {
            position: DVec3::ZERO,
            radius: 0.0,
            direction: Vec3::Y,
            spread: 0.4,
            rate: 30.0,
            speed: [1.0, 2.0],
            lifetime: [0.8, 1.2],
            gravity: Vec3::ZERO,
            drag: 0.0,
            spin: 0.0,
            colors: vec![Color::WHITE, Color::WHITE.with_alpha(0.0)],
            sizes: vec![0.2],
            picture: None,
            texture: None,
            shading: None,
            layers: Layers::FIRST,
            additive: false,
            is_trail: false,
            particles: Particles::default(),
            _more: crate::More::NONE,
        }
    }
}

/// An emitter's living particles, and the state of its random numbers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Particles {
    alive: Vec<Particle>,
    /// The part of a particle that the rate has earned but not yet spent.
    owed: f32,
    random: u64,
}

/// One living particle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Particle {
    /// Where it is.
    pub position: DVec3,
    velocity: Vec3,
    /// From 0 at birth to 1 at death.
    pub age: f32,
    pub(super) lifetime: f32,
    /// How far it has turned, in radians.
    pub angle: f32,
    pub(super) spin: f32,
}

impl Particles {
    /// The most that one emitter keeps alive. While it has this many, no more are born.
    pub const MAX: usize = 1 << 16;

    /// No particles yet, with random numbers of their own so that two emitters differ.
    pub fn seeded(seed: u64) -> Self {
        Self { random: seed, ..Self::default() }
    }

    /// Those now alive, oldest first.
    pub fn alive(&self) -> &[Particle] {
        &self.alive
    }

    /// How many are alive.
    pub fn len(&self) -> usize {
        self.alive.len()
    }

    /// Whether all have died.
    pub fn is_empty(&self) -> bool {
        self.alive.is_empty()
    }

    /// A number from `low` to `high`: a counter, hashed.
    fn between(&mut self, [low, high]: [f32; 2]) -> f32 {
        self.random = self.random.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let bits = xxhash_rust::xxh64::xxh64(&[], self.random) >> 40;
        low + (high - low) * (bits as f32 / (1 << 24) as f32)
    }

    /// A direction within `spread` radians of `axis`, each as likely as any other.
    fn direction(&mut self, axis: Vec3, spread: f32) -> Vec3 {
        let along = self.between([libm::cosf(spread.min(TAU / 2.0)), 1.0]);
        let (sine, cosine) = libm::sincosf(self.between([0.0, TAU]));
        let (right, up) = axis.any_orthonormal_pair();
        axis * along + (right * cosine + up * sine) * (1.0 - along * along).max(0.0).sqrt()
    }
}

impl Emitter {
    /// Its texture, or else its picture.
    pub fn image(&self) -> Option<Image> {
        Image::either(&self.texture, &self.picture)
    }

    /// Moves and ages the particles by `seconds`, and adds those that the rate has earned.
    pub fn advance(&mut self, seconds: f32) {
        if !(seconds > 0.0 && seconds.is_finite()) {
            return;
        }
        let (gravity, drag) = (self.gravity, self.drag);
        self.particles.alive.retain_mut(|particle| particle.advance(seconds, gravity, drag));
        let earned =
            (self.particles.owed + self.rate.max(0.0) * seconds).min(Particles::MAX as f32);
        self.particles.owed = earned.fract();
        // Births are spread over the tick, or a fast stream would come in clumps.
        for born in 0..earned as usize {
            self.add(seconds * born as f32 / earned);
        }
    }

    /// A particle's width at its age.
    pub fn size_of(&self, particle: &Particle) -> f32 {
        along(&self.sizes, particle.age, |&size| Vec4::splat(size)).x
    }

    /// A particle's colour at its age.
    pub fn color_of(&self, particle: &Particle) -> Color {
        along(&self.colors, particle.age, |it| it.to_array().into()).to_array().into()
    }

    /// Lets go of `count` particles at once.
    pub fn burst(&mut self, count: usize) {
        for _ in 0..count.min(Particles::MAX) {
            self.add(0.0);
        }
    }

    fn add(&mut self, seconds_old: f32) {
        let dice = &mut self.particles;
        if dice.alive.len() == Particles::MAX {
            return;
        }
        let offset = dice.direction(Vec3::Y, TAU) * libm::cbrtf(dice.between([0.0, 1.0]));
        let heading = dice.direction(self.direction.normalize_or(Vec3::Y), self.spread);
        let mut particle = Particle {
            position: self.position + (offset * self.radius).as_dvec3(),
            velocity: heading * dice.between(self.speed),
            age: 0.0,
            lifetime: dice.between(self.lifetime),
            angle: if self.spin == 0.0 { 0.0 } else { dice.between([0.0, TAU]) },
            spin: dice.between([-self.spin, self.spin]),
        };
        if particle.lifetime > 0.0 && particle.advance(seconds_old, self.gravity, self.drag) {
            dice.alive.push(particle);
        }
    }
}

impl Particle {
    /// Says whether it is still alive.
    fn advance(&mut self, seconds: f32, gravity: Vec3, drag: f32) -> bool {
        self.velocity = (self.velocity + gravity * seconds) / (1.0 + drag.max(0.0) * seconds);
        self.position += (self.velocity * seconds).as_dvec3();
        self.angle += self.spin * seconds;
        self.age += seconds / self.lifetime;
        self.age < 1.0
    }
}

/// The value `share` of the way along evenly spaced keys, or 1 if there are none.
fn along<T>(keys: &[T], share: f32, value: impl Fn(&T) -> Vec4) -> Vec4 {
    let place = share * keys.len().saturating_sub(1) as f32;
    match keys.get(place as usize..) {
        Some([from, to, ..]) => value(from).lerp(value(to), place.fract()),
        _ => keys.last().map_or(Vec4::ONE, value),
    }
}
