//! Starts, stops and reads what a node's layers play.

use std::hint::black_box;
use std::sync::Arc;

use floptle_model::{Clip, Mask, Mixer, Model, Motion, Playing};

use super::{Animator, find_joint, graph};
use crate::suggestion::suggest;
use crate::{Changes, Error, NodeId, State};

type TakeTravel = fn(&mut State, NodeId, &Model, Motion, Travel) -> Motion;
static FLOPTLE_PART_ANIMATION: Option<TakeTravel> = Some(graph::take_travel);

/// What becomes of a clip's travel along the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Travel {
    /// It stays in the pose.
    #[default]
    Kept,
    /// It is taken out.
    Dropped,
    /// It is taken out, and moves the node. That is root motion.
    Moves,
}

/// What an additive clip is measured from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Additive {
    /// Its own first pose.
    FromItself,
    /// The first pose of the clip with this name.
    From(Arc<str>),
}

/// How a clip is laid over the layers below it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Style {
    /// Joints, each with the weight for it and those below it. With none, it moves every joint.
    pub mask: Vec<(Arc<str>, f32)>,
    /// Whether it adds to them.
    pub additive: Option<Additive>,
    /// Whether it has root motion.
    pub travel: Travel,
}

pub(super) fn no_clip<'a>(name: &str, names: impl Iterator<Item = &'a str>) -> Error {
    let names: Vec<_> = names.collect();
    let hint = if names.is_empty() { ", nor any other".into() } else { suggest(name, names) };
    format!("the model has no clip `{name}`{hint}").into()
}

impl State {
    /// Plays a clip of a node's model or of its level, or a blend space. One that has ended begins again,
    /// unless its layer was also asked to play in the last tick.
    ///
    /// # Errors
    /// If there is no such clip.
    pub fn play(&mut self, id: NodeId, clip: &str, how: Playing) -> Result<(), Error> {
        self.play_as(id, clip, how, &Style::default()).map(drop)
    }

    /// The same in a style. Gives the node that [notices](crate::Notice) will name, which is another for a level.
    ///
    /// # Errors
    /// If there is no such clip or joint.
    pub fn play_as(
        &mut self,
        id: NodeId,
        clip: &str,
        how: Playing,
        style: &Style,
    ) -> Result<NodeId, Error> {
        let id = self.performer(id, clip)?;
        let motion = self.styled(id, clip, style)?;
        let (time, animator) = (self.time, self.interrupted(id, Some(how.layer)));
        let asked_at = animator.asked_at.get_mut(usize::from(how.layer).wrapping_sub(1));
        let asked_at = asked_at.ok_or_else(|| format!("layers go from 1 to {}", Mixer::LAYERS))?;
        let is_held = time.now - std::mem::replace(asked_at, time.now) < 1.5 * time.dt;
        self.start_motion(id, motion, Playing { replays: how.replays && !is_held, ..how });
        Ok(id)
    }

    pub(super) fn start_motion(&mut self, id: NodeId, motion: Motion, how: Playing) {
        let age =
            self.tree[id].model.as_ref().map(|own| (self.tick as u32).wrapping_sub(own.since));
        let mixer = &mut self.listed(id, Changes::MOTION).mixer;
        // A character that has just appeared must not be seen to leave its T-pose.
        let is_unseen = age == Some(0) || age == Some(1) && !mixer.is_used(how.layer);
        mixer.play(motion, how);
        if is_unseen && how.fade.is_none() {
            mixer.finish_fade(how.layer);
        }
    }

    /// The animator of a node in which the game is taking over a layer, or all of them.
    pub(super) fn interrupted(&mut self, id: NodeId, layer: Option<u8>) -> &mut Animator {
        let animator = self.listed(id, Changes::MOTION);
        animator.is_stirred = true;
        animator.extensions.iter_mut().for_each(|it| it.1.interrupt(layer));
        animator
    }

    /// What a node has by this name: something that it was given, or else a clip of its model.
    pub(super) fn motion(&self, id: NodeId, model: &Model, name: &str) -> Result<Motion, Error> {
        let added = || self.tree[id].animator.iter().flat_map(|it| &it.extensions);
        added().find_map(|it| it.1.find(name)).unwrap_or_else(|| {
            let names =
                || model.clips().iter().map(Clip::name).chain(added().flat_map(|it| it.1.names()));
            let index = model.find_clip(name).ok_or_else(|| no_clip(name, names()))?;
            Ok(Motion::from(&model.clips()[index]))
        })
    }

    pub(super) fn styled(
        &mut self,
        id: NodeId,
        name: &str,
        style: &Style,
    ) -> Result<Motion, Error> {
        let model = self.model_of(id)?;
        let mut motion = self.motion(id, &model, name)?;
        if style.travel != Travel::Kept {
            let take = black_box(&FLOPTLE_PART_ANIMATION).ok_or("this page has no root motion")?;
            motion = take(self, id, &model, motion, style.travel);
        }
        if !style.mask.is_empty() {
            let mut joints = Vec::new();
            for (name, weight) in &style.mask {
                joints.push((find_joint(&model, name)?, *weight));
            }
            motion = motion.masked(Mask::new(&model, &joints));
        }
        Ok(match &style.additive {
            None => motion,
            Some(Additive::FromItself) => motion.additive(None),
            Some(Additive::From(name)) => {
                motion.additive(Some(self.motion(id, &model, name)?.leading_clip()))
            }
        })
    }

    /// Fades a layer away over `seconds`, or every layer. With all gone, the model is in its rest pose.
    pub fn stop(&mut self, id: NodeId, layer: Option<u8>, seconds: f64) {
        for id in self.performers(id) {
            self.interrupted(id, layer).mixer.stop(layer, seconds);
        }
    }

    fn mixers(&self, id: NodeId) -> impl Iterator<Item = &Mixer> {
        self.performers(id)
            .into_iter()
            .filter_map(|id| Some(&self.tree[id].animator.as_ref()?.mixer))
    }

    /// The name of what a layer is playing, unless that has ended.
    pub fn clip(&self, id: NodeId, layer: u8) -> Option<&str> {
        self.mixers(id).find_map(|mixer| mixer.playing(layer)).map(Motion::name)
    }

    /// How many seconds into it the layer is, even if it has ended.
    pub fn clip_time(&self, id: NodeId, layer: u8) -> Option<f64> {
        let playing = self.mixers(id).find(|mixer| mixer.playing(layer).is_some());
        playing.into_iter().chain(self.mixers(id)).find_map(|mixer| mixer.time(layer))
    }

    /// Jumps there, and passes no event on the way.
    ///
    /// # Errors
    /// If the layer has played nothing.
    pub fn set_clip_time(&mut self, id: NodeId, layer: u8, seconds: f64) -> Result<(), Error> {
        let mut is_set = false;
        for id in self.performers(id) {
            let animator = self.listed(id, Changes::MOTION);
            animator.is_stirred = true;
            is_set |= animator.mixer.set_time(layer, seconds);
        }
        if is_set {
            Ok(())
        } else {
            Err("there is no clip to set the time of; play one first".into())
        }
    }
}
