//! Reads which bodies a query is to meet.

use floptle_luau::{FromScript, Options, ScriptError, ScriptResult, Value};
use floptle_sim::components::BodyKind;
use floptle_sim::physics::{Filter, Layers};
use floptle_sim::suggestion::choose;

use crate::api::Call;
use crate::api::options::OptionsExt;
use crate::world::NodeId;

const KEYS: [&str; 4] = ["layers", "kinds", "ignore", "triggers"];

const KINDS: &[(&str, BodyKind)] = &[
    ("static", BodyKind::Static),
    ("dynamic", BodyKind::Dynamic),
    ("kinematic", BodyKind::Kinematic),
    ("character", BodyKind::Character),
];

/// One item, which needs no allocation, or a list.
enum Items<T> {
    One(Option<T>),
    Many(Vec<T>),
}

impl<T> Items<T> {
    fn as_slice(&self) -> &[T] {
        match self {
            Self::One(item) => item.as_slice(),
            Self::Many(items) => items,
        }
    }
}

impl<T: for<'a> FromScript<'a>> FromScript<'_> for Items<T> {
    fn from_script(value: Value<'_>) -> ScriptResult<Self> {
        if value.is_table() { value.read().map(Self::Many) } else { value.read().map(Self::One) }
    }
}

struct Kind(BodyKind);

impl FromScript<'_> for Kind {
    fn from_script(value: Value<'_>) -> ScriptResult<Self> {
        choose(value.read()?, "kind", KINDS).map(Self).map_err(ScriptError::new)
    }
}

/// A [`Filter`], with its lists.
pub(super) struct Wanted {
    layers: Layers,
    kinds: Vec<BodyKind>,
    ignore: Items<NodeId>,
    triggers: bool,
}

impl Wanted {
    /// Reads the next argument: nothing, a node to ignore, or a table.
    pub(super) fn of_argument(call: &mut Call) -> ScriptResult<Self> {
        let given: Value = call.arg("filter")?;
        let wanted = match given.is_table() {
            true => given.options(&KEYS).and_then(|options| Self::of_options(call, &options)),
            false => given.read().map(|ignore| Self {
                layers: Layers::ALL,
                kinds: Vec::new(),
                ignore,
                triggers: false,
            }),
        };
        wanted.map_err(|error| error.within("the filter"))
    }

    pub(super) fn of_options(call: &Call, options: &Options) -> ScriptResult<Self> {
        let mut layers = layers_in(call, options)?;
        let kinds: Items<Kind> = options.get("kinds")?;
        if matches!(&kinds, Items::Many(none) if none.is_empty()) {
            layers = Layers::default();
        }
        let kinds = kinds.as_slice().iter().map(|kind| kind.0).collect();
        Ok(Self {
            layers,
            kinds,
            ignore: options.get("ignore")?,
            triggers: options.or("triggers", false)?,
        })
    }

    pub(super) fn filter(&self) -> Filter<'_> {
        let Self { layers, ref kinds, ref ignore, triggers } = *self;
        Filter { layers, kinds, ignore: ignore.as_slice(), triggers, carried: true }
    }
}

/// The option `layers`: one name or a list, and all if it is left out.
pub(in crate::api) fn layers_in(call: &Call, options: &Options) -> ScriptResult<Layers> {
    let state = &call.world.state;
    Ok(match options.given("layers") {
        None => Layers::ALL,
        Some(names) if names.is_table() => {
            let names: Vec<String> = options.get("layers")?;
            names
                .iter()
                .try_fold(Layers::default(), |all, name| state.layer(name).map(|it| all | it))?
        }
        Some(_) => state.layer(options.get("layers")?)?,
    })
}
