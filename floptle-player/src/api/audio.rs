//! `audio`, and the `Sound` that it gives out.

use std::hint::black_box;
use std::ops::RangeInclusive;

use floptle_audio::{Beat, Place, Play, Sound, Tempo, Voice, VoiceId};
use floptle_luau::mlua::Value::Buffer;
use floptle_luau::{Finite, Host, Object, Options, ScriptError, ScriptResult, SetupError, Value};
use glam::DVec3;

use super::arguments::{Path, within};
use super::options::OptionsExt;
use super::{Call, Class, Library, buses};
use crate::FileKind;
use crate::world::{NodeId, World};

static FLOPTLE_PART_SOUND: Option<&SoundPart> = Some(&SoundPart {
    library,
    add_classes: |host| host.add_class(sound_class()).and_then(|()| host.add_class(buses::class())),
});

struct SoundPart {
    library: fn() -> Library,
    add_classes: fn(&mut Host<World>) -> Result<(), SetupError>,
}

static FLOPTLE_PART_DSP: Option<&DspPart> = Some(&DspPart { beat, play_buffer });

/// What few games ask of `audio.play`.
struct DspPart {
    beat: fn(&World, &Options) -> ScriptResult<Option<Beat>>,
    play_buffer: fn(&mut Call, Value, &Options, Play) -> ScriptResult<Option<VoiceId>>,
}

pub(super) const VOLUME: RangeInclusive<f64> = 0.0..=Play::MAX_VOLUME;
const PITCH: RangeInclusive<f64> = Play::MIN_PITCH..=Play::MAX_PITCH;
const PAN: RangeInclusive<f64> = -1.0..=1.0;
pub(super) const SECONDS: RangeInclusive<f64> = 0.0..=86_400.0;
const DISTANCE: RangeInclusive<f64> = 0.001..=1e9;

/// What `audio.play` returns. It outlives its voice: then it reads as silent and ignores changes,
/// since a script cannot know just when a sound will end.
#[derive(Clone, Copy)]
pub(crate) struct SoundHandle(pub(crate) VoiceId);

impl Object for SoundHandle {
    const CLASS: &'static str = "Sound";

    fn to_bits(self) -> u64 {
        self.0.to_bits()
    }

    fn from_bits(bits: u64) -> Self {
        Self(VoiceId::from_bits(bits))
    }
}

/// `audio`, unless the game was exported with no use for it.
pub(super) fn libraries() -> Option<Library> {
    black_box(&FLOPTLE_PART_SOUND).map(|part| (part.library)())
}

pub(super) fn add_classes(host: &mut Host<World>) -> Result<(), SetupError> {
    black_box(&FLOPTLE_PART_SOUND).map_or(Ok(()), |part| (part.add_classes)(host))
}

fn library() -> Library {
    Library::new("audio").function("play", play).function("bus", buses::find_or_add).function(
        "listenFrom",
        |call| {
            call.world.sounds.listener = call.arg("node")?;
            Ok(())
        },
    )
}

pub(super) fn argument(
    call: &mut Call,
    name: &str,
    range: RangeInclusive<f64>,
) -> ScriptResult<f64> {
    within(call.arg(name)?, range).map_err(|error| error.within(name))
}

/// The argument of `stop`.
pub(super) fn fade_out(call: &mut Call) -> ScriptResult<f64> {
    let seconds = call.arg::<Option<Finite>>("seconds")?.unwrap_or(Finite(0.0));
    within(seconds, SECONDS).map_err(|error| error.within("seconds"))
}

/// Refuses an option that would do nothing without `needed`.
fn refuse_stray(is_stray: bool, key: &str, needed: &str) -> ScriptResult<()> {
    match is_stray {
        true => Err(ScriptError::new(format_args!("{key} does nothing without {needed}"))),
        false => Ok(()),
    }
}

fn play(call: &mut Call) -> ScriptResult<SoundHandle> {
    let (source, dsp) = (call.arg::<Value>("path")?, black_box(&FLOPTLE_PART_DSP));
    let options = call.options(&[
        "volume",
        "pitch",
        "pan",
        "bus",
        "start",
        "fade",
        "loop",
        "loopStart",
        "pos",
        "node",
        "near",
        "far",
        "bpm",
        "firstBeat",
        "sync",
        "beat",
        "every",
        "doppler",
        "rate",
        "channels",
    ])?;
    let sounds = &call.world.sounds;
    let tempo = tempo(&options)?;
    let bus = match options.given("bus") {
        Some(bus) => buses::read(call.world, bus).map_err(|error| error.within("option `bus`"))?,
        None if tempo.is_some() => sounds.music_bus,
        None => sounds.effects_bus,
    };
    let is_looped = options.get::<Option<bool>>("loop")?.unwrap_or(false);
    let loop_start = options.maybe_number("loopStart", SECONDS)?;
    refuse_stray(loop_start.is_some() && !is_looped, "`loopStart`", "`loop = true`")?;
    let node = options.get::<Option<NodeId>>("node")?;
    let play = Play {
        volume: options.maybe_number("volume", VOLUME)?.unwrap_or(1.0),
        pitch: options.maybe_number("pitch", PITCH)?.unwrap_or(1.0),
        pan: options.maybe_number("pan", PAN)?.unwrap_or(0.0),
        start: options.maybe_number("start", SECONDS)?.unwrap_or(0.0),
        fade_in: options.maybe_number("fade", SECONDS)?.unwrap_or(0.0),
        loop_from: is_looped.then_some(loop_start.unwrap_or(0.0)),
        place: place(&options, node.map(|id| call.world.state.tree.world_matrix(id).translation))?,
        music: sounds.mix.route(bus).any(|outer| outer == sounds.music_bus),
        on_beat: dsp.map_or(Ok(None), |dsp| (dsp.beat)(call.world, &options))?,
        doppler: doppler(&options)?,
        bus,
        tempo,
    };
    if let Some(voice) =
        dsp.map_or(Ok(None), |it| (it.play_buffer)(call, source, &options, play))?
    {
        return Ok(SoundHandle(voice));
    }
    let Path(path) = source.read().map_err(|error| error.within("argument 1 (path)"))?;
    let (path, asked_at) = (call.world.assets.require(FileKind::Sound, path)?, call.location());
    let is_stray = options.given("rate").or(options.given("channels")).is_some();
    refuse_stray(is_stray, "`rate` or `channels`", "a buffer")?;
    Ok(SoundHandle(call.world.play_sound(path, play, node, asked_at)))
}

/// Plays `source` if it is a buffer.
fn play_buffer(
    call: &mut Call,
    source: Value,
    options: &Options,
    play: Play,
) -> ScriptResult<Option<VoiceId>> {
    let Some(Ok(Buffer(buffer))) = source.read::<&str>().is_err().then(|| source.read()) else {
        return Ok(None);
    };
    let (rate, channels) = (options.or("rate", 48_000)?, options.or("channels", 1)?);
    let (made, asked_at) =
        (call.world.sounds.make(&buffer.to_vec(), rate, channels)?, call.location());
    Ok(Some(call.world.play_made_sound(made, play, options.get("node")?, asked_at)))
}

fn beat(world: &World, options: &Options) -> ScriptResult<Option<Beat>> {
    let number = options.maybe_number("beat", 0.0..=1e9)?;
    let every = options.maybe_number("every", 0.001..=1e6)?;
    let Some(SoundHandle(music)) = options.get("sync")? else {
        return refuse_stray(number.or(every).is_some(), "`beat` or `every`", "`sync`")
            .map(|()| None);
    };
    let mix = &world.sounds.mix;
    if number.is_some() && every.is_some() {
        return Err(ScriptError::new("give a `beat` or `every`, but not both"));
    } else if mix.voice(music).is_some_and(|voice| voice.tempo().is_none()) {
        return Err(ScriptError::new("the sound given as `sync` has no beats; play it with `bpm`"));
    }
    let given = number.map(|number| Beat { music, number });
    Ok(given.or_else(|| mix.next_beat(music, every.unwrap_or(1.0))))
}

fn doppler(options: &Options) -> ScriptResult<f64> {
    let strength = match options.get::<bool>("doppler") {
        Ok(is_on) => is_on.into(),
        Err(_) => options.number("doppler", 0.0..=100.0, 0.0)?,
    };
    let is_placed = options.given("pos").or(options.given("node")).is_some();
    refuse_stray(strength > 0.0 && !is_placed, "`doppler`", "`pos` or `node`").map(|()| strength)
}

fn tempo(options: &Options) -> ScriptResult<Option<Tempo>> {
    let bpm = options.maybe_number("bpm", 1.0..=10_000.0)?;
    let first_beat = options.maybe_number("firstBeat", SECONDS)?;
    refuse_stray(first_beat.is_some() && bpm.is_none(), "`firstBeat`", "`bpm`")?;
    Ok(bpm.map(|bpm| Tempo { bpm, first_beat: first_beat.unwrap_or(0.0) }))
}

fn place(options: &Options, node_pos: Option<DVec3>) -> ScriptResult<Option<Place>> {
    let pos = options.get::<Option<DVec3>>("pos")?;
    if pos.is_some() && node_pos.is_some() {
        return Err(ScriptError::new("give a pos or a node, but not both"));
    }
    let (near, far) =
        (options.maybe_number("near", DISTANCE)?, options.maybe_number("far", DISTANCE)?);
    let Some(usual) = pos.or(node_pos).map(|pos| Place::at(pos.into())) else {
        return refuse_stray(near.or(far).is_some(), "`near` or `far`", "`pos` or `node`")
            .map(|()| None);
    };
    // A distance given alone takes the other along with it where they would cross.
    let near = near.unwrap_or(usual.near.min(far.unwrap_or(usual.far) / 2.0));
    let far = far.unwrap_or(usual.far.max(near * 2.0));
    if far <= near {
        return Err(ScriptError::new(format_args!("`far` ({far}) must be beyond `near` ({near})")));
    }
    Ok(Some(Place { near, far, ..usual }))
}

fn read<T: Default>(world: &World, sound: SoundHandle, get: fn(&Voice) -> T) -> ScriptResult<T> {
    Ok(world.sounds.mix.voice(sound.0).map(get).unwrap_or_default())
}

fn change(world: &mut World, sound: SoundHandle, how: impl FnOnce(&mut Voice)) {
    if let Some(voice) = world.sounds.mix.voice_mut(sound.0) {
        how(voice);
    }
}

pub(super) fn sound_class() -> Class<SoundHandle> {
    type Number = (&'static str, RangeInclusive<f64>, fn(&Voice) -> f64, fn(&mut Voice, f64));
    let numbers: [Number; 4] = [
        ("volume", VOLUME, Voice::volume, |voice, volume| voice.fade_to(volume, 0.0)),
        ("pitch", PITCH, Voice::pitch, Voice::set_pitch),
        ("pan", PAN, Voice::pan, Voice::set_pan),
        ("time", SECONDS, Voice::time, Voice::seek),
    ];
    let mut class = Class::new();
    for (name, range, get, set) in numbers {
        class = class.get(name, move |world, sound| read(world, sound, get));
        class = class.set(name, move |world, sound, number| {
            within(number, range.clone()).map(|number| change(world, sound, |v| set(v, number)))
        });
    }
    class
        .label(|world, sound| Some(format!("Sound \"{}\"", world.sounds.cues.get(&sound.0)?.path)))
        .get("playing", |world, sound| read(world, sound, |_| true))
        .get("duration", |world, sound| {
            read(world, sound, |v| v.sound().map_or(0.0, Sound::duration))
        })
        .get("beat", |world, sound| read(world, sound, |voice| voice.beat().unwrap_or(0.0)))
        .get("newBeat", |world, sound| {
            Ok(world.sounds.cues.get(&sound.0).is_some_and(|cue| cue.is_on_new_beat))
        })
        .get("paused", |world, sound| read(world, sound, |voice| voice.paused))
        .set("paused", |world, sound, paused| {
            change(world, sound, |voice| voice.paused = paused);
            Ok(())
        })
        .get("pos", |world, sound| read(world, sound, |voice| Some(voice.place()?.position)))
        .set("pos", set_pos)
        .method("fadeTo", |call, sound| {
            let volume = argument(call, "volume", VOLUME)?;
            let seconds = argument(call, "seconds", SECONDS)?;
            change(call.world, sound, |voice| voice.fade_to(volume, seconds));
            Ok(())
        })
        .method("stop", |call, sound| {
            fade_out(call).map(|seconds| change(call.world, sound, |voice| voice.stop(seconds)))
        })
}

fn set_pos(world: &mut World, SoundHandle(id): SoundHandle, pos: DVec3) -> ScriptResult<()> {
    let Some(voice) = world.sounds.mix.voice_mut(id) else { return Ok(()) };
    let unplaced = || ScriptError::new("this sound has no place; play it with `pos` or `node`");
    voice.place_mut().ok_or_else(unplaced)?.position = pos.into();
    world.sounds.cues.entry(id).and_modify(|cue| cue.follows = None);
    Ok(())
}
