//! Hands a model's pose to physics, and takes it back.

use std::sync::Arc;

use floptle_model::{Model, Pose, RagdollBone, RagdollJoint};
use glam::{DAffine3, DVec3};

use super::Written;
use super::extension::{Extension, Phase, Posed, Slot, Slotted, Stepper};
use crate::components::BodyKind;
use crate::physics::{DEFAULT_LAYER, Filter, JointKind, JointSpec, within_speed_limit};
use crate::{Changes, ComponentId, Error, Hasher, NodeId, State, Value};

/// Stands in for the friction of flesh, without which limbs swing and roll for a long time.
const DRAG: f64 = 0.6;

/// The solver's leftover error keeps limbs twitching and awake. So once no body has gone `CALM_SPEED` model heights a second for
/// `CALM_SECONDS`, they have `CALM_DRAG` until one does.
const CALM_SPEED: f64 = 0.15;
const CALM_SECONDS: f64 = 0.5;
const CALM_DRAG: f64 = 10.0;

/// How to make a ragdoll.
#[derive(Clone, Debug)]
pub struct RagdollSpec {
    /// Of all its bodies, in kilograms.
    pub mass: f64,
    /// Seconds over which it takes over from the clips.
    pub fade: f64,
    /// Added to the velocity that each part of the model had.
    pub velocity: DVec3,
    /// As for a [`Body`](crate::components::Body).
    pub layer: Arc<str>,
    /// Likewise.
    pub ignores: Vec<Arc<str>>,
}

impl Default for RagdollSpec {
    fn default() -> Self {
        Self {
            mass: 70.0,
            fade: 0.1,
            velocity: DVec3::ZERO,
            layer: DEFAULT_LAYER.into(),
            ignores: Vec::new(),
        }
    }
}

/// Components, each with its fields.
type Components = Arc<[(ComponentId, Vec<(usize, Value)>)]>;

#[derive(Clone, Debug, Default)]
struct Ragdoll {
    /// A child of the model's node for each bone, or none once it is getting up.
    bodies: Vec<NodeId>,
    /// False for a clone, whose bodies come with no joints.
    is_joined: bool,
    hits_itself: bool,
    /// The node that moves the model, and the body and the agent that have been taken from it meanwhile.
    taken: Option<(NodeId, Components)>,
    /// As physics has it.
    limp: Arc<Pose>,
    /// How much of that shows, and the seconds that a change from 0 to 1 takes.
    weight: f64,
    fade: f64,
    /// For how many seconds it has hardly moved.
    calm: f64,
    posed: Option<Posed>,
}

impl Slotted for Ragdoll {
    const SLOT: Slot = Slot::Ragdoll;
}

impl Extension for Ragdoll {
    fn duplicate(&self) -> Box<dyn Extension> {
        Box::new(self.clone())
    }

    fn hash(&self, hasher: &mut Hasher) {
        // Its bodies' nodes stand for its pose.
        hasher.numbers([self.weight, self.fade, self.calm]);
    }

    fn is_active(&self) -> bool {
        self.posed.is_some()
    }

    fn stepper(&self) -> Option<Stepper> {
        Some(|state, id, phase| {
            let own = state.extension::<Self>(id).filter(|it| it.is_active());
            let Some((is_joined, model)) = own.map(|it| it.is_joined).zip(state.model_of(id).ok())
            else {
                return;
            };
            if phase == Phase::BeforeClips && !is_joined {
                // Only a clone whose bodies have been tampered with can refuse.
                drop(state.with_extension(id, |state, own| state.join_bones(id, &model, own)));
            } else if phase == Phase::AfterPhysics
                && state.with_extension(id, |state, own| state.follow_bones(id, &model, own))
            {
                state.follow_joints_of(id);
            }
        })
    }

    fn apply(&self, ticks_ago: f64, pose: &mut Pose) {
        self.posed.iter().for_each(|posed| posed.apply(ticks_ago, pose));
    }

    fn remap(&mut self, copy_of: &dyn Fn(NodeId) -> NodeId) {
        self.bodies.iter_mut().for_each(|body| *body = copy_of(*body));
        let copied = |(node, fields)| (copy_of(node) != node).then(|| (copy_of(node), fields));
        (self.taken, self.is_joined) = (self.taken.take().and_then(copied), false);
    }
}

impl State {
    /// Makes a ragdoll of a node's model, unless it is one, and gives its bodies, the hips' first. Each is named as its joint, with ` body` after. The clips
    /// stand still meanwhile, and the node loses its own body and agent, or its parent does if that is what walks.
    ///
    /// # Errors
    /// If physics is off, the model has no triangles, or a layer is unknown.
    pub fn start_ragdoll(&mut self, id: NodeId, spec: &RagdollSpec) -> Result<Vec<NodeId>, Error> {
        let model = self.model_of(id)?;
        if model.ragdoll().is_empty() {
            return Err("the model has no triangles to make a ragdoll of".into());
        }
        within_speed_limit("the velocity", spec.velocity)?;
        if self.ragdoll_bodies(id).is_empty() {
            self.go_limp(id, &model, spec)?;
        }
        Ok(self
            .ragdoll_bodies(id)
            .iter()
            .copied()
            .filter(|&it| self.tree.get(it).is_some())
            .collect())
    }

    fn go_limp(&mut self, id: NodeId, model: &Model, spec: &RagdollSpec) -> Result<(), Error> {
        let (dt, pose) = (self.time.dt, self.pose_below(id, Some(Slot::Morphs), model));
        let mut earlier = pose.clone();
        if let Some(animator) = &self.tree[id].animator {
            animator.pose(model, dt, &mut earlier, &mut Default::default());
        }
        let (placed, placed_earlier) = (model.place_ragdoll(&pose), model.place_ragdoll(&earlier));
        let (world, travel) = (self.tree.world_matrix(id), self.last_travel(id));

        let hits_itself = !spec.ignores.contains(&spec.layer);
        // One that falls as it gets up is already where physics has it.
        let weight = if self.extension(id).is_some_and(Ragdoll::is_active) { 1.0 } else { 0.0 };
        let (limp, fade) = (Arc::new(pose), spec.fade);
        let posed = Some(Posed::after(None, Arc::clone(&limp)));
        let mut own = Ragdoll { hits_itself, limp, weight, fade, posed, ..Ragdoll::default() };
        let made = model.ragdoll().iter().zip(placed.iter().zip(placed_earlier)).try_for_each(
            |(bone, (at, earlier))| {
                let body =
                    self.spawn(&format!("{} body", model.data().nodes[bone.joint].name), id)?;
                own.bodies.push(body);
                self.put_bone(body, at);
                let own_speed =
                    (travel + world.transform_vector3(at.translation - earlier.translation)) / dt;
                let velocity =
                    spec.velocity + within_speed_limit("", own_speed).unwrap_or_default();
                let fields = [
                    ("shape", if bone.is_capsule { "capsule" } else { "box" }.into()),
                    ("size", Value::Vector(bone.size)),
                    ("mass", Value::Number(spec.mass * bone.share)),
                    ("velocity", Value::Vector(velocity)),
                    // A thin limb is otherwise twisted far past its joint's limits.
                    ("inertiaScale", Value::Number(if bone.is_capsule { 8.0 } else { 3.0 })),
                    ("friction", Value::Number(0.8)),
                    ("drag", Value::Number(DRAG)),
                    ("layer", Value::Text(Arc::clone(&spec.layer))),
                    (
                        "ignores",
                        Value::List(spec.ignores.iter().cloned().map(Value::Text).collect()),
                    ),
                ];
                self.set_named(body, "body", fields)
            },
        );
        if let Err(error) = made.and_then(|()| self.join_bones(id, model, &mut own)) {
            own.bodies.into_iter().for_each(|body| self.remove_family(body));
            return Err(error);
        }

        let mover = self.mover_of(id);
        let components = [self.schema.find("body")?, self.schema.find("agent")?];
        let taken = components.into_iter().map(|it| (it, self.fields_of(mover, it)));
        own.taken = Some((mover, taken.filter(|it| !it.1.is_empty()).collect()));
        components.into_iter().for_each(|it| self.remove(mover, it));
        *self.extension_mut(id) = own;
        self.listed(id, Changes::MOTION).is_suspended = true;
        Ok(())
    }

    /// How far a node has gone in the world, in this tick or else the last.
    fn last_travel(&self, id: NodeId) -> DVec3 {
        let step = |id: NodeId| {
            let motion = &self.tree[id].motion;
            let tick =
                if motion.is_moving(self.tick) { self.tick } else { self.tick.wrapping_sub(1) };
            self.tree
                .parent_matrix(id)
                .transform_vector3(motion.get().pos - motion.drawn_pos(tick, 0.0))
        };
        self.tree.lineage(id).map(step).sum()
    }

    /// Teleports a body, within the model's space.
    fn put_bone(&mut self, body: NodeId, at: &DAffine3) {
        let (_, rotation, pos) = at.to_scale_rotation_translation();
        if pos.is_finite() && rotation.is_finite() {
            self.place(body, Written::default(), |motion, tick| {
                motion.set_pos(pos, tick);
                motion.set_rotation(rotation.normalize(), tick);
                motion.jump(tick);
            });
        }
    }

    /// Where each body is in the model's space, unless it has been destroyed.
    fn bones_placed(&self, id: NodeId, bodies: &[NodeId]) -> Vec<Option<DAffine3>> {
        let own = |&body: &NodeId| self.tree.get(body).filter(|it| it.parent() == Some(id));
        bodies.iter().map(|body| own(body).map(|it| it.motion.get().matrix())).collect()
    }

    fn join_bones(&mut self, id: NodeId, model: &Model, own: &mut Ragdoll) -> Result<(), Error> {
        own.is_joined = true;
        let (bones, world) = (model.ragdoll(), self.tree.world_matrix(id));
        let placed = self.bones_placed(id, &own.bodies);
        let present = || placed.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?)));
        // A joint's limits count from where it is made.
        present().for_each(|(at, _)| self.put_bone(own.bodies[at], &bones[at].at_rest()));
        let joined = present().try_for_each(|(at, now)| {
            let bone = &bones[at];
            for (other, other_now) in present().take_while(|it| it.0 < at) {
                let pair = [bone, &bones[other]];
                let overlaps = || {
                    RagdollBone::overlap(pair, [now, other_now])
                        || RagdollBone::overlap(pair, pair.map(RagdollBone::at_rest).each_ref())
                };
                let anchor = world.transform_point3(bone.pivot);
                if bone.parent == Some(other) {
                    self.join(
                        own.bodies[other],
                        own.bodies[at],
                        &joint(bone.kind, anchor, &world),
                    )?;
                } else if own.hits_itself && overlaps() {
                    // A rope that is never taut only keeps the two from colliding.
                    let mut slack = JointSpec {
                        collide: Some(false),
                        ..JointSpec::new(JointKind::Rope, anchor)
                    };
                    slack.settings.length = Some(1e6);
                    self.join(own.bodies[other], own.bodies[at], &slack)?;
                }
            }
            Ok(())
        });
        present().for_each(|(at, now)| self.put_bone(own.bodies[at], now));
        joined
    }

    fn calm_bones(&mut self, id: NodeId, model: &Model, own: &mut Ragdoll) {
        let ([low, high], dt) = (model.extent(), self.time.dt);
        let motions = own
            .bodies
            .iter()
            .filter_map(|&it| self.tree.get(it))
            .filter(|it| it.parent() == Some(id))
            .map(|it| &it.motion);
        let step = motions
            .map(|it| it.get().pos.distance(it.drawn_pos(self.tick, 0.0)))
            .fold(0.0, f64::max);
        let was_calm = own.calm >= CALM_SECONDS;
        own.calm = if step <= CALM_SPEED * (high.y - low.y) * dt { own.calm + dt } else { 0.0 };
        if was_calm != (own.calm >= CALM_SECONDS) {
            let drag = Value::Number(if was_calm { DRAG } else { CALM_DRAG });
            let Ok(field) =
                self.schema.find("body").and_then(|body| self.schema[body].find("drag"))
            else {
                return;
            };
            for &body in &own.bodies {
                if self.tree.get(body).is_some() {
                    // The game may have taken its body away.
                    drop(self.update_body(body, vec![(field, drag.clone())]));
                }
            }
        }
    }

    /// Says whether the pose has changed.
    fn follow_bones(&mut self, id: NodeId, model: &Model, own: &mut Ragdoll) -> bool {
        let (is_limp, was) = (!own.bodies.is_empty(), own.weight);
        if !is_limp && was == 0.0 {
            *own = Ragdoll::default();
            return true;
        }
        let step = if own.fade > 0.0 { self.time.dt / own.fade } else { 1.0 };
        own.weight = (was + if is_limp { step } else { -step }).clamp(0.0, 1.0);
        let is_moving = |&body: &NodeId| {
            self.tree
                .get(body)
                .is_some_and(|it| it.motion.is_moving(self.tick) || it.motion.has_jumped(self.tick))
        };
        let has_moved = own.bodies.iter().any(is_moving);
        if has_moved {
            self.calm_bones(id, model, own);
            model.follow_ragdoll(Arc::make_mut(&mut own.limp), &self.bones_placed(id, &own.bodies));
        }
        let mut now = Arc::clone(&own.limp);
        if own.weight < 1.0 {
            let animated = self.pose_below(id, Some(Slot::Ragdoll), model);
            Arc::make_mut(&mut now).blend(&animated, 1.0 - own.weight as f32);
        }
        own.posed = Some(Posed::after(own.posed.as_ref(), now));
        has_moved || own.weight != was
    }

    /// The nodes of a ragdoll's bodies. Some may have been destroyed.
    fn ragdoll_bodies(&self, id: NodeId) -> &[NodeId] {
        self.extension(id).map_or(&[], |it: &Ragdoll| &it.bodies)
    }

    /// Gives a ragdoll back to its clips, over `seconds`. Its node is moved to the ground under it, and has its own
    /// body again. Gives the nodes that were its bodies, which are the caller's to destroy.
    ///
    /// # Errors
    /// If that body cannot be made.
    pub fn end_ragdoll(&mut self, id: NodeId, seconds: f64) -> Result<Vec<NodeId>, Error> {
        let mut bodies = self.ragdoll_bodies(id).to_vec();
        if bodies.is_empty() {
            return Ok(bodies);
        }
        let (model, body) = (self.model_of(id)?, self.schema.find("body")?);
        let mut placed = self.bones_placed(id, &bodies);
        bodies.retain(|&it| self.tree.get(it).is_some());
        bodies.iter().for_each(|&it| self.remove(it, body));
        self.listed(id, Changes::MOTION).is_suspended = false;
        self.with_extension(id, |state, own: &mut Ragdoll| {
            own.bodies.clear();
            let taken =
                own.taken.take().filter(|it| state.tree.lineage(id).any(|node| node == it.0));
            let shift =
                placed[0].map_or(DVec3::ZERO, |it| state.footing(id, &model, it.translation));
            let (mover, travel) = (
                taken.as_ref().map_or(id, |it| it.0),
                state.tree.world_matrix(id).transform_vector3(shift),
            );
            let pos = state.tree[mover].motion.get().pos
                + state.tree.parent_matrix(mover).inverse().transform_vector3(travel);
            if pos.is_finite() {
                state.place(mover, Written::POS, |motion, tick| {
                    motion.set_pos(pos, tick);
                    motion.jump(tick);
                });
                placed.iter_mut().flatten().for_each(|it| it.translation -= shift);
            }
            model.follow_ragdoll(Arc::make_mut(&mut own.limp), &placed);
            (own.posed, own.weight, own.fade) =
                (Some(Posed::after(None, Arc::clone(&own.limp))), 1.0, seconds);
            let mut components = taken.iter().flat_map(|it| it.1.iter().cloned());
            components.try_for_each(|(component, fields)| state.set(mover, component, fields))
        })?;
        self.follow_joints_of(id);
        Ok(bodies)
    }

    /// How far a model must go, in its own space, to stand on the ground under the first body of its ragdoll.
    fn footing(&mut self, id: NodeId, model: &Model, body: DVec3) -> DVec3 {
        let (world, floor, standing) =
            (self.tree.world_matrix(id), model.extent()[0].y, model.ragdoll()[0].center);
        let (up, height) = (world.matrix3.y_axis, standing.y - floor);
        let filter = Filter {
            kinds: &[BodyKind::Static, BodyKind::Kinematic],
            carried: false,
            ..Filter::default()
        };
        let down = -up.normalize_or(DVec3::Y);
        let hit = self
            .raycast_with(world.transform_point3(body), down, height * up.length(), &filter)
            .ok()
            .flatten();
        // A character keeps 2 mm from the ground.
        let fall = hit.map_or(height, |hit| (hit.distance - 0.002) / up.length());
        body - standing.with_y(floor + fall)
    }
}

fn joint(kind: RagdollJoint, anchor: DVec3, world: &DAffine3) -> JointSpec {
    let (kind, axis, [least, most], swing) = match kind {
        RagdollJoint::Hinge { axis, limits } => (JointKind::Hinge, axis, limits, None),
        RagdollJoint::Ball { axis, swing, twist } => {
            (JointKind::Ball, axis, [-twist, twist], Some(swing))
        }
    };
    let axis = world.transform_vector3(axis).normalize_or(DVec3::Y);
    let mut spec = JointSpec { axis, ..JointSpec::new(kind, anchor) };
    (spec.settings.min, spec.settings.max, spec.settings.swing) = (Some(least), Some(most), swing);
    spec
}
