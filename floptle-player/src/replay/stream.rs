//! The ticks of version 2: digits for the input that comes often, and lines of JSON for the rest.

use serde::Serialize;

use super::model::Model;
use super::packed::{END, IN_JSON, Packed};
use super::range_coder::{BASE, RangeCoder};
use super::{Check, RELEASE, Recorder, ReplayError, Start, Tick, VERSION, damaged, read_json};
use crate::{Digest, Event};

/// Printable ASCII, but for the `{` that starts JSON and what a string would escape.
const DIGITS: &[u8; BASE as usize] =
    b"!#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[]^_`abcdefghijklmnopqrstuvwxyz|}~";

/// After this many ticks come a long check, a checksum of the digits and a line's end.
const BLOCK: u64 = 120;

/// Any more events of a tick are in its JSON.
const MAX_CODED_EVENTS: usize = 64;

/// A digit can stand for many events, so this is what bounds a reader's time and memory.
pub(super) const MAX_TICKS_AND_EVENTS: usize = 8_000_000;

fn ends_block(tick: u64) -> bool {
    tick % BLOCK == BLOCK - 1
}

/// A changed game most often shows it at once, so the first ticks have long checks too.
fn extra_check_digits(tick: u64) -> usize {
    if tick < 30 || ends_block(tick) { 3 } else { 0 }
}

/// Of all the ticks' digits so far. The modulus is prime, so any one wrong digit shows.
#[derive(Default)]
struct Checksum(u64);

impl Checksum {
    fn add(&mut self, digits: &[u8]) {
        for &digit in digits {
            self.0 = (self.0 * BASE + u64::from(digit) + 1) % 8273;
        }
    }

    fn digits(&self) -> [u8; 2] {
        [(self.0 / BASE) as u8, (self.0 % BASE) as u8]
    }
}

pub(super) struct StreamRecorder {
    text: String,
    is_mid_line: bool,
    ticks: u64,
    /// One for each player.
    models: Vec<Model>,
    checksum: Checksum,
}

impl Recorder for StreamRecorder {
    fn add(&mut self, tick: &Tick, digest: Digest) {
        let mut coder = RangeCoder::writer();
        let input = write_input(&mut self.models[0], &mut coder, self.ticks, &tick.input);
        let mut others = Vec::new();
        for (at, model) in self.models[1..].iter_mut().enumerate() {
            let events = tick.others.get(at).map_or(&[][..], Vec::as_slice);
            others.push(write_input(model, &mut coder, self.ticks, events));
        }
        while others.pop_if(|last| last.is_empty()).is_some() {}
        coder.finish(digest.0, extra_check_digits(self.ticks));

        let Tick { news, loaded, unsaved, .. } = tick;
        if input.len() + others.len() + news.len() + loaded.len() + unsaved.len() > 0 {
            let (news, loaded, unsaved) = (news.clone(), loaded.clone(), unsaved.clone());
            self.write_json(&Tick { input, others, news, loaded, unsaved });
        }
        self.checksum.add(&coder.digits);
        self.write_digits(&coder.digits);
        if ends_block(self.ticks) {
            self.write_digits(&self.checksum.digits());
            self.end_line();
        }
        self.ticks += 1;
    }

    fn take(&mut self) -> String {
        std::mem::take(&mut self.text)
    }
}

impl StreamRecorder {
    pub(super) fn new(start: &Start) -> Self {
        let mut recorder = Self {
            text: String::new(),
            is_mid_line: false,
            ticks: 0,
            models: (0..start.players()).map(|_| Model::new()).collect(),
            checksum: Checksum::default(),
        };
        // The start may be that of an older replay, which is being recorded again.
        let start = Start { floptle_replay: VERSION, release: RELEASE.into(), ..start.clone() };
        recorder.write_json(&start);
        recorder
    }

    fn write_digits(&mut self, digits: &[u8]) {
        for &digit in digits {
            self.text.push(DIGITS[usize::from(digit)].into());
        }
        self.is_mid_line = true;
    }

    fn write_json(&mut self, line: &impl Serialize) {
        self.end_line();
        // Only a map with keys that are not strings could fail.
        self.text.extend(serde_json::to_string(line));
        self.text.push('\n');
    }

    fn end_line(&mut self) {
        if std::mem::take(&mut self.is_mid_line) {
            self.text.push('\n');
        }
    }
}

/// Reads the numbered lines after the first, up to `room` ticks and events in all.
pub(super) fn read(
    lines: &mut dyn Iterator<Item = (usize, &str)>,
    players: u8,
    mut room: usize,
) -> Result<Vec<(Tick, Check)>, ReplayError> {
    // Each line, with how many digits come before it.
    let (mut digits, mut places) = (Vec::new(), Vec::new());
    for (line, text) in lines {
        let is_json = text.trim_start().starts_with('{');
        places.push((digits.len(), line, is_json.then_some(text)));
        for byte in text.bytes().filter(|byte| !is_json && !byte.is_ascii_whitespace()) {
            let digit = DIGITS.iter().position(|&digit| digit == byte);
            digits.push(digit.ok_or_else(|| damaged(line, &"it has a stray character"))? as u8);
        }
    }

    let mut models: Vec<_> = (0..players).map(|_| Model::new()).collect();
    let (mut checksum, mut ticks) = (Checksum::default(), Vec::new());
    let (mut places, mut at, mut line) = (&places[..], 0, 0);
    loop {
        let mut json = None;
        while let [(place, number, text), rest @ ..] = places
            && *place <= at
        {
            (line, places) = (*number, rest);
            let Some(text) = text else { continue };
            if *place < at || json.is_some() {
                return Err(damaged(line, &"it is out of place"));
            }
            json = read_json(line, text)?;
        }
        let (number, mut tick) = (ticks.len() as u64, json.unwrap_or_default());
        let mut coder = RangeCoder::reader(&digits[at..]);
        tick.others.resize(models.len() - 1, Vec::new());
        let check =
            (models.iter_mut().zip(std::iter::once(&mut tick.input).chain(&mut tick.others)))
                .try_for_each(|(model, events)| read_input(model, &mut coder, number, events))
                .and_then(|()| coder.finish(0, extra_check_digits(number)));
        let end = at + coder.digits.len();
        let garbled = || damaged(line, &"its ticks cannot be read");
        let Some(check) = check.filter(|_| end <= digits.len()) else {
            // The coder looks six digits ahead, so it may have met the end of a recording that
            // was cut off.
            let is_cut_off = end + 6 > digits.len();
            return if is_cut_off { Ok(ticks) } else { Err(garbled()) };
        };
        checksum.add(&digits[at..end]);
        at = end;
        if ends_block(number) {
            at = digits.len().min(end + 2);
            if !checksum.digits().starts_with(&digits[end..at]) {
                return Err(garbled());
            }
        }
        room = room
            .checked_sub(tick.others.iter().chain([&tick.input]).map(|it| 1 + it.len()).sum())
            .ok_or(ReplayError::TooLong)?;
        ticks.push((tick, check));
    }
}

/// Codes one player's events, and gives those that must go in the tick's JSON.
fn write_input(
    model: &mut Model,
    coder: &mut RangeCoder,
    number: u64,
    events: &[Event],
) -> Vec<Event> {
    let mut in_json = Vec::new();
    for (index, event) in events.iter().enumerate() {
        let is_coded = index < MAX_CODED_EVENTS;
        let packed = if is_coded { Packed::new(event, number) } else { None };
        if packed.is_none() {
            in_json.push(event.clone());
        }
        if is_coded {
            model.code(coder, &mut packed.unwrap_or(Packed::bare(IN_JSON)));
        }
    }
    model.code(coder, &mut Packed::bare(END));
    in_json
}

/// Merges the coded events with those that `events` has from the tick's JSON.
fn read_input(
    model: &mut Model,
    coder: &mut RangeCoder,
    number: u64,
    events: &mut Vec<Event>,
) -> Option<()> {
    let mut in_json = std::mem::take(events).into_iter();
    for _ in 0..=MAX_CODED_EVENTS {
        let mut packed = Packed::default();
        model.code(coder, &mut packed);
        events.push(match packed.symbol {
            END => {
                events.extend(in_json);
                return Some(());
            }
            IN_JSON => in_json.next()?,
            _ => packed.event(number)?,
        });
    }
    None
}
