//! One job from its order to its report. Both are bytes, as all that a worker can be sent.

use std::sync::Arc;
use std::time::Duration;

use floptle_fs::{Files, GamePath};
use floptle_luau::mlua::Function;
use floptle_luau::{
    Fault, FromScript, Host, Limits, Location, Parcel, ScriptResult, Settings, StackFrame, Value,
    VectorMode,
};
use xxhash_rust::xxh64::xxh64;

use crate::assets::Assets;
use crate::game::Opening;
use crate::scripts::ProjectModules;
use crate::world::{Output, World};
use crate::{Game, Loaders, Manifest, api};

const MOST_WORK: Duration = Duration::from_secs(10);
const MOST_HEAP: usize = 256 << 20;

pub(super) struct Order<'a> {
    pub(super) script: &'a str,
    /// A parcel's bytes.
    pub(super) input: &'a [u8],
    pub(super) vectors: VectorMode,
    pub(super) is_export: bool,
}

pub(super) struct Report {
    pub(super) printed: Vec<String>,
    pub(super) outcome: Result<Parcel, Failure>,
}

/// The parts of a [`Fault`].
pub(super) struct Failure {
    pub(super) place: Location,
    pub(super) message: String,
    pub(super) raised: String,
    pub(super) stack: Vec<StackFrame>,
}

pub(crate) fn add_field(bytes: &mut Vec<u8>, field: &[u8]) {
    bytes.extend((field.len() as u32).to_le_bytes());
    bytes.extend_from_slice(field);
}

pub(crate) fn take_field<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?);
    bytes.split_off(..length as usize)
}

pub(crate) fn take_text<'a>(bytes: &mut &'a [u8]) -> Option<&'a str> {
    str::from_utf8(take_field(bytes)?).ok()
}

impl<'a> Order<'a> {
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![(self.vectors == VectorMode::Fast).into(), self.is_export.into()];
        add_field(&mut bytes, self.script.as_bytes());
        bytes.extend_from_slice(self.input);
        bytes
    }

    fn from_bytes(bytes: &'a [u8]) -> Option<Self> {
        let ([is_fast, is_export], mut rest) = bytes.split_first_chunk()?;
        let vectors = if *is_fast == 1 { VectorMode::Fast } else { VectorMode::Exact };
        let script = take_text(&mut rest)?;
        Some(Self { script, input: rest, vectors, is_export: *is_export == 1 })
    }
}

impl Report {
    pub(super) fn failed(place: Location, message: &str) -> Self {
        Self { printed: Vec::new(), outcome: Err(Failure::new(place, message)) }
    }

    fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![self.outcome.is_ok().into()];
        match &self.outcome {
            Ok(result) => add_field(&mut bytes, &result.0),
            Err(Failure { place, message, raised, stack }) => {
                let line = |it: &StackFrame| {
                    format!("{}\t{}\t{}\n", it.place.file, it.place.line, it.function)
                };
                let stack = stack.iter().map(line).collect();
                for text in [&place.file, &place.line.to_string(), message, raised, &stack] {
                    add_field(&mut bytes, text.as_bytes());
                }
            }
        }
        self.printed.iter().for_each(|line| add_field(&mut bytes, line.as_bytes()));
        bytes
    }

    pub(super) fn from_bytes(mut bytes: &[u8]) -> Option<Self> {
        let result = match bytes.split_off_first()? {
            1 => Some(Parcel(take_field(&mut bytes)?.into())),
            _ => None,
        };
        let mut text = || take_text(&mut bytes).map(String::from);
        let outcome = match result {
            Some(result) => Ok(result),
            None => {
                let place = Location { file: text()?, line: text()?.parse().ok()? };
                let (message, raised, stack) = (text()?, text()?, text()?);
                let frame = |line: &str| {
                    let mut fields = line.split('\t');
                    let place = Location {
                        file: fields.next()?.into(),
                        line: fields.next()?.parse().ok()?,
                    };
                    Some(StackFrame { place, function: fields.next()?.into() })
                };
                Err(Failure {
                    place,
                    message,
                    raised,
                    stack: stack.lines().filter_map(frame).collect(),
                })
            }
        };
        Some(Self { outcome, printed: std::iter::from_fn(text).collect() })
    }
}

impl Failure {
    fn new(place: Location, message: impl ToString) -> Self {
        Self { place, message: message.to_string(), raised: message.to_string(), stack: Vec::new() }
    }

    /// One that is blamed on the line that started the job.
    fn unplaced(message: impl ToString) -> Self {
        Self::new(Location::default(), message)
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        let place = Location { file: fault.file, line: fault.line };
        Self { place, message: fault.message, raised: fault.raised, stack: fault.stack }
    }
}

/// Carries out an order, on this thread, and gives its report.
pub(crate) fn run(files: Arc<dyn Files>, order: &[u8]) -> Vec<u8> {
    let Some(order) = Order::from_bytes(order) else { return Vec::new() };
    let Ok(script) = order.script.parse::<GamePath>() else { return Vec::new() };
    let (manifest, opening) = (Manifest::default(), Opening::Script(script.clone()));
    let game = Game { manifest, files, opening, is_export: order.is_export };
    let limits = Limits { call_time: MOST_WORK, heap_bytes: MOST_HEAP, ..Limits::default() };
    let seed = xxh64(order.input, xxh64(order.script.as_bytes(), 0));
    let world = World::with_only(Assets::new(&game, Loaders::default()));
    let mut host = match Host::new(world, Settings { vectors: order.vectors, limits, seed }) {
        Ok(host) => host,
        Err(error) => return Report::failed(Location::default(), &error.to_string()).to_bytes(),
    };
    let outcome = call(&mut host, &script, Parcel(order.input.into()));
    let line = |output| if let Output::Print(line) = output { Some(line) } else { None };
    Report { outcome, printed: host.world_mut().output.drain(..).filter_map(line).collect() }
        .to_bytes()
}

/// What a job returns, which is blamed on the line that started it if no parcel can hold it.
struct Returned(ScriptResult<Parcel>);

impl FromScript<'_> for Returned {
    fn from_script(value: Value<'_>) -> ScriptResult<Self> {
        Ok(Self(value.read()))
    }
}

fn call(host: &mut Host<World>, script: &GamePath, input: Parcel) -> Result<Parcel, Failure> {
    host.on_print(World::print);
    host.set_modules(ProjectModules);
    api::install_for_job(host).map_err(Failure::unplaced)?;

    let code = host.world().assets.script(script).map_err(Failure::unplaced)?;
    let loaded = host.load(script.as_str(), code).map_err(|fault| *fault)?;
    let globals = host.add_instance(loaded, ()).and_then(|instance| host.globals(instance));
    let body = globals.and_then(|globals| globals.raw_get::<Function>("run").ok());
    let result = body.and_then(|body| host.call_function_with_result(&body, input));
    match (host.take_faults().into_iter().find(|fault| !fault.is_warning()), result) {
        (Some(fault), _) => Err(fault.into()),
        (None, Some(Returned(result))) => result
            .map_err(|error| Failure::unplaced(format_args!("the result of {script}: {error}"))),
        (None, None) => Err(Failure::unplaced(format_args!(
            "{script} has no `run`; a job's script defines `function run(input)`"
        ))),
    }
}
