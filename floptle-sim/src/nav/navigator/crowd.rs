//! A tick of all the agents: they plan, steer, step and turn, and their nodes follow.

use glam::{DAffine3, DQuat, DVec2, DVec3, Vec3Swizzles};

use super::Navigator;
use super::mesh::{level, within};
use super::steering::{self, Disc, Neighbours};
use super::travel::{AgentStatus, Walker};
use crate::components::Agent;
use crate::{Hasher, Notice, State};

/// How many polygons a tick's searches may open. Agents past that wait for a later tick.
const PLANNING: usize = 8_000;

/// Passes that undo overlaps.
const PASSES: usize = 2;

/// How fast feet close in on their spot of the navmesh, besides the agent's own speed.
const SETTLING: f64 = 2.0;

/// What a tick needs to know of an agent, besides its disc.
struct Turn {
    agent: Agent,
    /// How far it has yet to go.
    left: f64,
    was: AgentStatus,
    /// Whether it is the script's to move, this tick.
    is_led: bool,
    /// Whether it was on a link at any time in this tick.
    has_crossed: bool,
}

impl Navigator {
    pub(super) fn step(&mut self, state: &mut State) {
        let (tick, seconds) = (state.tick, state.time.dt);
        let mut turns = self.look(state);
        self.plan(tick);

        let mut discs = Vec::with_capacity(turns.len());
        let mut range: f64 = 0.01;
        for (walker, turn) in self.walkers.iter_mut().zip(&mut turns) {
            let agent = &turn.agent;
            let (wish, left) = if walker.is_crossing() {
                Default::default()
            } else {
                walker.advance(&self.mesh, agent, (tick, seconds))
            };
            (turn.left, turn.has_crossed) = (left, walker.is_crossing());
            if turn.has_crossed {
                walker.cross(&self.mesh, agent, seconds);
            }
            let is_free =
                !(agent.anchored || turn.is_led || turn.has_crossed || walker.spot.is_none());
            let pos = walker
                .spot
                .filter(|_| !turn.is_led && !turn.has_crossed)
                .map_or(walker.feet, |spot| spot.pos);
            range = range.max(
                2.0 * agent.radius
                    + (0.4 * agent.speed).clamp(0.5 * agent.radius, 6.0 * agent.radius),
            );
            discs.push(Disc {
                pos: pos.xz(),
                height: pos.y,
                radius: agent.radius,
                velocity: walker.velocity.xz(),
                wish,
                // One that stands gives way to one that walks.
                give: if !is_free {
                    0.0
                } else if left > 0.0 {
                    1.0
                } else {
                    2.0
                },
                squeeze: within((walker.stalled - 1.0) / 2.0, 0.0, 1.0),
                is_anchored: agent.anchored,
            });
        }
        let neighbours = steering::neighbours(&discs, range, self.mesh.settings.height);
        self.queue(&mut discs, &neighbours, &turns);
        let starts: Vec<_> = discs.iter().map(|disc| disc.pos).collect();
        steer_all(&mut discs, &neighbours, &turns, seconds);

        let mut hasher = Hasher::default();
        hasher.count(state.nav.digest.0);
        for (((walker, turn), disc), start) in
            self.walkers.iter_mut().zip(&turns).zip(&discs).zip(starts)
        {
            if let Some(spot) = walker.spot.filter(|_| !turn.is_led && !turn.has_crossed) {
                let step = disc.pos - start;
                let is_still = step == DVec2::ZERO
                    && (walker.feet == spot.pos || turn.agent.anchored && walker.goal.is_none());
                let next =
                    if is_still { spot } else { self.mesh.slide(spot, step, walker.costs()) };
                // A step from one polygon up to the next is smoothed too.
                let moved = if next.poly == spot.poly {
                    next.pos - spot.pos
                } else {
                    (next.pos - spot.pos).with_y(0.0)
                };
                let (lag, settling) =
                    (walker.feet + moved - next.pos, (SETTLING + turn.agent.speed) * seconds);
                if !is_still {
                    walker.feet = if lag.length_squared() <= settling * settling {
                        next.pos
                    } else {
                        next.pos + lag * (1.0 - settling / lag.length())
                    };
                }
                // What a wall or a crowd took from its speed stays lost, and a push adds none.
                let made = moved.xz() / seconds;
                let velocity = if made.length_squared() < disc.velocity.length_squared() {
                    made
                } else {
                    disc.velocity
                };
                (walker.spot, walker.velocity) = (Some(next), level(velocity, 0.0));
                if !is_still {
                    place(state, walker, &turn.agent, disc.velocity * f64::from(turn.left > 0.0));
                }
            } else if turn.has_crossed {
                place(state, walker, &turn.agent, walker.velocity.xz());
            } else if !turn.is_led {
                walker.velocity = DVec3::ZERO;
            }
            if walker.status == AgentStatus::Arrived && turn.was != AgentStatus::Arrived {
                state.notices.push(Notice::Arrived(walker.node));
            }
            walker.hash(&mut hasher);
        }
        state.nav.digest = hasher.finish();
    }

    /// Drops the agents that have gone, and sees where scripts have put the rest and their targets.
    fn look(&mut self, state: &State) -> Vec<Turn> {
        let mut turns = Vec::with_capacity(self.walkers.len());
        self.walkers.retain_mut(|walker| {
            let Some(agent) =
                state.tree.get(walker.node).and_then(|node| node.component::<Agent>())
            else {
                return false;
            };
            let pos = state
                .tree
                .parent_matrix(walker.node)
                .transform_point3(state.tree[walker.node].motion.get().pos);
            let (was, moved) = (walker.status, pos - walker.last_seen);
            // A node within a parent, or with a body, comes back a little changed by rounding.
            let is_put =
                !moved.abs().cmplt(DVec3::splat(1e-6)).all() && pos.abs().max_element() < 1e12;
            walker.watch_target(state);
            if is_put || walker.spot.is_none() && !walker.is_crossing() {
                walker.put(
                    &self.mesh,
                    if is_put { pos - DVec3::Y * agent.lift } else { walker.feet },
                );
                walker.last_seen = pos;
            }
            let is_led = is_put && moved.is_finite() && walker.goal.is_none();
            if is_led {
                let is_step = moved.length() < self.mesh.settings.height;
                walker.velocity =
                    if is_step { moved.with_y(0.0) / state.time.dt } else { DVec3::ZERO };
            } else if walker.goal.is_none() && agent.anchored {
                walker.velocity = DVec3::ZERO;
            }
            turns.push(Turn { agent: agent.clone(), left: 0.0, was, is_led, has_crossed: false });
            true
        });
        turns
    }

    /// Finds paths for those that want them, in turn, until the tick's share of work is done.
    fn plan(&mut self, tick: u64) {
        let (shared, count) = (std::sync::Arc::clone(&self.search), self.walkers.len());
        let mut search = shared.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        search.work = 0;
        for at in (0..count).map(|turn| (self.next_to_plan + turn) % count) {
            if search.work >= PLANNING {
                return self.next_to_plan = at;
            }
            if self.walkers[at].wants_plan(tick) {
                self.walkers[at].plan(&self.mesh, &mut search, tick);
            }
        }
    }

    /// Stops each agent that has come up against one that has stopped nearer to the same goal.
    fn queue(&mut self, discs: &mut [Disc], neighbours: &[Neighbours], turns: &[Turn]) {
        for at in (0..discs.len()).filter(|&at| turns[at].left > 0.0) {
            let (own, walker) = (discs[at], &self.walkers[at]);
            let Some(goal) = &walker.goal else { continue };
            let is_ahead = |&other: &u32| {
                let (other, was, theirs) = (
                    &discs[other as usize],
                    turns[other as usize].was,
                    &self.walkers[other as usize].goal,
                );
                let (apart, room) = (other.pos - own.pos, own.radius + other.radius);
                matches!(was, AgentStatus::Arrived | AgentStatus::Waiting | AgentStatus::Blocked)
                    && apart.length() < 1.15 * room
                    && apart.dot(own.wish) > 0.0
                    && theirs.as_ref().is_some_and(|it| {
                        it.target == goal.target && it.point.distance(goal.point) < room / 2.0
                    })
            };
            // It first tries for a moment to get round them.
            let Some(&ahead) =
                neighbours[at].all().iter().find(|it| walker.stalled > 0.4 && is_ahead(it))
            else {
                continue;
            };
            let status = match (goal.target, turns[ahead as usize].was) {
                (None, AgentStatus::Arrived) => AgentStatus::Arrived,
                _ => AgentStatus::Waiting,
            };
            (self.walkers[at].status, self.walkers[at].stalled) =
                (status, if status == AgentStatus::Waiting { 0.5 } else { 0.0 });
            (discs[at].wish, discs[at].squeeze) = (DVec2::ZERO, 0.0);
        }
    }
}

/// Gives each disc its new velocity, and moves it to where it would be with no walls.
fn steer_all(discs: &mut [Disc], neighbours: &[Neighbours], turns: &[Turn], seconds: f64) {
    let mut changes = Vec::with_capacity(discs.len());
    for ((disc, neighbours), turn) in discs.iter().zip(neighbours).zip(turns) {
        let wanted = match () {
            () if turn.is_led || turn.has_crossed => disc.velocity,
            () if disc.wish == DVec2::ZERO => DVec2::ZERO,
            () => steering::steer(discs, disc, neighbours, turn.left),
        };
        let (change, most) = (wanted - disc.velocity, turn.agent.acceleration * seconds);
        changes.push(if change.length_squared() <= most * most {
            wanted
        } else {
            disc.velocity + change * (most / change.length())
        });
    }
    for ((disc, &velocity), turn) in discs.iter_mut().zip(&changes).zip(turns) {
        disc.velocity = velocity;
        if !turn.is_led && !turn.has_crossed {
            disc.pos += velocity * seconds;
        }
    }
    for _ in 0..PASSES {
        for at in 0..discs.len() {
            let push = if discs[at].give > 0.0 {
                steering::separation(discs, at, &neighbours[at])
            } else {
                DVec2::ZERO
            };
            changes[at] = if push.length_squared() < 1e-8 {
                DVec2::ZERO
            } else {
                push.clamp_length_max((1.0 + turns[at].agent.speed) * seconds)
            };
        }
        discs.iter_mut().zip(&changes).for_each(|(disc, &push)| disc.pos += push);
    }
}

/// Puts an agent's node at its feet, and turns it toward `way`.
fn place(state: &mut State, walker: &mut Walker, agent: &Agent, way: DVec2) {
    let (world, outward) =
        (walker.feet + DVec3::Y * agent.lift, state.tree.parent_matrix(walker.node));
    let (pos, way) = match outward == DAffine3::IDENTITY {
        true => (world, way),
        false => (
            outward.inverse().transform_point3(world),
            outward.inverse().transform_vector3(level(way, 0.0)).xz(),
        ),
    };
    let (tick, most) = (state.tick, (agent.turn_speed * state.time.dt).min(10.0));
    let Some(node) = state.moving(walker.node).filter(|_| pos.is_finite()) else { return };
    node.motion.set_pos(pos, tick);
    walker.last_seen = world;
    if let Some(way) = way.try_normalize().filter(|_| most > 0.0) {
        let facing = (node.motion.get().rotation * DVec3::Z).xz().normalize_or(DVec2::Y);
        let (ahead, aside) = (facing.dot(way), facing.perp_dot(way));
        if aside.abs() > 1e-6 || ahead < 0.0 {
            // A small angle is about its tangent, so no trigonometry is needed.
            let facing = if aside.abs() <= most * ahead {
                way
            } else {
                (facing + facing.perp() * most.copysign(aside)).normalize()
            };
            let half = DVec2::new(facing.x, 1.0 + facing.y).normalize_or(DVec2::X);
            node.motion.set_rotation(DQuat::from_xyzw(0.0, half.x, 0.0, half.y), tick);
        }
    }
}
