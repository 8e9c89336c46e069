//! A speaker's record of one track of its output.

use super::feed::Feed;
use crate::{Command, Error, Heard, Report, Sound, Steering, TrackId, Voice, VoiceId};

/// An output always has this many seconds of a track in hand. It gets one more chunk each tick
/// until it has `FULL_LEAD`, which spreads the cost of starting.
const LEAST_LEAD: f64 = 0.5;
const FULL_LEAD: f64 = 1.5;

/// What a track that starts on a beat has been told to wait for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    /// A place in its leader's track.
    Led(TrackId),
    /// Further word, as its leader has no track.
    Held,
    /// Some seconds, as its leader has ended.
    Timed,
}

pub(super) struct Track {
    pub(super) id: TrackId,
    pub(super) voice: VoiceId,
    /// The voice's count of jumps when this began.
    pub(super) seeks: u32,
    /// Whether the voice has been told to stop.
    pub(super) is_stopping: bool,
    pub(super) start: Option<Start>,
    is_music: bool,
    /// `None` once the output has all of it.
    feed: Option<Feed>,
    steering: Steering,
    sample_rate: f64,
    /// The voice's clock at the first frame.
    pub(super) origin: f64,
    /// Seconds of the sound sent to the output, mixed by it, and heard.
    sent: f64,
    mixed: f64,
    heard: f64,
}

impl Track {
    pub(super) fn start(
        id: TrackId,
        voice: &Voice,
        sound: &Sound,
        steering: Steering,
        commands: &mut Vec<Command>,
    ) -> Result<Self, Error> {
        let feed = Some(Feed::new(voice, sound)?);
        let sample_rate = sound.sample_rate();
        commands.push(Command::Start {
            track: id,
            sample_rate,
            steering,
            ease_in: voice.played > 0.0,
        });
        Ok(Self {
            id,
            voice: voice.id,
            seeks: voice.seeks,
            is_stopping: voice.is_stopping(),
            start: None,
            is_music: voice.is_music(),
            feed,
            steering,
            sample_rate: sample_rate.into(),
            origin: voice.played,
            sent: 0.0,
            mixed: 0.0,
            heard: 0.0,
        })
    }

    pub(super) fn steer(&mut self, steering: Steering, commands: &mut Vec<Command>) {
        if steering != self.steering {
            self.steering = steering;
            commands.push(Command::Steer { track: self.id, steering });
        }
    }

    pub(super) fn top_up(&mut self, commands: &mut Vec<Command>) -> Result<(), Error> {
        let mut wanted_lead = FULL_LEAD;
        while let Some(feed) = &mut self.feed
            && self.sent - self.mixed < wanted_lead * self.steering.pitch.max(1.0)
        {
            let frames = feed.next_chunk()?;
            let is_last = feed.has_ended();
            self.sent += frames.len() as f64 / self.sample_rate;
            commands.push(Command::Feed { track: self.id, frames, is_last });
            if is_last {
                self.feed = None;
            }
            wanted_lead = LEAST_LEAD;
        }
        Ok(())
    }

    pub(super) fn note(&mut self, report: &Report) {
        let Some((_, frames)) = report.mixed.iter().find(|(id, _)| *id == self.id) else { return };
        self.mixed = frames / self.sample_rate;
        let speed = if self.steering.paused { 0.0 } else { self.steering.pitch };
        self.heard = (self.mixed - report.delay * speed).min(self.sent).max(self.heard);
    }

    pub(super) fn heard(&self) -> Option<Heard> {
        self.is_music.then_some(Heard { voice: self.voice, seconds: self.origin + self.heard })
    }

    pub(super) fn has_played_out(&self) -> bool {
        self.feed.is_none() && self.mixed >= self.sent
    }
}
