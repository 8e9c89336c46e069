//! Nodes that one player moves and the others show, a little in the past and smoothly.

use std::collections::{BTreeMap, VecDeque};

use floptle_net::{Channel, To};
use floptle_sim::{Changes, Playing};
use xxhash_rust::xxh64::xxh64;

use super::snapshot::Snapshot;
use super::{Post, SNAPSHOTS};
use crate::world::{NodeId, World};

/// In ticks: between sends, between those of a node at rest, and how far behind a follower is,
/// which leaves time for one packet to be lost and the next to be late.
const PERIOD: u64 = 3;
const RESTING_PERIOD: u64 = 30;
const DELAY: f64 = 8.0;
/// A clock that is this many ticks out is set, and not steered.
const MOST_DRIFT: f64 = 30.0;
/// How often a change is sent, in case it is lost.
const REPEATS: u8 = 3;
/// All of these, moving, stay within the relay's rate.
const MOST_OF_ONE_OWNER: usize = 512;
const MOST_KEPT: usize = 32;

const ENTRY: usize = size_of::<u64>() + Snapshot::SIZE;

#[derive(Clone, Default)]
pub(crate) struct Replicas {
    /// By owner, and the hash of the name.
    nodes: BTreeMap<(u32, u64), Replica>,
    clocks: BTreeMap<u32, OwnersClock>,
}

#[derive(Clone)]
struct Replica {
    node: NodeId,
    /// The root keeps its id from scene to scene.
    serial: u64,
    sending: Sending,
    following: Following,
}

#[derive(Clone, Default)]
struct Sending {
    jumps: u8,
    last: Option<Snapshot>,
    repeats: u8,
}

#[derive(Clone, Default)]
struct Following {
    /// By the owner's ticks.
    track: VecDeque<(f64, Snapshot)>,
    newest: u32,
    shown: Option<Snapshot>,
}

/// In one owner's ticks: where it is thought to be, and what is shown of it.
#[derive(Clone)]
struct OwnersClock {
    present: f64,
    shown: f64,
}

impl OwnersClock {
    fn hear(&mut self, tick: f64) {
        // An early packet proves the owner's time, and a late one may only have been delayed.
        let lead = tick - self.present;
        self.present += if (-MOST_DRIFT..0.0).contains(&lead) { lead * 0.1 } else { lead };
        if (self.present - DELAY - self.shown).abs() > MOST_DRIFT {
            self.shown = self.present - DELAY;
        }
    }

    fn tick(&mut self) {
        self.shown += 1.0 + ((self.present - DELAY - self.shown) * 0.05).clamp(-0.25, 0.25);
        self.present += 1.0;
    }
}

impl Replicas {
    pub(super) fn forget_players(&mut self) {
        self.clocks.clear();
        self.nodes.values_mut().for_each(|replica| replica.following = Following::default());
    }

    pub(super) fn forget_player(&mut self, player: u32) {
        self.clocks.remove(&player);
    }

    pub(super) fn receive(&mut self, owner: u32, packet: &[u8]) {
        let Some((tick, entries)) = packet.split_first_chunk() else { return };
        let tick = u32::from_le_bytes(*tick);
        let first = OwnersClock { present: tick.into(), shown: f64::from(tick) - DELAY };
        let clock = self.clocks.entry(owner).or_insert(first);
        clock.hear(tick.into());
        for (name, bytes) in entries.chunks(ENTRY).filter_map(<[u8]>::split_first_chunk) {
            let replica = self.nodes.get_mut(&(owner, u64::from_le_bytes(*name)));
            if let Some((replica, snapshot)) = replica.zip(Snapshot::read(bytes)) {
                replica.following.add(tick, snapshot, clock.shown);
            }
        }
    }
}

impl Following {
    fn add(&mut self, tick: u32, snapshot: Snapshot, shown: f64) {
        if tick <= self.newest {
            return;
        }
        self.newest = tick;
        // A node that has been waiting at its last place sets out from there now, with no leap.
        if let Some((time, _)) = self.track.back_mut() {
            *time = time.max(shown.min(f64::from(tick) - 1.0));
        }
        if self.track.len() == MOST_KEPT {
            self.track.pop_front();
        }
        self.track.push_back((tick.into(), snapshot));
    }

    fn at(&mut self, time: f64) -> Option<Snapshot> {
        while self.track.get(1).is_some_and(|next| next.0 <= time) {
            self.track.pop_front();
        }
        let &(start, from) = self.track.front()?;
        let next = self.track.get(1).filter(|_| start < time);
        Some(next.map_or(from, |(end, to)| from.toward(to, (time - start) / (end - start))))
    }
}

impl World {
    /// With no name, the node is no longer replicated.
    pub(crate) fn replicate(
        &mut self,
        node: NodeId,
        name: Option<(&str, u32)>,
    ) -> Result<(), String> {
        let (tree, nodes) = (&self.state.tree, &mut self.online.replicas.nodes);
        nodes.retain(|_, replica| replica.node != node && tree.get(replica.node).is_some());
        let Some((name, owner)) = name else { return Ok(()) };
        let key = (owner, xxh64(name.as_bytes(), 0));
        if nodes.get(&key).is_some_and(|other| tree[other.node].serial == other.serial) {
            return Err(format!("player {owner} already has a node replicated as `{name}`"));
        } else if nodes.range((owner, 0)..=(owner, u64::MAX)).count() == MOST_OF_ONE_OWNER {
            return Err(format!("one player can own {MOST_OF_ONE_OWNER} replicated nodes"));
        }
        let (sending, following) = Default::default();
        nodes.insert(key, Replica { node, serial: tree[node].serial, sending, following });
        Ok(())
    }

    fn show(&mut self, id: NodeId, now: Snapshot, before: Option<Snapshot>) {
        let tick = self.state.tick;
        if self.state.tree[id].is_visible != now.is_visible {
            let node = self.state.tree.edit(id, Changes::LOOK);
            node.into_iter().for_each(|node| node.is_visible = now.is_visible);
        }
        let Some(node) = self.state.moving(id) else { return };
        node.motion.set_pos(now.place.pos, tick);
        node.motion.set_rotation(now.place.rotation, tick);
        node.motion.set_scale(now.place.scale, tick);
        if before.is_none_or(|before| before.jumps != now.jumps) {
            node.motion.jump(tick);
        }

        let model = node.model.clone().filter(|_| before.is_none_or(|it| it.clip != now.clip));
        let Some(floptle_sim::NodeModel { model, .. }) = model else { return };
        match now.clip.and_then(|clip| Some((model.clips().get(usize::from(clip.index))?, clip))) {
            Some((own, clip)) => {
                let (speed, is_looped) = (clip.speed.into(), clip.is_looped);
                let restarts =
                    before.and_then(|it| it.clip).is_some_and(|it| it.starts != clip.starts);
                let how = Playing { speed, is_looped, restarts, ..Playing::default() };
                drop(self.state.play(id, own.name(), how));
            }
            None => self.state.stop(id, Some(1), 0.0),
        }
    }
}

/// Moves the nodes that other players own, at the start of a tick.
pub(super) fn follow_owners(world: &mut World) {
    let mut replicas = std::mem::take(&mut world.online.replicas);
    replicas.clocks.values_mut().for_each(OwnersClock::tick);
    replicas.nodes.retain(|(owner, _), Replica { node, serial, following, .. }| {
        let Some(own) = world.state.tree.get(*node).filter(|node| node.serial == *serial) else {
            return false;
        };
        let is_astray =
            |now: &Snapshot| (&now.place, now.is_visible) != (own.motion.get(), own.is_visible);
        let now = replicas.clocks.get(owner).and_then(|clock| following.at(clock.shown));
        if let Some(now) = now.filter(|it| now != following.shown || is_astray(it)) {
            world.show(*node, now, following.shown);
            // Its clip can start only once its model is in.
            let clip = now.clip.filter(|_| !world.state.tree[*node].awaits_model);
            following.shown = Some(Snapshot { clip, ..now });
        }
        true
    });
    world.online.replicas = replicas;
}

/// Sends the nodes that this player owns, at the end of a tick.
pub(super) fn tell_followers(world: &mut World) {
    let World { online, state: floptle_sim::State { tree, tick, .. }, .. } = world;
    let online = &mut **online;
    let Some(me) = online.stay.me.filter(|_| online.stay.players.len() > 1) else { return };
    let mut entries = Vec::new();
    for (&(_, name), replica) in online.replicas.nodes.range_mut((me, 0)..=(me, u64::MAX)) {
        let (Some(node), sending) = (tree.get(replica.node), &mut replica.sending) else {
            continue;
        };
        sending.jumps = sending.jumps.wrapping_add(node.motion.has_jumped(*tick).into());
        if *tick % PERIOD != 0 {
            continue;
        }
        let snapshot = Snapshot::of(node, sending.jumps);
        if sending.last.replace(snapshot) != Some(snapshot) {
            sending.repeats = REPEATS;
        }
        if sending.repeats > 0 || *tick % RESTING_PERIOD == 0 {
            sending.repeats = sending.repeats.saturating_sub(1);
            entries.extend(name.to_le_bytes());
            snapshot.write(&mut entries);
        }
    }
    let head = [&[SNAPSHOTS][..], &(*tick as u32).to_le_bytes()].concat();
    for some in entries.chunks((Channel::Unreliable.limit() - head.len()) / ENTRY * ENTRY) {
        drop(online.post(Post::Message(To::Others, Channel::Unreliable, [&head, some].concat())));
    }
}
