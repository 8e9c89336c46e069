//! What a game has added to a node's clips: blend spaces, others' clips, events, states and root motion.

use std::sync::Arc;

use floptle_model::{Model, Motion, RootMotion};
use glam::{DQuat, DVec3};

use super::extension::{Extension, Phase, Slot, Slotted, Stepper};
use super::states::Machine;
use super::{BorrowedClips, Travel, Written};
use crate::components::BodyKind;
use crate::suggestion::suggest;
use crate::{Changes, Error, Hasher, NodeId, Notice, State};

/// Steering one costs the square of this.
const MOST_BLENDED: usize = 64;
/// Of each kind of thing that a node can be given. Each is looked through in a tick or a call.
const MOST_ADDED: usize = 1024;

#[derive(Clone, Debug)]
struct Blend {
    /// Steered to `at`, for the next time that it is played.
    motion: Motion,
    at: [f64; 2],
    smoothing: f64,
}

#[derive(Clone, Debug)]
struct Event {
    key: u64,
    clip: Arc<str>,
    seconds: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Graph {
    blends: Vec<Blend>,
    /// The latest hide those before.
    pub(super) borrowed: Vec<Arc<BorrowedClips>>,
    events: Arc<Vec<Event>>,
    pub(super) machines: Vec<Machine>,
}

impl Slotted for Graph {
    const SLOT: Slot = Slot::Graph;
}

impl Extension for Graph {
    fn duplicate(&self) -> Box<dyn Extension> {
        Box::new(self.clone())
    }

    fn hash(&self, hasher: &mut Hasher) {
        self.blends.iter().for_each(|it| hasher.numbers([it.at[0], it.at[1], it.smoothing]));
        hasher.count(self.borrowed.len() as u64);
        self.events.iter().for_each(|event| hasher.count(event.key));
        self.machines.iter().for_each(|machine| machine.hash(hasher));
    }

    fn is_active(&self) -> bool {
        !self.machines.is_empty()
    }

    fn stepper(&self) -> Option<Stepper> {
        Some(|state, id, phase| match phase {
            Phase::BeforeClips => state.step_machines(id),
            Phase::AfterClips => state.follow_clips(id),
            Phase::AfterPhysics => {}
        })
    }

    fn find(&self, name: &str) -> Option<Result<Motion, Error>> {
        let blend = self.blend(name).map(|it| Ok(it.motion.clone()));
        blend.or_else(|| self.borrowed.iter().rev().find_map(|it| it.find(name)))
    }

    fn names(&self) -> Vec<&str> {
        let blends = self.blends.iter().map(|it| it.motion.name());
        self.borrowed.iter().flat_map(|it| it.clips()).map(|it| it.0).chain(blends).collect()
    }

    fn interrupt(&mut self, layer: Option<u8>) {
        self.machines.retain(|machine| layer.is_some_and(|layer| layer != machine.layer));
    }
}

impl Graph {
    fn blend(&self, name: &str) -> Option<&Blend> {
        self.blends.iter().find(|it| it.motion.name() == name)
    }
}

pub(super) fn take_travel(
    state: &mut State,
    id: NodeId,
    model: &Model,
    motion: Motion,
    travel: Travel,
) -> Motion {
    if travel == Travel::Moves {
        state.extension_mut::<Graph>(id);
        return motion.with_root_motion(model);
    }
    motion.in_place(model)
}

/// Refuses one more of `what`, if there are too many.
pub(super) fn check_room(count: usize, what: &str) -> Result<(), Error> {
    match count < MOST_ADDED {
        true => Ok(()),
        false => Err(format!(
            "this node has {MOST_ADDED} {what} already; add each once, and not in every tick"
        )
        .into()),
    }
}

impl State {
    /// Gives a node a blend space to play by `name`, of clips that each have a point. It replaces one of that name.
    /// `smoothing` is the seconds that it takes to follow [`set_blend`](Self::set_blend).
    ///
    /// # Errors
    /// If a clip is unknown, two are at one point, or there are none or over 64.
    pub fn add_blend(
        &mut self,
        id: NodeId,
        name: &str,
        points: &[(Arc<str>, [f64; 2])],
        smoothing: f64,
    ) -> Result<(), Error> {
        let (model, mut clips) = (self.model_of(id)?, Vec::new());
        let wrong_count = || format!("a blend space has from 1 to {MOST_BLENDED} clips");
        if points.len() > MOST_BLENDED {
            return Err(wrong_count().into());
        }
        for (index, (clip, at)) in points.iter().enumerate() {
            if let Some((other, _)) = points[..index].iter().find(|it| it.1 == *at) {
                return Err(format!(
                    "`{other}` and `{clip}` are at the same point; a vector's y is not used"
                )
                .into());
            }
            if **clip == *name || self.find_blend(id, clip).is_ok() {
                return Err(
                    format!("`{clip}` names a blend space, and one holds only clips").into()
                );
            }
            clips.push((self.motion(id, &model, clip)?.leading_clip().clone(), *at));
        }
        let mut motion = Motion::blend_space(name, &model, &clips).ok_or_else(wrong_count)?;
        let graph = self.extension_mut::<Graph>(id);
        let at = graph.blend(name).map_or([0.0; 2], |old| old.at);
        graph.blends.retain(|it| it.motion.name() != name);
        check_room(graph.blends.len(), "blend spaces")?;
        motion.steer(at, 0.0);
        graph.blends.push(Blend { motion, at, smoothing });
        Ok(())
    }

    fn find_blend(&self, id: NodeId, name: &str) -> Result<usize, Error> {
        let blends = self.extension(id).map_or(&[][..], |graph: &Graph| &graph.blends);
        let names = || blends.iter().map(|it| it.motion.name());
        let hint = || {
            if blends.is_empty() {
                "; make it with addBlend".into()
            } else {
                suggest(name, names())
            }
        };
        Ok(names()
            .position(|it| it == name)
            .ok_or_else(|| format!("there is no blend space `{name}`{}", hint()))?)
    }

    /// Moves a blend space to a point, whether or not it is playing.
    ///
    /// # Errors
    /// If the node has none of that name.
    pub fn set_blend(&mut self, id: NodeId, name: &str, to: [f64; 2]) -> Result<(), Error> {
        let index = self.find_blend(id, name)?;
        let animator = self.listed(id, Changes::MOTION);
        let blend = &mut animator.extension_mut::<Graph>().blends[index];
        if std::mem::replace(&mut blend.at, to) != to {
            blend.motion.steer(to, 0.0);
            let smoothing = blend.smoothing;
            animator.mixer.steer(name, to, smoothing);
            animator.is_stirred = true;
        }
        Ok(())
    }

    /// The point that it was last moved to.
    ///
    /// # Errors
    /// As [`set_blend`](Self::set_blend).
    pub fn blend(&self, id: NodeId, name: &str) -> Result<[f64; 2], Error> {
        let index = self.find_blend(id, name)?;
        Ok(self.extension(id).map_or([0.0; 2], |graph: &Graph| graph.blends[index].at))
    }

    /// Has a [`Notice::ClipEvent`] with `key` left each time that a clip passes `seconds`. Gives the node that
    /// it will name, as [`play_as`](Self::play_as) does.
    ///
    /// # Errors
    /// If there is no such clip, or it is not that long.
    pub fn add_event(
        &mut self,
        id: NodeId,
        clip: &str,
        seconds: f64,
        key: u64,
    ) -> Result<NodeId, Error> {
        let id = self.performer(id, clip)?;
        if self.find_blend(id, clip).is_ok() {
            return Err(
                format!("`{clip}` is a blend space; add the event to each of its clips").into()
            );
        }
        let length = self.motion(id, &*self.model_of(id)?, clip)?.length();
        // Its length may have been read from a list that rounds.
        if seconds > length + 0.01 {
            return Err(format!("`{clip}` is only {length:.3} seconds long").into());
        }
        self.remove_event(id, key);
        let events = Arc::make_mut(&mut self.extension_mut::<Graph>(id).events);
        check_room(events.len(), "events")?;
        let at = events.partition_point(|it| it.seconds <= seconds);
        events.insert(at, Event { key, clip: clip.into(), seconds });
        Ok(id)
    }

    /// Takes that away, from the node that it gave.
    pub fn remove_event(&mut self, id: NodeId, key: u64) {
        Arc::make_mut(&mut self.extension_mut::<Graph>(id).events).retain(|event| event.key != key);
    }

    /// Acts on the step that a node's clips have just taken.
    fn follow_clips(&mut self, id: NodeId) {
        let Some(animator) = &self.tree[id].animator else { return };
        let events = animator.extension().into_iter().flat_map(|graph: &Graph| graph.events.iter());
        let passed = events.filter(|it| animator.mixer.has_passed(&it.clip, it.seconds));
        self.notices.extend(passed.map(|event| Notice::ClipEvent(id, event.key)));
        let travel = animator.mixer.root_motion();
        if travel != RootMotion::default() {
            self.travel(id, travel);
        }
    }

    fn travel(&mut self, id: NodeId, RootMotion { translation, yaw }: RootMotion) {
        let (step, mover) =
            (self.tree.world_matrix(id).transform_vector3(translation), self.mover_of(id));
        let pos = self.tree[mover].motion.get().pos
            + self.tree.parent_matrix(mover).inverse().transform_vector3(step);
        // A step that physics refuses is too long to be meant.
        match self.body_kind(mover) {
            Some(BodyKind::Character) => drop(self.move_character(mover, step)),
            Some(BodyKind::Dynamic) => {
                let fall = DVec3::Y * self.velocities(mover)[0].y;
                drop(self.set_velocity(mover, step / self.time.dt + fall));
            }
            _ if pos.is_finite() => {
                self.place(mover, Written::POS, |motion, tick| motion.set_pos(pos, tick));
            }
            _ => {}
        }
        if yaw != 0.0 {
            self.place(mover, Written::ROTATION, |motion, tick| {
                motion.set_rotation(
                    (motion.get().rotation * DQuat::from_rotation_y(yaw)).normalize(),
                    tick,
                );
            });
        }
    }
}
