//! `Bus`, and its effects, which are the `dsp` part.

use std::hint::black_box;

use floptle_audio::{Bus, BusId, Effect, EffectKind};
use floptle_luau::{Data, Fault, FaultKind, Object, ScriptError, ScriptResult, Value};
use floptle_sim::suggestion::choose;

use super::arguments::within;
use super::audio::{SECONDS, VOLUME, argument, fade_out};
use super::options::OptionsExt;
use super::{Call, Class};
use crate::world::World;

type AddTo = fn(Class<BusHandle>) -> Class<BusHandle>;

static FLOPTLE_PART_DSP: Option<AddTo> =
    Some(|class| class.method("setEffects", set_effects).method("getEffects", get_effects));

const MOST_BUSES: usize = 64;
/// How many a game starts with.
const BUILT_IN: usize = 3;

/// A place in the list of named buses.
#[derive(Clone, Copy)]
pub(super) struct BusHandle(usize);

impl Object for BusHandle {
    const CLASS: &'static str = "Bus";

    fn to_bits(self) -> u64 {
        self.0 as u64
    }

    fn from_bits(bits: u64) -> Self {
        Self(bits as usize)
    }
}

impl BusHandle {
    fn of(world: &World, id: BusId) -> Option<Self> {
        world.sounds.buses.iter().position(|bus| bus.1 == id).map(Self)
    }

    fn id(self, world: &World) -> BusId {
        world.sounds.buses[self.0].1
    }

    fn change(self, world: &mut World) -> &mut Bus {
        let id = self.id(world);
        world.sounds.mix.bus_mut(id)
    }
}

/// A bus or its name.
enum Named {
    Handle(BusHandle),
    Name(String),
}

impl floptle_luau::FromScript<'_> for Named {
    fn from_script(value: Value<'_>) -> ScriptResult<Self> {
        let named = value.read().map(Self::Name).or_else(|_| value.read().map(Self::Handle));
        named.map_err(|_| value.mismatch("a Bus or its name"))
    }
}

impl Named {
    fn id(self, world: &World) -> ScriptResult<BusId> {
        let buses: Vec<_> = world.sounds.buses.iter().map(|(name, id)| (&name[..], *id)).collect();
        match self {
            Self::Handle(bus) => Ok(bus.id(world)),
            Self::Name(name) => choose(&name, "bus", &buses).map_err(ScriptError::new),
        }
    }
}

/// A bus, or the name of one that there is.
pub(super) fn read(world: &World, value: Value) -> ScriptResult<BusId> {
    value.read::<Named>()?.id(world)
}

/// `audio.bus`.
pub(super) fn find_or_add(call: &mut Call) -> ScriptResult<BusHandle> {
    let name: &str = call.arg("name")?;
    let buses = &call.world.sounds.buses;
    if let Some(index) = buses.iter().position(|bus| bus.0 == name) {
        return Ok(BusHandle(index));
    } else if buses.len() == MOST_BUSES {
        let limit = format_args!("a game has at most {MOST_BUSES} buses; let sounds share them");
        return Err(ScriptError::new(limit));
    }
    // Any name makes a bus, so a slip would otherwise turn down one that nothing plays on.
    let plain: String = name.to_ascii_lowercase().chars().take(20).collect();
    let is_slip = |right: &str| strsim::normalized_damerau_levenshtein(&plain, right) >= 0.79;
    if let Some((right, _)) = buses[..BUILT_IN].iter().find(|bus| is_slip(&bus.0))
        && !name.ends_with(|last: char| last.is_ascii_digit())
    {
        let message = format!("this makes a new bus `{name}`; did you mean `{right}`?");
        let warning = Fault::new(FaultKind::Warning, call.location(), message);
        call.world.pending.faults.push(warning);
    }
    let sounds = &mut call.world.sounds;
    sounds.buses.push((name.into(), sounds.mix.add_bus()));
    Ok(BusHandle(sounds.buses.len() - 1))
}

pub(super) fn class() -> Class<BusHandle> {
    let class = Class::<BusHandle>::new()
        .label(|world, bus| Some(format!("Bus {:?}", world.sounds.buses[bus.0].0)))
        .get("volume", |world, bus| Ok(world.sounds.mix.bus(bus.id(world)).volume()))
        .set("volume", |world, bus, volume| {
            within(volume, VOLUME).map(|volume| bus.change(world).fade_to(volume, 0.0))
        })
        .get("paused", |world, bus| Ok(world.sounds.mix.bus(bus.id(world)).paused))
        .set("paused", |world, bus, paused| {
            bus.change(world).paused = paused;
            Ok(())
        })
        .get("parent", |world, bus| {
            Ok(world.sounds.mix.route(bus.id(world)).nth(1).and_then(|id| BusHandle::of(world, id)))
        })
        .set("parent", |world, bus, parent: Option<Named>| {
            let (id, parent) =
                (bus.id(world), parent.map_or(Ok(BusId::MASTER), |it| it.id(world))?);
            world.sounds.mix.set_parent(id, parent).map_err(ScriptError::new)
        })
        .method("fadeTo", |call, bus| {
            let volume = argument(call, "volume", VOLUME)?;
            argument(call, "seconds", SECONDS)
                .map(|time| bus.change(call.world).fade_to(volume, time))
        })
        .method("stop", stop);
    let Some(add_effects) = black_box(&FLOPTLE_PART_DSP) else { return class };
    add_effects(class)
}

fn stop(call: &mut Call, bus: BusHandle) -> ScriptResult<()> {
    let (seconds, id) = (fade_out(call)?, bus.id(call.world));
    let mix = &mut call.world.sounds.mix;
    let inside: Vec<_> =
        mix.voices().map(|it| mix.route(it.bus()).any(|outer| outer == id)).collect();
    mix.voices_mut().zip(inside).filter(|it| it.1).for_each(|(voice, _)| voice.stop(seconds));
    Ok(())
}

fn set_effects(call: &mut Call, handle: BusHandle) -> ScriptResult<()> {
    let options = call.options(&Vec::from_iter(EffectKind::ALL.iter().map(|kind| kind.name())))?;
    let id = handle.id(call.world);
    // A mistake changes nothing.
    let mut bus = call.world.sounds.mix.bus(id).clone();
    for &kind in EffectKind::ALL {
        let Some(given) = options.given(kind.name()) else { continue };
        set_effect(call.world, (id, &mut bus), kind, given).map_err(|it| it.within(kind.name()))?;
    }
    *handle.change(call.world) = bus;
    Ok(())
}

fn set_effect(
    world: &World,
    (id, bus): (BusId, &mut Bus),
    kind: EffectKind,
    given: Value,
) -> ScriptResult<()> {
    let old = bus.effects().iter().find(|effect| effect.kind() == kind);
    let (mut effect, settings) = (old.copied().unwrap_or(Effect::new(kind)), kind.settings());
    let is_duck = kind == EffectKind::Duck;
    let keys = Vec::from_iter(settings.iter().map(|it| it.name).chain(is_duck.then_some("by")));
    if let Ok(number) = given.read() {
        effect.set(settings[0].name, within(number, settings[0].range.clone())?);
    } else if let Some(options) = given.switch(&keys)? {
        for setting in settings {
            let number = options.maybe_number(setting.name, setting.range.clone())?;
            number.into_iter().for_each(|number| effect.set(setting.name, number));
        }
        let heard = options.given("by").map(|by| read(world, by)).transpose()?;
        if heard.is_some_and(|heard| world.sounds.mix.route(id).any(|outer| outer == heard)) {
            return Err(ScriptError::new(
                "a bus cannot duck for itself, or for a bus that it is in",
            ));
        }
        bus.sidechain = heard.or(bus.sidechain);
    } else {
        bus.remove_effect(kind);
        return Ok(());
    }
    if is_duck && bus.sidechain.is_none() {
        return Err(ScriptError::new("it needs `by`, the bus that it makes way for"));
    }
    bus.set_effect(effect);
    Ok(())
}

fn get_effects(call: &mut Call, handle: BusHandle) -> ScriptResult<Data> {
    let world = &*call.world;
    let bus = world.sounds.mix.bus(handle.id(world));
    let heard = bus.sidechain.and_then(|id| BusHandle::of(world, id));
    let describe = |effect: &Effect| {
        let numbers = effect.kind().settings().iter().zip(effect.values());
        let by = heard.filter(|_| effect.kind() == EffectKind::Duck);
        let by = by.map(|by| ("by", world.sounds.buses[by.0].0[..].into()));
        let fields = numbers.map(|(setting, &number)| (setting.name, Data::Number(number)));
        (effect.kind().name(), Data::record(fields.chain(by)))
    };
    Ok(Data::record(bus.effects().iter().map(describe)))
}
