//! One agent's journey: where it is sent, its path, and where along that it is.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::mesh::{Mesh, Spot};
use super::path::{Corner, Costs, Search};
use crate::components::Agent;
use crate::{Hasher, NodeId, State, choice};

/// Ticks between two looks at whether the way ahead is clear.
const LOOK: u64 = 8;

/// The fewest ticks between two plans that only a change of the navmesh calls for.
const RETHINK: u64 = 20;

/// How near a point counts as at it.
const THERE: f64 = 0.02;

choice! {
    /// How an agent is getting on.
    pub enum AgentStatus {
        /// It has no goal.
        Idle = "idle",
        /// It is on its way.
        Moving = "moving",
        /// It is crossing a link.
        Link = "link",
        /// Others that chase the same node stand between.
        Waiting = "waiting",
        /// It has got there.
        Arrived = "arrived",
        /// It has got as near as it can, or is off the navmesh. It goes on if a way opens.
        Blocked = "blocked",
    }
}

/// Where an agent is sent.
#[derive(Clone, Debug, PartialEq)]
pub struct Goal {
    /// In the world. With a `target`, it follows that.
    pub point: DVec3,
    /// A node to chase, for as long as it lasts.
    pub target: Option<NodeId>,
    /// How far short it stops, along its path.
    pub reach: f64,
    /// For its path, and the ground that it may be pushed onto.
    pub costs: Costs,
}

/// An agent as it is now.
#[derive(Clone, Copy, Debug)]
pub struct Travel {
    /// How it is getting on.
    pub status: AgentStatus,
    /// Level, unless it is on a link.
    pub velocity: DVec3,
    /// The node of the link that it is crossing.
    pub link: Option<NodeId>,
}

impl Default for Travel {
    fn default() -> Self {
        Self { status: AgentStatus::Idle, velocity: DVec3::ZERO, link: None }
    }
}

/// Why an agent wants a new path, the most pressing last.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Need {
    None,
    /// The navmesh has changed somewhere.
    Rethink,
    /// Its goal has moved, or it has lost sight of its way.
    Replan,
}

#[derive(Clone)]
pub(super) struct Walker {
    pub(super) node: NodeId,
    pub(super) status: AgentStatus,
    pub(super) goal: Option<Goal>,
    /// `None` while it is off the navmesh.
    pub(super) spot: Option<Spot>,
    /// Where its feet are. They close in on its spot, so that it never jumps.
    pub(super) feet: DVec3,
    /// Its node's place in the world when it last looked or moved it.
    pub(super) last_seen: DVec3,
    pub(super) velocity: DVec3,
    /// How long it has been kept from making headway, in seconds.
    pub(super) stalled: f64,
    /// The least that has been left of its path.
    least_left: f64,
    path: Arc<[Corner]>,
    is_whole: bool,
    /// The corner that it is making for.
    next: usize,
    /// Where the goal was when it planned, and in which tick.
    planned: (DVec3, u64),
    need: Need,
    /// Where it set out across a link, and the share that it has crossed.
    crossing: Option<(DVec3, f64)>,
}

impl Walker {
    pub(super) fn new(node: NodeId) -> Self {
        Self {
            node,
            status: AgentStatus::Idle,
            goal: None,
            spot: None,
            feet: DVec3::ZERO,
            last_seen: DVec3::NAN,
            velocity: DVec3::ZERO,
            stalled: 0.0,
            least_left: f64::MAX,
            path: Arc::new([]),
            is_whole: false,
            next: 0,
            planned: (DVec3::ZERO, 0),
            need: Need::None,
            crossing: None,
        }
    }

    pub(super) fn travel(&self) -> Travel {
        let link = self.crossing.and_then(|_| Some(self.path.get(self.next)?.link?.0));
        Travel { status: self.status, velocity: self.velocity, link }
    }

    pub(super) fn hash(&self, hasher: &mut Hasher) {
        hasher
            .count((self.node.slot() as u64) << 32 | (self.next as u64) << 8 | self.status as u64);
        hasher.vector(self.velocity);
        if let Some(goal) = self.goal.as_ref().filter(|_| self.need != Need::None) {
            hasher.vector(goal.point);
            hasher.number(goal.reach);
            goal.costs.hash(hasher);
        }
    }

    /// Its feet, and the corners ahead.
    pub(super) fn way(&self) -> Vec<DVec3> {
        let ahead = self.path.iter().skip(self.next).map(|corner| corner.spot.pos);
        [self.feet].into_iter().chain(ahead).collect()
    }

    pub(super) fn costs(&self) -> &Costs {
        static USUAL: Costs = Costs::USUAL;
        self.goal.as_ref().map_or(&USUAL, |goal| &goal.costs)
    }

    pub(super) fn is_crossing(&self) -> bool {
        self.crossing.is_some()
    }

    /// The goal that it has already changes nothing, so a script may give it in every tick.
    pub(super) fn send(&mut self, goal: Option<Goal>) {
        let is_same = |(old, new): (&Goal, &Goal)| {
            let is_there = old.target.is_some() || old.point == new.point;
            is_there && (old.target, old.reach, &old.costs) == (new.target, new.reach, &new.costs)
        };
        if self.goal.as_ref().zip(goal.as_ref()).is_some_and(is_same) {
            return;
        }
        self.need = if goal.is_some() { Need::Replan } else { Need::None };
        if self.crossing.is_none() {
            // It keeps to its old path until it has a new one, rather than falter.
            if goal.is_none() || self.status != AgentStatus::Moving {
                self.path = Arc::new([]);
            }
            self.status = if goal.is_some() { AgentStatus::Moving } else { AgentStatus::Idle };
        }
        self.goal = goal;
    }

    /// Finds its place in a navmesh that has changed.
    pub(super) fn note_change(&mut self, old: &Mesh, new: &Mesh) {
        let is_kept = |it: &Spot| {
            new.tiles
                .get(it.poly.tile())
                .is_some_and(|tile| Arc::ptr_eq(tile, &old.tiles[it.poly.tile()]))
        };
        if let Some(spot) = self.spot.filter(|it| !is_kept(it)) {
            // An obstacle that has come down on it may be wide.
            self.spot = new.nearest(spot.pos, 2.0 * new.settings.height, self.costs());
        }
        if self.goal.is_some() && self.need == Need::None && !self.is_done() {
            self.need = Need::Rethink;
        }
    }

    fn is_done(&self) -> bool {
        self.status == AgentStatus::Arrived
            && self.goal.as_ref().is_some_and(|goal| goal.target.is_none())
    }

    /// Follows a node that a script has moved, with its feet now at `feet`.
    pub(super) fn put(&mut self, mesh: &Mesh, feet: DVec3) {
        let is_nudge = |spot: &Spot| spot.pos.distance(feet) < mesh.settings.height / 2.0;
        let walked = self.spot.filter(is_nudge).filter(|_| self.crossing.is_none());
        let walked = walked.map(|spot| mesh.slide(spot, (feet - spot.pos).xz(), self.costs()));
        (self.spot, self.feet) = (walked.or_else(|| mesh.locate(feet, self.costs())), feet);
        if walked.is_none() && self.goal.is_some() && !self.is_done() {
            (self.path, self.crossing, self.need) = (Arc::new([]), None, Need::Replan);
            self.status =
                if self.spot.is_some() { AgentStatus::Moving } else { AgentStatus::Blocked };
        } else if walked.is_none() && self.crossing.take().is_some() {
            self.status = AgentStatus::Idle;
        }
    }

    /// Keeps its goal on the node that it chases.
    pub(super) fn watch_target(&mut self, state: &State) {
        let Some(Goal { target: Some(target), point, .. }) = &mut self.goal else { return };
        if state.tree.get(*target).is_none() {
            return self.send(None);
        }
        let now = state.tree.world_matrix(*target).translation;
        *point = if now.is_finite() { now } else { *point };
        // From afar, a small move of the target changes nothing.
        let left =
            self.path.get(self.next).map_or(0.0, |it| it.rest + it.spot.pos.distance(self.feet));
        if point.distance(self.planned.0) > (0.1 * left).max(0.05) {
            self.need = Need::Replan;
        }
    }

    pub(super) fn wants_plan(&self, tick: u64) -> bool {
        let is_due = self.need == Need::Replan
            || self.need == Need::Rethink && tick >= self.planned.1 + RETHINK;
        is_due && self.crossing.is_none() && self.spot.is_some()
    }

    pub(super) fn plan(&mut self, mesh: &Mesh, search: &mut Search, tick: u64) {
        self.need = Need::None;
        let Some((spot, goal)) = self.spot.zip(self.goal.as_ref()) else { return };
        let Some(path) = search.path(mesh, spot, goal.point, &goal.costs, true) else { return };
        (self.next, self.is_whole, self.planned) = (1, path.is_whole, (goal.point, tick));
        (self.least_left, self.path) = (path.corners[0].rest, path.corners.into());
    }

    /// Moves on along its path, and gives the velocity that it would like and the distance left.
    pub(super) fn advance(
        &mut self,
        mesh: &Mesh,
        agent: &Agent,
        (tick, seconds): (u64, f64),
    ) -> (DVec2, f64) {
        let (Some(spot), Some(goal), false) =
            (self.spot, &self.goal, self.is_done() || self.next >= self.path.len())
        else {
            return (DVec2::ZERO, 0.0);
        };
        let (path, here, stride) = (&*self.path, spot.pos.xz(), agent.speed * seconds);
        let is_looking = (tick + self.node.slot() as u64).is_multiple_of(LOOK);
        let sees = |at: usize, most: f64| mesh.sees(spot, path[at].spot.pos, (&goal.costs, most));
        while let Some(after) = path.get(self.next + 1) {
            let to = path[self.next].spot.pos - spot.pos;
            let apart = if to.y.abs() < mesh.settings.height { to.xz().length() } else { f64::MAX };
            if let Some((link, _)) = after.link {
                if apart > agent.radius.min(mesh.settings.radius) + stride + THERE {
                    break;
                }
                if mesh.links.iter().any(|it| it.node == link) {
                    (self.next, self.crossing, self.status) =
                        (self.next + 1, Some((self.feet, 0.0)), AgentStatus::Link);
                } else {
                    self.need = Need::Replan;
                }
                return (DVec2::ZERO, 0.0);
            }
            let is_near = apart < 4.0 * agent.radius;
            if !(apart < THERE + stride / 2.0
                || (is_looking || is_near) && sees(self.next + 1, after.costs[1]))
            {
                break;
            }
            self.next += 1;
        }
        if is_looking && !sees(self.next, f64::MAX) {
            // It may only have been jostled back round the last corner.
            let before = &path[self.next - 1];
            let was_jostled = self.next > 1
                && self.need == Need::None
                && before.spot.pos.distance(spot.pos) < 8.0 * mesh.settings.cell;
            if was_jostled && sees(self.next - 1, f64::MAX) {
                self.next -= 1;
            } else {
                self.need = Need::Replan;
            }
        }

        let way = path[self.next].spot.pos.xz() - here;
        let (apart, is_chasing) = (way.length(), goal.target.is_some());
        let left = apart + path[self.next].rest - if self.is_whole { goal.reach } else { 0.0 };
        // One that has stopped sets off again only for a distance that is worth it.
        let slack =
            if self.status == AgentStatus::Moving { THERE } else { agent.radius / 2.0 + THERE };
        if left <= slack {
            if self.need != Need::Replan || is_chasing {
                self.status =
                    if self.is_whole { AgentStatus::Arrived } else { AgentStatus::Blocked };
            }
            self.stalled = 0.0;
            return (DVec2::ZERO, 0.0);
        }
        self.status = AgentStatus::Moving;
        if left < self.least_left - agent.radius {
            (self.least_left, self.stalled) = (left, (self.stalled - 0.5).max(0.0));
        } else if agent.speed > 0.0 {
            self.stalled = (self.stalled + seconds * (agent.speed / 2.0).min(1.0)).min(3.0);
        }
        let speed = agent.speed.min((agent.acceleration * left).sqrt()).min(left / seconds);
        (way * (speed / apart.max(1e-9)), left)
    }

    /// Goes on across its link.
    pub(super) fn cross(&mut self, mesh: &Mesh, agent: &Agent, seconds: f64) {
        let (
            Some((from, share)),
            Some(&Corner { spot: Spot { pos: to, .. }, link: Some((_, arc)), .. }),
        ) = (self.crossing, self.path.get(self.next))
        else {
            return self.crossing = None;
        };
        let share = (share + agent.speed * seconds / from.distance(to).max(1e-6)).min(1.0);
        let feet = from.lerp(to, share) + DVec3::Y * (4.0 * arc * share * (1.0 - share));
        (self.velocity, self.feet) = ((feet - self.feet) / seconds, feet);
        self.crossing = (share < 1.0).then_some((from, share));
        if self.crossing.is_none() {
            // Its path starts afresh, as none leads back from here.
            (self.spot, self.path, self.stalled) =
                (mesh.locate(to, self.costs()), self.path[self.next..].into(), 0.0);
            (self.next, self.velocity.y) = (1, 0.0);
            self.status = if self.goal.is_some() { AgentStatus::Moving } else { AgentStatus::Idle };
        }
    }
}
