//! A level's own clips, which move the nodes that it was unpacked into.
//!
//! Clips that drive the same nodes are a group. When one is first played, its group gets a performer: a hidden child of the
//! level, whose model has just those nodes. The performer plays as any model does, and the level's nodes follow its pose.

use std::fmt::Debug;
use std::hint::black_box;
use std::sync::Arc;

use floptle_fs::GamePath;
use floptle_model::{Clip, Model, Pose, Property, Transform};
use glam::{Quat, Vec3};

use super::Written;
use super::extension::{Extension, Phase, Posed, Slot, Slotted, Stepper};
use super::playing::no_clip;
use crate::components::{BodyKind, ColliderShape};
use crate::{Changes, Error, Hasher, NodeId, NodeModel, State};

type NewLevel = fn(Arc<Model>, GamePath, Vec<NodeId>) -> Arc<dyn LevelClips>;
static FLOPTLE_PART_LEVEL_CLIPS: Option<NewLevel> = Some(|model, file, nodes| {
    let groups = model.clip_groups().into();
    Arc::new(Level { model, file, nodes: nodes.into(), groups, performers: Vec::new() })
});

pub(crate) trait LevelClips: Debug + Send + Sync {
    fn source(&self) -> (&Arc<Model>, &GamePath);
    /// The performer of a clip, which is made if there is none.
    fn performer(&self, state: &mut State, top: NodeId, clip: &str) -> Result<NodeId, Error>;
    /// Those that move or bend `id` or anything inside it.
    fn performers(&self, state: &State, id: NodeId) -> Vec<NodeId>;
    fn remapped(&self, copy_of: &dyn Fn(NodeId) -> NodeId) -> Arc<dyn LevelClips>;
}

#[derive(Clone, Debug)]
struct Level {
    model: Arc<Model>,
    file: GamePath,
    /// For each of the model's nodes. Some may have been destroyed.
    nodes: Arc<[NodeId]>,
    /// For each clip.
    groups: Arc<[usize]>,
    /// Each group that has one.
    performers: Vec<(usize, NodeId)>,
}

impl LevelClips for Level {
    fn source(&self) -> (&Arc<Model>, &GamePath) {
        (&self.model, &self.file)
    }

    fn performer(&self, state: &mut State, top: NodeId, clip: &str) -> Result<NodeId, Error> {
        let names = self.model.clips().iter().map(Clip::name);
        let group = self.groups[self.model.find_clip(clip).ok_or_else(|| no_clip(clip, names))?];
        let known =
            self.performers.iter().find(|it| it.0 == group && state.tree.get(it.1).is_some());
        if let Some(&(_, performer)) = known {
            return Ok(performer);
        }

        let clips: Vec<_> = (0..self.groups.len()).filter(|&at| self.groups[at] == group).collect();
        let actor = self.model.actor(&clips).ok_or("the level's clip cannot be played")?;
        let id = state.spawn("", top)?;
        state.tree[id].is_visible = false;
        state.set_model(id, Some(NodeModel::new(actor.model.into(), clip, ColliderShape::Box)));
        // What it moves has been in sight since the level came, and so has a pose to fade from.
        let since = self
            .nodes
            .iter()
            .filter_map(|&it| state.tree.get(it)?.model.as_ref())
            .map(|it| it.since)
            .next();
        state.tree[id].model.iter_mut().zip(since).for_each(|(own, since)| own.since = since);

        let mut deformed = Vec::new();
        for index in actor.deformed {
            let skin = self.model.data().nodes[index].skin.map(|it| &self.model.data().skins[it]);
            deformed.push(Mesh {
                node: self.nodes[index],
                joints: skin
                    .iter()
                    .flat_map(|skin| &skin.joints)
                    .map(|&it| self.nodes[it])
                    .collect(),
                morphed: actor
                    .nodes
                    .iter()
                    .position(|it| it.0 == index && it.1.contains(&Property::Weights)),
            });
            self.loosen_skin(state, index);
        }
        let driven: Vec<_> =
            actor.nodes.into_iter().map(|(index, what)| (self.nodes[index], what)).collect();
        let moved = driven.iter().filter(|it| it.1 != [Property::Weights]);
        moved.map(|it| it.0).try_for_each(|node| state.loosen_bodies(node))?;
        *state.extension_mut(id) = Performer { driven: driven.into(), deformed: deformed.into() };

        let mut level = self.clone();
        level.performers.retain(|it| it.0 != group);
        level.performers.push((group, id));
        state.tree[top].extras_mut().level = Some(Arc::new(level));
        Ok(id)
    }

    fn performers(&self, state: &State, id: NodeId) -> Vec<NodeId> {
        let is_inside =
            |node| state.tree.get(node).is_some() && state.tree.lineage(node).any(|it| it == id);
        let touches = |&performer: &NodeId| {
            let own =
                state.tree.get(performer).and_then(|_| state.extension::<Performer>(performer));
            own.is_some_and(|own| {
                is_inside(performer)
                    || own
                        .driven
                        .iter()
                        .map(|it| it.0)
                        .chain(own.deformed.iter().map(|it| it.node))
                        .any(is_inside)
            })
        };
        self.performers.iter().map(|it| it.1).filter(touches).collect()
    }

    fn remapped(&self, copy_of: &dyn Fn(NodeId) -> NodeId) -> Arc<dyn LevelClips> {
        let nodes = self.nodes.iter().copied().map(copy_of).collect();
        let performers = self.performers.iter().map(|it| (it.0, copy_of(it.1))).collect();
        Arc::new(Self { nodes, performers, ..self.clone() })
    }
}

impl Level {
    /// Gives a skinned mesh its joints. Until now it has had none, and so has cost nothing.
    fn loosen_skin(&self, state: &mut State, index: usize) {
        let own = state.tree.get(self.nodes[index]).and_then(|node| node.model.as_ref());
        let is_stiff = own.is_some_and(|it| {
            it.file.as_ref() == Some(&self.file) && it.model.data().nodes.len() == 1
        });
        if let Some(model) = is_stiff.then(|| self.model.node_with_joints(index)).flatten() {
            let own = &mut state.tree[self.nodes[index]].model;
            own.iter_mut().zip([model]).for_each(|(own, model)| own.model = model.into());
        }
    }
}

/// A level's node whose mesh bends or morphs.
#[derive(Clone, Debug)]
struct Mesh {
    node: NodeId,
    joints: Vec<NodeId>,
    /// The node of the performer's model that has its morph weights.
    morphed: Option<usize>,
}

#[derive(Clone, Debug, Default)]
struct Performer {
    /// For each node of its model.
    driven: Arc<[(NodeId, Vec<Property>)]>,
    deformed: Arc<[Mesh]>,
}

impl Slotted for Performer {
    const SLOT: Slot = Slot::Performer;
}

impl Extension for Performer {
    fn duplicate(&self) -> Box<dyn Extension> {
        Box::new(self.clone())
    }

    fn hash(&self, _: &mut Hasher) {}

    fn stepper(&self) -> Option<Stepper> {
        Some(|state, id, phase| {
            if phase == Phase::AfterClips {
                state.perform(id);
            }
        })
    }

    fn remap(&mut self, copy_of: &dyn Fn(NodeId) -> NodeId) {
        self.driven = self.driven.iter().map(|it| (copy_of(it.0), it.1.clone())).collect();
        let copy = |it: &Mesh| Mesh {
            node: copy_of(it.node),
            joints: it.joints.iter().copied().map(copy_of).collect(),
            ..*it
        };
        self.deformed = self.deformed.iter().map(copy).collect();
    }
}

/// The pose that performers have given a [`Mesh`].
#[derive(Clone, Debug, Default)]
struct Deformed(Option<Posed>);

impl Slotted for Deformed {
    const SLOT: Slot = Slot::Deformed;
}

impl Extension for Deformed {
    fn duplicate(&self) -> Box<dyn Extension> {
        Box::new(self.clone())
    }

    fn hash(&self, hasher: &mut Hasher) {
        self.0.iter().for_each(|posed| posed.hash(hasher));
    }

    fn is_active(&self) -> bool {
        self.0.as_ref().is_some_and(Posed::is_changing)
    }

    fn stepper(&self) -> Option<Stepper> {
        Some(|state, id, phase| {
            if let (Phase::BeforeClips, Self(Some(posed))) = (phase, state.extension_mut(id)) {
                *posed = Posed::after(None, Arc::clone(&posed.now));
            }
        })
    }

    fn apply(&self, ticks_ago: f64, pose: &mut Pose) {
        self.0.iter().for_each(|posed| posed.apply(ticks_ago, pose));
    }
}

impl State {
    /// Lets `top`, and each of the `nodes` that a level's own have become, play that level's clips.
    pub fn add_level_clips(
        &mut self,
        top: NodeId,
        level: &Arc<Model>,
        file: &GamePath,
        nodes: Vec<NodeId>,
    ) {
        let has_any = !level.clips().is_empty() && nodes.len() == level.data().nodes.len();
        if let Some(new) = black_box(&FLOPTLE_PART_LEVEL_CLIPS).filter(|_| has_any) {
            self.tree[top].extras_mut().level = Some(new(Arc::clone(level), file.clone(), nodes));
        }
    }

    /// The level whose clips a node plays, and its top. A model that has been put in a level plays its own.
    fn level_of(&self, id: NodeId) -> Option<(NodeId, &Arc<dyn LevelClips>)> {
        let own = self.tree[id].model.as_ref();
        if own.is_some_and(|it| !it.model.clips().is_empty()) {
            return None;
        }
        let found = self
            .tree
            .lineage(id)
            .find_map(|top| Some((top, self.tree[top].extras.as_ref()?.level.as_ref()?)));
        found.filter(|(_, level)| own.is_none_or(|own| own.file.as_ref() == Some(level.source().1)))
    }

    pub(super) fn level_model(&self, id: NodeId) -> Option<&Arc<Model>> {
        self.level_of(id).map(|(_, level)| level.source().0)
    }

    /// The node that plays a clip for `id`, which is itself unless it is of a level.
    pub(super) fn performer(&mut self, id: NodeId, clip: &str) -> Result<NodeId, Error> {
        let level = self.level_of(id).map(|(top, level)| (top, Arc::clone(level)));
        level.map_or(Ok(id), |(top, level)| level.performer(self, top, clip))
    }

    /// Each node that has played a clip for `id`.
    pub(super) fn performers(&self, id: NodeId) -> Vec<NodeId> {
        let own = || self.tree[id].animator.iter().map(|_| id).collect();
        self.level_of(id).map_or_else(own, |(_, level)| level.performers(self, id))
    }

    /// Makes the static bodies in a node kinematic, so that they carry and push as they move.
    fn loosen_bodies(&mut self, top: NodeId) -> Result<(), Error> {
        let family = self.tree.get(top).into_iter().flat_map(|_| self.tree.family(top));
        let fixed: Vec<_> =
            family.filter(|&id| self.body_kind(id) == Some(BodyKind::Static)).collect();
        fixed.into_iter().try_for_each(|id| {
            let body = self.schema.find("body")?;
            let mut fields = self.fields_of(id, body);
            fields.push((self.schema[body].find("kind")?, "kinematic".into()));
            self.set(id, body, fields)
        })
    }

    fn perform(&mut self, id: NodeId) {
        let (Ok(model), Some(Performer { driven, deformed })) =
            (self.model_of(id), self.extension(id).cloned())
        else {
            return;
        };
        let pose = self.pose_below(id, None, &model);
        for ((node, properties), at) in driven.iter().zip(pose.transforms()) {
            let Some(&old) = self.tree.get(*node).map(|it| it.motion.get()) else { continue };
            let [pos, scale] = [at.translation, at.scale].map(|it| Vec3::from(it).as_dvec3());
            let rotation = Quat::from_array(at.rotation).as_dquat().normalize();
            for property in properties {
                match property {
                    Property::Translation if pos != old.pos && pos.is_finite() => {
                        self.place(*node, Written::POS, |it, tick| it.set_pos(pos, tick))
                    }
                    Property::Rotation if rotation != old.rotation => {
                        self.place(*node, Written::ROTATION, |it, tick| {
                            it.set_rotation(rotation, tick)
                        })
                    }
                    Property::Scale if scale != old.scale && scale.is_finite() => {
                        self.place(*node, Written::SCALE, |it, tick| it.set_scale(scale, tick))
                    }
                    _ => None,
                };
            }
        }
        for mesh in deformed.iter() {
            self.deform(mesh, mesh.morphed.map(|node| &pose.weights()[model.weight_range(node)]));
        }
    }

    /// Poses a mesh by where its joints' nodes are.
    fn deform(&mut self, Mesh { node, joints, .. }: &Mesh, weights: Option<&[f32]>) {
        let Some(own) = self.tree.get(*node).and_then(|it| it.model.as_ref()) else { return };
        // Another performer may have its other joints, or its morph weights.
        let last = self.extension(*node).and_then(|it: &Deformed| it.0.as_ref());
        let mut pose = last.map_or(own.model.rest_pose(), |it| &it.now).clone();
        let inward = self.tree.world_matrix(*node).inverse();
        for (own, &joint) in pose.transforms_mut().iter_mut().skip(1).zip(joints) {
            let matrix = self.tree.get(joint).map(|_| inward * self.tree.world_matrix(joint));
            *own =
                matrix.filter(|it| it.is_finite()).map_or(*own, |it| Transform::from_matrix(&it));
        }
        pose.weights_mut()
            .iter_mut()
            .zip(weights.unwrap_or_default())
            .for_each(|(own, new)| *own = *new);

        let dt = self.time.dt;
        let animator = self.listed(*node, Changes::MOTION);
        (animator.dt, animator.is_stirred) = (dt, true);
        match self.extension_mut(*node) {
            Deformed(Some(posed)) => posed.now = pose.into(),
            Deformed(none) => *none = Some(Posed::after(None, pose.into())),
        }
    }
}
