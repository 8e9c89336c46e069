//! What bends a pose after its clips: look-at, IK, feet on the ground and springs.

use floptle_model::{Aim, Ground, Humanoid, Limb, Model, Pose, SpringChain, Springiness};
use glam::{DAffine3, DVec3};

use super::extension::{Extension, Phase, Posed, Slot, Slotted, Stepper};
use super::find_joint;
use super::graph::check_room;
use crate::components::BodyKind;
use crate::physics::{Filter, Layers};
use crate::{Error, Hasher, NodeId, State};

/// Seconds that a foot takes to go most of the way to new ground.
const FOOT_SMOOTHING: f64 = 0.05;
/// The least y of the normal of ground that a foot stands on.
const LEAST_UPNESS: f64 = 0.5;

/// What a joint aims at or reaches for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// A point of the world.
    Point(DVec3),
    /// Wherever a node is. It is let go of if that is destroyed.
    Node(NodeId),
}

/// How much something bends a pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Influence {
    /// From 0 to 1. At 0, it is removed once it has faded.
    pub weight: f64,
    /// The seconds that a change from 0 to 1 takes.
    pub fade: f64,
    /// About how many seconds it lags behind a target that moves.
    pub smoothing: f64,
}

#[derive(Clone, Debug)]
enum Kind {
    /// With how far up or down each foot may go, in the model's space.
    Feet(Vec<(Limb, Ground)>, f64),
    Aim(Target, Aim),
    /// With its pole.
    Reach(Target, Limb, Option<Target>),
    Spring(SpringChain, Springiness),
}

/// Each is solved after those above it, whose work may move its joints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Order {
    Feet,
    Aim,
    Reach,
    Spring,
}

/// Its order, and then its joint's depth and number.
type Key = (Order, usize, usize);

#[derive(Clone, Debug)]
struct Constraint {
    key: Key,
    kind: Kind,
    influence: Influence,
    weight: f64,
    /// Where its target is taken to be, in the model's space.
    seen: Option<DVec3>,
}

#[derive(Clone, Debug, Default)]
struct Rig {
    /// In the order of their keys.
    constraints: Vec<Constraint>,
    posed: Option<Posed>,
}

impl Slotted for Rig {
    const SLOT: Slot = Slot::Rig;
}

impl Extension for Rig {
    fn duplicate(&self) -> Box<dyn Extension> {
        Box::new(self.clone())
    }

    fn hash(&self, hasher: &mut Hasher) {
        self.constraints.iter().for_each(|it| hasher.numbers([it.weight, it.influence.weight]));
        self.posed.iter().for_each(|posed| posed.hash(hasher));
    }

    fn is_active(&self) -> bool {
        !self.constraints.is_empty() || self.posed.is_some()
    }

    fn stepper(&self) -> Option<Stepper> {
        Some(|state, id, phase| {
            if phase == Phase::AfterPhysics && state.extension(id).is_some_and(Self::is_active) {
                state.with_extension(id, |state, rig| state.solve(id, rig));
                state.follow_joints_of(id);
            }
        })
    }

    fn apply(&self, ticks_ago: f64, pose: &mut Pose) {
        self.posed.iter().for_each(|posed| posed.apply(ticks_ago, pose));
    }

    fn remap(&mut self, copy_of: &dyn Fn(NodeId) -> NodeId) {
        for constraint in &mut self.constraints {
            let targets = match &mut constraint.kind {
                Kind::Aim(target, _) => [Some(target), None],
                Kind::Reach(target, _, pole) => [Some(target), pole.as_mut()],
                Kind::Feet(..) | Kind::Spring(..) => [None, None],
            };
            for target in targets.into_iter().flatten() {
                if let Target::Node(node) = target {
                    *node = copy_of(*node);
                }
            }
        }
    }
}

/// The share of the way to go in `dt`.
fn pace(dt: f64, seconds: f64) -> f64 {
    if seconds > dt { dt / seconds } else { 1.0 }
}

fn limb(model: &Model, end: usize) -> Result<Limb, Error> {
    let name = &model.data().nodes[end].name;
    Ok(Limb::ending_at(model, end)
        .ok_or_else(|| format!("`{name}` needs two joints above it; name a hand or a foot"))?)
}

/// Each of these replaces the last of its kind on that joint, and given nothing lets that fade away. They fail if
/// the node's model has no such joint.
#[expect(clippy::missing_errors_doc, reason = "the line above says it for all")]
impl State {
    /// Turns a joint to face a target.
    pub fn aim_joint(
        &mut self,
        id: NodeId,
        joint: &str,
        target: Option<Target>,
        aim: Aim,
        influence: Influence,
    ) -> Result<(), Error> {
        self.constrain(id, Order::Aim, Some(joint), influence, &|_, _, _| {
            Ok(target.map(|it| Kind::Aim(it, aim)))
        })
    }

    /// Bends an arm or a leg to put `joint` at a target, with its elbow or knee towards `pole`.
    pub fn reach_joint(
        &mut self,
        id: NodeId,
        joint: &str,
        [target, pole]: [Option<Target>; 2],
        influence: Influence,
    ) -> Result<(), Error> {
        self.constrain(id, Order::Reach, Some(joint), influence, &|model, end, old| {
            let limb =
                if let Some(Kind::Reach(_, limb, _)) = old { *limb } else { limb(model, end)? };
            Ok(target.map(|target| Kind::Reach(target, limb, pole)))
        })
    }

    /// Puts a joint and all below it on springs.
    pub fn spring_joint(
        &mut self,
        id: NodeId,
        joint: &str,
        how: Option<Springiness>,
        influence: Influence,
    ) -> Result<(), Error> {
        self.constrain(id, Order::Spring, Some(joint), influence, &|model, top, old| {
            let chain = || {
                if let Some(Kind::Spring(chain, _)) = old {
                    chain.clone()
                } else {
                    SpringChain::new(model, top)
                }
            };
            Ok(how.map(|how| Kind::Spring(chain(), how)))
        })
    }

    /// Has `feet` meet the bodies under them, or a humanoid's own if the list is empty. Each goes at most `reach`
    /// up or down, in the model's space, or else half of its leg's length. It also fails if physics is off.
    pub fn plant_feet(
        &mut self,
        id: NodeId,
        feet: Option<&[String]>,
        reach: Option<f64>,
        influence: Influence,
    ) -> Result<(), Error> {
        self.raycast(DVec3::ZERO, DVec3::Y, 0.0, None)?;
        self.constrain(id, Order::Feet, None, influence, &|model, _, old| {
            let Some(feet) = feet else { return Ok(None) };
            let legs = feet.iter().map(|name| limb(model, find_joint(model, name)?));
            let mut legs = legs.collect::<Result<Vec<_>, _>>()?;
            if legs.is_empty() {
                legs.extend(
                    Humanoid::find(model)
                        .ok_or("the model is no humanoid, so name its `feet`")?
                        .legs,
                );
            }
            let old = if let Some(Kind::Feet(old, _)) = old { &old[..] } else { &[] };
            let ground =
                |leg| old.iter().find(|it| it.0 == leg).map_or_else(Ground::default, |it| it.1);
            let reach = reach.unwrap_or(legs[0].length(model) / 2.0);
            Ok(Some(Kind::Feet(legs.into_iter().map(|leg| (leg, ground(leg))).collect(), reach)))
        })
    }
}

/// Makes a constraint for a joint of a model, given the one that it replaces.
type Make<'a> = &'a dyn Fn(&Model, usize, Option<&Kind>) -> Result<Option<Kind>, Error>;

impl State {
    fn constrain(
        &mut self,
        id: NodeId,
        order: Order,
        joint: Option<&str>,
        influence: Influence,
        make: Make,
    ) -> Result<(), Error> {
        let model = self.model_of(id)?;
        let joint = joint.map_or(Ok(0), |name| find_joint(&model, name))?;
        let key = (order, model.lineage(joint).count(), joint);
        let constraints = &mut self.extension_mut::<Rig>(id).constraints;
        let found = constraints.binary_search_by_key(&key, |it| it.key);
        match (make(&model, joint, found.ok().map(|at| &constraints[at].kind))?, found) {
            (Some(kind), Ok(at)) => {
                (constraints[at].kind, constraints[at].influence) = (kind, influence)
            }
            (Some(kind), Err(at)) => {
                check_room(constraints.len(), "bent joints")?;
                constraints
                    .insert(at, Constraint { key, kind, influence, weight: 0.0, seen: None });
            }
            (None, Ok(at)) => constraints[at].influence = Influence { weight: 0.0, ..influence },
            (None, Err(_)) => {}
        }
        Ok(())
    }

    fn solve(&mut self, id: NodeId, rig: &mut Rig) {
        rig.constraints.retain(|it| it.weight > 0.0 || it.influence.weight > 0.0);
        let Some(model) = self.model_of(id).ok().filter(|_| !rig.constraints.is_empty()) else {
            return rig.posed = None;
        };
        let (mut pose, dt) = (self.pose_below(id, Some(Slot::Rig), &model), self.time.dt);
        let world = self.tree.world_matrix(id);
        let has_jumped = self.tree.lineage(id).any(|it| self.tree[it].motion.has_jumped(self.tick));
        for Constraint { key, kind, influence, weight, seen } in &mut rig.constraints {
            let most = if influence.fade > 0.0 { dt / influence.fade } else { 1.0 };
            *weight = influence.weight.min(*weight + most).max(*weight - most);
            if let Kind::Aim(target, _) | Kind::Reach(target, ..) = kind {
                match self.locate(*target, &world) {
                    Some(place) => {
                        *seen = Some(
                            seen.map_or(place, |it| it.lerp(place, pace(dt, influence.smoothing))),
                        )
                    }
                    None => influence.weight = 0.0,
                }
            }
            match (kind, *seen) {
                (Kind::Aim(_, aim), Some(target)) => {
                    model.aim(&mut pose, key.2, target, aim, *weight)
                }
                (Kind::Reach(_, limb, pole), Some(target)) => {
                    model.reach(
                        &mut pose,
                        *limb,
                        target,
                        pole.and_then(|it| self.locate(it, &world)),
                        *weight,
                    );
                }
                (Kind::Feet(feet, reach), _) => {
                    for (leg, ground) in feet.iter_mut() {
                        let foot =
                            model.node_matrix(&pose, leg.end).unwrap_or_default().translation;
                        let under =
                            self.ground_under(id, &world, foot.with_y(model.extent()[0].y), *reach);
                        let (Ground { height, normal }, pace) =
                            (under.unwrap_or_default(), pace(dt, FOOT_SMOOTHING));
                        ground.height += (height * *weight - ground.height) * pace;
                        ground.normal = ground
                            .normal
                            .lerp(DVec3::Y.lerp(normal, *weight), pace)
                            .normalize_or(DVec3::Y);
                    }
                    model.plant_feet(&mut pose, feet);
                }
                (Kind::Spring(chain, how), _) => {
                    if has_jumped {
                        chain.reset();
                    }
                    chain.step(&model, &mut pose, &world, how, dt, *weight);
                }
                _ => {}
            }
        }
        rig.posed = Some(Posed::after(rig.posed.as_ref(), pose.into()));
    }

    /// In the space of a model that `world` places.
    fn locate(&self, target: Target, world: &DAffine3) -> Option<DVec3> {
        let place = match target {
            Target::Point(point) => point,
            Target::Node(node) => {
                self.tree.get(node).map(|_| self.tree.world_matrix(node).translation)?
            }
        };
        Some(world.inverse().transform_point3(place))
            .filter(|it| it.abs().max_element() < 1e30 && it.is_finite())
    }

    /// What lies within `reach` above or below a point of a model's floor.
    fn ground_under(
        &mut self,
        id: NodeId,
        world: &DAffine3,
        floor: DVec3,
        reach: f64,
    ) -> Option<Ground> {
        let (mover, up) = (self.mover_of(id), world.matrix3.y_axis);
        if self.body_kind(mover) == Some(BodyKind::Character) && !self.is_grounded(mover) {
            return None;
        }
        let from =
            Some(world.transform_point3(floor + DVec3::Y * reach)).filter(|it| it.is_finite())?;
        let layers = self.tree[mover].component().and_then(|body| self.layers_of(body).ok());
        let filter = Filter {
            layers: layers.map_or(Layers::ALL, |[_, met]| met),
            kinds: &[BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic],
            ignore: &[mover],
            carried: false,
            ..Filter::default()
        };
        let hit = self
            .raycast_with(from, -up.try_normalize()?, 2.0 * reach * up.length(), &filter)
            .ok()??;
        let normal = (world.matrix3.transpose() * hit.normal).try_normalize()?;
        let is_ground = hit.distance > 0.0 && normal.y >= LEAST_UPNESS;
        is_ground.then(|| Ground { height: reach - hit.distance / up.length(), normal })
    }
}
