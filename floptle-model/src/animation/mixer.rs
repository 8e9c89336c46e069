//! Which motions each layer is playing, how far into them it is, and how they fade.

use xxhash_rust::xxh64::xxh64;

use super::motion::Stepped;
use crate::Motion;

/// Past this many motions in one layer's fade, the faintest is merged into another.
const MOST_FADING: usize = 32;

/// Allows for the rounding in a sum of steps.
const SLACK: f64 = 1e-9;

/// How to play a motion.
#[derive(Clone, Copy, Debug)]
pub struct Playing {
    /// From 1 to [`Mixer::LAYERS`]. Each is laid over those before it.
    pub layer: u8,
    /// 1 is as it was made, and below 0 is backwards.
    pub speed: f64,
    /// How much of it shows, from 0 to 1.
    pub weight: f64,
    /// Seconds over which it takes over from what was there, if not [`Self::USUAL_FADE`].
    pub fade: Option<f64>,
    /// Seconds into it to go to, even if it is playing already.
    pub time: Option<f64>,
    /// Whether it goes round.
    pub is_looped: bool,
    /// Whether it keeps its last pose at its end, or fades away. Unless told, only layer 1 does keep it.
    pub holds: Option<bool>,
    /// Whether to begin again if it is playing already.
    pub restarts: bool,
    /// Whether to begin again if it has played to its end.
    pub replays: bool,
}

impl Playing {
    /// In seconds.
    pub const USUAL_FADE: f64 = 0.15;
}

impl Default for Playing {
    fn default() -> Self {
        Self {
            layer: 1,
            speed: 1.0,
            weight: 1.0,
            fade: None,
            time: None,
            is_looped: true,
            holds: None,
            restarts: false,
            replays: true,
        }
    }
}

/// A motion in a layer.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub(super) motion: Motion,
    pub(super) how: Playing,
    /// From 0 to 1. That of a loop may have passed either end in the last step.
    pub(super) phase: Stepped,
    /// Its share of the layer. What no entry has goes to the layers below.
    pub(super) share: Stepped,
    /// On its way to `how.weight`.
    pub(super) weight: Stepped,
    /// How many steps it has taken, up to 2.
    pub(super) steps: u8,
    is_stopped: bool,
}

impl Entry {
    fn has_ended(&self) -> bool {
        let end = if self.how.speed < 0.0 { 0.0 } else { 1.0 };
        !self.how.is_looped && self.phase.now == end
    }

    fn is_leaving(&self) -> bool {
        self.is_stopped || self.has_ended() && !self.how.holds.unwrap_or(self.how.layer == 1)
    }

    fn is_at_rest(&self) -> bool {
        self.has_ended()
            && self.phase.before == self.phase.now
            && self.share.rests_at(if self.is_leaving() { 0.0 } else { 1.0 })
            && self.weight.rests_at(self.how.weight)
            && self.motion.members.iter().all(|it| it.weight.rests_at(it.goal))
    }

    /// `phase`, from 0 to 1.
    #[inline(always)]
    pub(super) fn wrap(&self, phase: f64) -> f64 {
        if self.how.is_looped { phase - libm::floor(phase) } else { phase.clamp(0.0, 1.0) }
    }

    fn seek(&mut self, seconds: f64) {
        let phase = seconds / self.motion.length();
        self.phase = Stepped::still(if phase.is_finite() { self.wrap(phase) } else { 0.0 });
    }

    /// How much of a fade passes in `seconds`.
    fn fade_step(&self, seconds: f64) -> f64 {
        let fade = self.how.fade.unwrap_or(Playing::USUAL_FADE);
        if fade > 0.0 { seconds / fade } else { 1.0 }
    }

    fn advance(&mut self, seconds: f64) {
        self.motion.advance(seconds);
        let (length, played) = (self.motion.length(), self.how.speed * seconds);
        let step = if length > 0.0 { played / length } else { played * 1e9 };
        let before = self.wrap(self.phase.now);
        let now = match before + step {
            _ if self.how.is_looped && length == 0.0 => before,
            now if self.how.is_looped => now,
            now if now > 1.0 - SLACK => 1.0,
            now if now < SLACK => 0.0,
            now => now,
        };
        self.phase = Stepped { before, now };
        let (gap, most) = (self.weight.now - self.how.weight, self.fade_step(seconds));
        self.weight.step_to(self.how.weight + (gap - gap.min(most).max(-most)));
        self.share.before = self.share.now;
        self.steps = (self.steps + u8::from(step != 0.0)).min(2);
    }
}

/// Plays motions in layers, and fades between them. It holds only times and weights, so a step costs almost
/// nothing, and `clone` saves it. [`pose`](Self::pose) does the work.
///
/// However a fade is begun or interrupted, weight moves from one motion to another only at its pace.
///
/// ```
/// use floptle_model::*;
///
/// let (times, values) = ([0.0, 2.0].into(), [0.0, 0.0, 0.0, 8.0, 0.0, 0.0].into());
/// let (property, interpolation) = (Property::Translation, Interpolation::Linear);
/// let clips = vec![Clip::new("slide", vec![Track { node: 0, property, interpolation, times, values }])];
/// let model = Model::new(ModelData { nodes: vec![Node::default()], clips, ..Default::default() })?;
///
/// let (mut mixer, mut pose, mut scratch) = (Mixer::default(), Pose::default(), Scratch::default());
/// mixer.play(Motion::from(&model.clips()[0]), Playing { fade: Some(1.0), ..Default::default() });
/// mixer.advance(0.5);
/// mixer.pose(&model, 0.0, &mut pose, &mut scratch);
/// assert_eq!(pose.transforms()[0].translation, [1.0, 0.0, 0.0]); // half of the way from rest to 2
/// # Ok::<(), ModelError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Mixer {
    /// By layer, and in each the newest is last.
    pub(super) entries: Vec<Entry>,
    starts: u8,
}

impl Mixer {
    /// How many layers there are.
    pub const LAYERS: u8 = 8;

    fn range(&self, layer: u8) -> std::ops::Range<usize> {
        let end = |layer| self.entries.partition_point(|it| it.how.layer <= layer);
        end(layer.saturating_sub(1))..end(layer)
    }

    fn newest(&self, layer: u8) -> Option<&Entry> {
        self.entries.iter().rfind(|it| it.how.layer == layer)
    }

    fn newest_mut(&mut self, layer: u8) -> Option<&mut Entry> {
        self.entries.iter_mut().rfind(|it| it.how.layer == layer)
    }

    pub(super) fn layers(&self) -> impl Iterator<Item = &[Entry]> {
        self.entries.chunk_by(|a, b| a.how.layer == b.how.layer)
    }

    /// Fades a layer to `motion`. If that is playing there already, it only takes the new settings.
    pub fn play(&mut self, motion: Motion, mut how: Playing) {
        how.layer = how.layer.clamp(1, Self::LAYERS);
        if let Some(newest) = self.newest_mut(how.layer)
            && newest.motion.is_like(&motion)
            && !(how.restarts || newest.is_stopped)
            && (!newest.has_ended()
                || !(how.replays || how.is_looped) && how.speed == newest.how.speed)
        {
            if newest.how.is_looped && !how.is_looped {
                newest.phase = Stepped::still(newest.wrap(newest.phase.now));
            }
            newest.how = Playing { fade: newest.how.fade, ..how };
            return how.time.into_iter().for_each(|time| newest.seek(time));
        }

        let (share, weight) = (Stepped::still(0.0), Stepped::still(how.weight));
        let phase = Stepped::still(if how.speed < 0.0 { 1.0 } else { 0.0 });
        let mut entry = Entry { motion, how, phase, share, weight, steps: 0, is_stopped: false };
        let (range, may_go_on) = (self.range(how.layer), !how.restarts && how.time.is_none());
        let is_same_loop = |it: &Entry| {
            may_go_on && how.is_looped && it.how.is_looped && it.motion.is_like(&entry.motion)
        };
        if let Some(at) = range.clone().rfind(|&at| is_same_loop(&self.entries[at])) {
            // A loop that was fading out fades in again from where it is.
            entry = Entry { how, is_stopped: false, ..self.entries.remove(at) };
        } else if let Some(old) = self.current(how.layer)
            && may_go_on
            && old.motion.is_made_like(&entry.motion)
        {
            // Only the mask has changed.
            (entry.phase, entry.steps) = (Stepped::still(old.wrap(old.phase.now)), old.steps);
        }
        how.time.into_iter().for_each(|time| entry.seek(time));
        self.starts = self.starts.wrapping_add((how.layer == 1).into());
        self.thin_out(how.layer);
        self.entries.insert(self.range(how.layer).end, entry);
        if how.fade.is_some_and(|fade| fade <= 0.0) {
            self.finish_fade(how.layer);
        }
    }

    /// Makes room in a layer for one more.
    fn thin_out(&mut self, layer: u8) {
        let is_shown = |it: &Entry| it.share.before > 0.0 || it.share.now > 0.0;
        self.entries.retain(|it| it.how.layer != layer || is_shown(it));
        let (range, entries) = (self.range(layer), &mut self.entries);
        if range.len() >= MOST_FADING {
            let fainter = |a: usize, b: usize| entries[a].share.now < entries[b].share.now;
            let at =
                range.clone().fold(range.start, |at, it| if fainter(it, at) { it } else { at });
            let faintest = entries.remove(at);
            let others = &mut entries[range.start..range.end - 1];
            let heir = others.iter().position(|it| it.motion.name == faintest.motion.name);
            let share = &mut others[heir.unwrap_or(0)].share;
            (share.before, share.now) =
                (share.before + faintest.share.before, share.now + faintest.share.now);
        }
    }

    /// Shows a layer's newest motion in full, at once.
    pub fn finish_fade(&mut self, layer: u8) {
        let range = self.range(layer);
        if !range.is_empty() {
            self.entries.drain(range.start..range.end - 1);
            self.entries[range.start].share = Stepped::still(1.0);
        }
    }

    /// Fades a layer away over `seconds`, or every layer if none is given.
    pub fn stop(&mut self, layer: Option<u8>, seconds: f64) {
        self.entries.retain_mut(|entry| {
            let is_meant = layer.is_none_or(|layer| layer == entry.how.layer);
            if is_meant {
                (entry.is_stopped, entry.how.fade) = (true, Some(seconds));
            }
            !is_meant || seconds > 0.0
        });
    }

    /// Takes one step of `seconds`. Gives a bit for each layer whose motion has just ended, with layer 1 lowest.
    pub fn advance(&mut self, seconds: f64) -> u8 {
        let mut ended = 0;
        for entries in self.entries.chunk_by_mut(|a, b| a.how.layer == b.how.layer) {
            let Some((newest, older)) = entries.split_last_mut() else { continue };
            let (had_ended, is_leaving) = (newest.has_ended(), newest.is_leaving());
            newest.advance(seconds);
            older.iter_mut().for_each(|entry| entry.advance(seconds));
            if newest.has_ended() && !had_ended && !newest.is_stopped {
                ended |= 1 << (newest.how.layer - 1);
            }

            // The newest gains what the layers below have, and then what the oldest do.
            let mut owed = newest.fade_step(seconds);
            if !is_leaving {
                let taken = older.iter().fold(newest.share.now, |sum, it| sum + it.share.now);
                let share = newest.share.now + owed;
                newest.share.now = if share > 1.0 - SLACK { 1.0 } else { share };
                owed = if share > 1.0 - SLACK { 1.0 } else { owed - (1.0 - taken) };
            }
            for entry in older.iter_mut().chain(is_leaving.then_some(newest)) {
                let left = entry.share.now - owed.max(0.0);
                owed -= entry.share.now;
                entry.share.now = if left > SLACK { left } else { 0.0 };
            }
        }
        // A layer's newest stays, unless stopped, to tell that it has ended.
        for at in (0..self.entries.len()).rev() {
            let entry = &self.entries[at];
            let is_newest =
                self.entries.get(at + 1).is_none_or(|it| it.how.layer != entry.how.layer);
            if entry.share.rests_at(0.0) && (!is_newest || entry.is_stopped) {
                self.entries.remove(at);
            }
        }
        ended
    }

    /// Whether the last step changed the pose, or another would.
    pub fn is_active(&self) -> bool {
        !self.entries.iter().all(Entry::is_at_rest)
    }

    fn current(&self, layer: u8) -> Option<&Entry> {
        self.newest(layer).filter(|it| !it.is_stopped && !it.has_ended())
    }

    /// What a layer is playing, unless that has ended.
    pub fn playing(&self, layer: u8) -> Option<&Motion> {
        self.current(layer).map(|it| &it.motion)
    }

    /// What a layer was last asked to play, and how, even if it has ended.
    pub fn last_played(&self, layer: u8) -> Option<(&Motion, Playing)> {
        self.newest(layer).filter(|it| !it.is_stopped).map(|it| (&it.motion, it.how))
    }

    /// Whether anything of a layer shows, or is about to.
    pub fn is_used(&self, layer: u8) -> bool {
        self.newest(layer).is_some()
    }

    /// Counts the motions that have begun in layer 1, round and round.
    pub fn starts(&self) -> u8 {
        self.starts
    }

    /// Seconds from the first key of what a layer was last asked to play.
    pub fn time(&self, layer: u8) -> Option<f64> {
        let newest = self.newest(layer).filter(|it| !it.is_stopped)?;
        Some(newest.wrap(newest.phase.now) * newest.motion.length())
    }

    /// Jumps there, and says whether the layer had anything to jump in.
    pub fn set_time(&mut self, layer: u8, seconds: f64) -> bool {
        self.newest_mut(layer).filter(|it| !it.is_stopped).map(|it| it.seek(seconds)).is_some()
    }

    /// Whether the last step passed a moment that is `seconds` into the clip or blend space of this name. A motion
    /// that is fading out does not count, and of a blend space's clips only the one with the most weight does.
    pub fn has_passed(&self, name: &str, seconds: f64) -> bool {
        let newest = self.layers().filter_map(<[Entry]>::last);
        newest.filter(|it| !it.is_stopped).any(|Entry { motion, phase, how, steps, .. }| {
            let leader = motion.leader();
            let is_meant = *motion.name == *name || leader.clip.name() == name;
            let offset = if how.is_looped { leader.offset } else { 0.0 };
            let moment = (seconds / leader.clip.length()).min(1.0) - offset;
            // Backwards is forwards in a mirror. Where a motion begins counts as passed.
            let sign = (phase.now - phase.before).signum();
            let early = if *steps == 1 { 2.0 * SLACK } else { 0.0 };
            let from = (phase.before - moment) * sign + SLACK - early;
            let to = (phase.now - moment) * sign + SLACK;
            let has_crossed = match how.is_looped {
                true => libm::floor(from) < libm::floor(to),
                false => from < 0.0 && to >= 0.0,
            };
            is_meant && phase.before != phase.now && has_crossed
        })
    }

    /// Gives `take` numbers that stand for its whole state, to be hashed.
    pub fn digest(&self, take: &mut dyn FnMut(u64)) {
        for Entry { motion, how, phase, share, weight, is_stopped, .. } in &self.entries {
            let mask = motion.mask.as_ref().map_or(&[][..], |mask| mask.weights());
            let flags = [
                how.is_looped,
                how.holds.unwrap_or(how.layer == 1),
                *is_stopped,
                motion.reference.is_some(),
                motion.moves_root,
            ];
            let flags =
                flags.into_iter().fold(how.layer.into(), |bits, it| bits * 2 + u64::from(it));
            take(xxh64(bytemuck::cast_slice(mask), xxh64(motion.name.as_bytes(), flags)));
            let fade = how.fade.unwrap_or(Playing::USUAL_FADE);
            let own = [phase.now, share.now, weight.now, how.speed, how.weight, fade];
            let members = motion.members.iter().skip(1).map(|it| it.weight.now);
            own.into_iter().chain(members).for_each(|number| take(number.to_bits()));
        }
    }
}
