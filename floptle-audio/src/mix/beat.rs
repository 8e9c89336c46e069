//! Voices that wait for a beat of another.

use std::hint::black_box;

use super::fade::INSTANT;
use super::{Mix, Voice, VoiceId};

static FLOPTLE_PART_DSP: Option<fn(&mut Mix, f64)> = Some(Mix::start_due_voices);

/// An output has mixed about this many seconds more than has been heard, so it can promise no beat
/// that is nearer.
const NOTICE_SECONDS: f64 = 0.1;
/// A voice that is later than this for its beat is started afresh from its right place.
const LONGEST_SKIP: f64 = 0.25;

/// A beat of a piece of music, on which a voice is to start, to the sample.
///
/// If that has gone by, music and loops join in step, and an effect starts at once. If the music
/// ends first, the voice starts when the beat would have come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Beat {
    /// A voice with a tempo. For any other, there is no wait.
    pub music: VoiceId,
    /// Counted as [`Voice::beat`] is. It may have a fraction.
    pub number: f64,
}

/// Ties the start of a voice to the clock of its leader.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Anchor {
    pub(crate) leader: VoiceId,
    /// The leader's clock at the beat, and the voice's own.
    pub(crate) leader_time: f64,
    pub(crate) own_time: f64,
    /// Until the beat. It is infinite while the leader has yet to start.
    pub(crate) seconds_left: f64,
    pub(crate) is_waiting: bool,
}

impl Mix {
    /// The first beat of `music` that is a multiple of `every`, and is far enough off to be met.
    pub fn next_beat(&self, music: VoiceId, every: f64) -> Option<Beat> {
        let voice = self.voice(music)?;
        let notice = if voice.is_fresh { 0.0 } else { NOTICE_SECONDS * voice.speed() };
        let earliest = voice.beat()? + notice * voice.tempo()?.bpm / 60.0;
        Some(Beat { music, number: (earliest.max(0.0) / every - 1e-6).ceil() * every })
    }

    pub(super) fn anchor(&self, Beat { music, number }: Beat, own_time: f64) -> Option<Anchor> {
        let tempo = self.voice(music)?.tempo()?;
        let (leader_time, seconds_left) =
            (tempo.first_beat + number * 60.0 / tempo.bpm, f64::INFINITY);
        let anchor =
            Anchor { leader: music, leader_time, own_time, seconds_left, is_waiting: true };
        leader_time.is_finite().then_some(anchor)
    }

    /// Starts the voices whose beats have come, now that some more seconds have passed.
    pub(super) fn follow_beats(&mut self, seconds: f64) {
        black_box(&FLOPTLE_PART_DSP).inspect(|start_due_voices| start_due_voices(self, seconds));
    }

    fn start_due_voices(&mut self, seconds: f64) {
        for index in 0..self.voices.len() {
            let Some(mut anchor) = self.voices[index].anchor.filter(|it| it.is_waiting) else {
                continue;
            };
            anchor.seconds_left = match self.voice(anchor.leader) {
                Some(leader) if leader.sound().is_none() || leader.is_waiting() => f64::INFINITY,
                Some(leader) => (anchor.leader_time - leader.played) / leader.speed(),
                None if anchor.seconds_left.is_infinite() => 0.0,
                None => anchor.seconds_left - seconds,
            };
            let voice = &mut self.voices[index];
            anchor.is_waiting = anchor.seconds_left > INSTANT || voice.sound().is_none();
            if !anchor.is_waiting && voice.is_lasting() {
                voice.played -= anchor.seconds_left.min(0.0) * voice.speed();
                voice.seeks += u32::from(anchor.seconds_left < -LONGEST_SKIP);
            }
            voice.anchor = Some(anchor);
        }
    }
}

impl Voice {
    /// Whether it has yet to reach the [`Beat`] that it starts on.
    pub fn is_waiting(&self) -> bool {
        self.anchor.is_some_and(|anchor| anchor.is_waiting)
    }
}
