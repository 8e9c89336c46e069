use floptle_fs::GamePath;
use glam::{DVec3, DVec4};

use super::POSITIVE;
use crate::{
    Component, Edit, Effect, Error, ModelFile, NodeId, OneOrMore, Params, Rgba, ShaderFile, State,
    component,
};

component! {
    /// Particles that leave the node, and outlive it. 250,000 can be alive in all.
    pub struct Particles("particles") {
        /// How many are born in a second. It is 0 if the first call gives a `burst`.
        rate: f64 = 30.0 => POSITIVE,
        /// How many are born at once, each time that this is given.
        burst: f64 = 0.0 => 0.0..=65_536.0,
        /// Of the ball in which they are born.
        radius: f64 = 0.0 => POSITIVE,
        /// The way that they set out, within the node.
        direction: DVec3 = DVec3::Y,
        /// The widest angle from that way.
        spread: f64 = 0.4 => 0.0..=7.0,
        /// Their speed at birth, or the least and the most.
        speed: OneOrMore<f64> = OneOrMore(vec![1.0, 2.0]) => -1e30..=1e30,
        /// The seconds that they live, or the least and the most.
        life: OneOrMore<f64> = OneOrMore(vec![0.8, 1.2]) => -1e30..=1e30,
        /// Their acceleration.
        gravity: DVec3 = DVec3::ZERO,
        /// How quickly they slow.
        drag: f64 = 0.0 => POSITIVE,
        /// The fastest that they turn.
        spin: f64 = 0.0 => POSITIVE,
        /// Their colours, from birth to death.
        colors: OneOrMore<Rgba> = OneOrMore(vec![Rgba::WHITE, Rgba(DVec4::ONE.with_w(0.0))]),
        /// Their sizes, from birth to death.
        sizes: OneOrMore<f64> = OneOrMore(vec![0.2]) => -1e30..=1e30,
        /// Their picture, in place of a soft dot.
        image: Option<GamePath> = None,
        /// Adds their light to what is behind.
        additive: bool = false,
        /// Joins them into one ribbon. If the first call gives it, they start at rest, 60 a second, and live half a second.
        trail: bool = false,
        /// Draws each as this model, scaled by `sizes` and tinted by `colors`. At most 4,096 are then alive.
        model: Option<ModelFile> = None,
        /// A [shader](shaders.md) that defines `surface` or `vertex`.
        shader: Option<ShaderFile> = None,
        /// Its parameters and pictures, by name. Those that are not named stay, until the shader changes.
        params: Params = Params::default(),
    }
}

impl Component for Particles {
    fn prepare(&mut self, old: Option<&Self>, edit: Edit<'_>) -> Result<(), Error> {
        if !edit.names("burst") {
            self.burst = 0.0;
        } else if old.is_none() && !edit.names("rate") {
            self.rate = 0.0;
        }
        if old.is_none() && self.trail {
            let unless = |name, given: &OneOrMore<f64>, usual| match edit.names(name) {
                true => given.clone(),
                false => OneOrMore(vec![usual]),
            };
            (self.speed, self.life) =
                (unless("speed", &self.speed, 0.0), unless("life", &self.life, 0.5));
            self.rate = if edit.names("rate") { self.rate } else { 60.0 };
        }
        self.params.carry_over(&self.shader, old.map(|old| (&old.shader, &old.params)), &edit)
    }

    fn attach(&self, state: &mut State, node: NodeId) -> Result<(), Error> {
        if self.burst >= 1.0 {
            let (serial, count) = (state.tree[node].serial, self.burst as u32);
            state.effects.push(Effect::Burst { serial, count });
        }
        Ok(())
    }

    fn detach(&self, state: &mut State, node: NodeId) {
        state.effects.push(Effect::EmitterRemoved(state.tree[node].serial));
    }
}
