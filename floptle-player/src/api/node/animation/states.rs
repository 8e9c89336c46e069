//! State machines, from their tables.

use std::rc::Rc;
use std::sync::Arc;

use floptle_luau::{Finite, ScriptError, ScriptResult, Value};
use floptle_render::{Condition, Transition};
use floptle_sim::animation::{AnimationState, StateChart};
use floptle_sim::suggestion::suggest;

use super::{FADE, Layer, STYLE_KEYS, by_name, cue, read_style, refuse_waiting};
use crate::api::options::OptionsExt;
use crate::api::{Call, Class};
use crate::world::{Cue, NodeId};

/// Of states, of transitions and of variables.
const MOST: usize = 1024;

pub(super) fn add_to(class: Class<NodeId>) -> Class<NodeId> {
    class
        .method("playStates", play_states)
        .method("getState", |call, id| {
            let Layer(layer) = call.arg("layer")?;
            Ok(call.world.state.animation_state(id, layer).map(String::from))
        })
        .method("setCondition", |call, id| {
            let (name, value) = (call.arg("name")?, number(call.arg("value")?)?);
            set_condition(call, id, name, Some(value))
        })
        .method("getCondition", |call, id| {
            let name = call.arg("name")?;
            refuse_waiting(call, id)?;
            Ok(call.world.state.condition(id, name)?)
        })
        .method("fireTrigger", |call, id| {
            call.arg("name").and_then(|name| set_condition(call, id, name, None))
        })
}

fn set_condition(call: &mut Call, id: NodeId, name: &str, value: Option<f64>) -> ScriptResult<()> {
    let (key, own) = (("setCondition", value.is_none().into(), name), Rc::<str>::from(name));
    cue(call, id, Cue::new(key, move |world, id, _| world.state.set_condition(id, &own, value)))
}

/// A flag is 1 or 0.
fn number(value: Value) -> ScriptResult<f64> {
    let number = value.read().map(|Finite(it)| it).or_else(|_| value.read::<bool>().map(f64::from));
    number.map_err(|_| value.mismatch("a finite number, true or false"))
}

fn too_many(what: &str) -> ScriptError {
    ScriptError::new(format_args!("a state machine has at most {MOST} {what}"))
}

fn play_states(call: &mut Call, id: NodeId) -> ScriptResult<()> {
    let options = call.options(&["start", "states", "transitions", "layer"])?;
    let Layer(layer) = options.get("layer")?;
    let states = by_name(options.get("states")?, "`states`, as in { idle = { clip = \"Idle\" } }")?;
    if states.len() > MOST {
        return Err(too_many("states"));
    }
    let mut reader =
        Reader { names: states.iter().map(|it| it.0).collect(), chart: StateChart::default() };
    reader.chart.start = reader.state(options.get("start")?)?;

    let transitions =
        options.given("transitions").map(|it| it.entries("a list of transitions")).transpose()?;
    let mut numbered = Vec::new();
    for (key, value) in transitions.unwrap_or_default() {
        numbered.push((
            key.read::<u32>().map_err(|_| ScriptError::new("`transitions` is a list"))?,
            value,
        ));
    }
    if numbered.len() > MOST {
        return Err(too_many("transitions"));
    }
    numbered.sort_unstable_by_key(|it| it.0);
    for (number, value) in numbered {
        reader
            .add_transition(value)
            .map_err(|it| it.within(format_args!("transition {number}")))?;
    }
    for (name, value) in states {
        reader.add_state(name, value).map_err(|it| it.within(format_args!("state `{name}`")))?;
    }
    let chart = Arc::new(reader.chart);
    let play = Cue::new(("playStates", layer, ""), move |world, id, _| {
        world.state.play_states(id, layer, Arc::clone(&chart))
    });
    cue(call, id, play)
}

struct Reader<'a> {
    /// Of the states, in order.
    names: Vec<&'a str>,
    chart: StateChart,
}

impl Reader<'_> {
    fn state(&self, name: &str) -> ScriptResult<usize> {
        let hint = || suggest(name, self.names.iter().copied());
        self.names
            .binary_search(&name)
            .map_err(|_| ScriptError::new(format_args!("there is no state `{name}`{}", hint())))
    }

    fn variable(&mut self, name: &str) -> ScriptResult<usize> {
        let variables = &mut self.chart.variables;
        let at = variables.iter().position(|it| **it == *name).unwrap_or(variables.len());
        if at == variables.len() {
            variables.push(name.into());
        }
        if at < MOST { Ok(at) } else { Err(too_many("conditions and triggers")) }
    }

    fn add_state(&mut self, name: &str, value: Value) -> ScriptResult<()> {
        let options = value.options(&[&["clip", "next"], &STYLE_KEYS[..]].concat())?;
        let next = options.get::<Option<&str>>("next")?.map(|it| self.state(it)).transpose()?;
        let (how, style) = read_style(&options, next.is_none())?;
        if let Some(to) = next {
            let (from, conditions) = (vec![self.chart.states.len()], vec![Condition::Ended]);
            self.chart.transitions.push(Transition { from, to, conditions, fade: None });
        }
        let clip = options.get::<Option<&str>>("clip")?.map(Arc::from);
        self.chart.states.push(AnimationState { name: name.into(), clip, how, style });
        Ok(())
    }

    fn add_transition(&mut self, value: Value) -> ScriptResult<()> {
        let options = value.options(&["from", "to", "when", "on", "ended", "fade"])?;
        let from = options
            .get::<String>("from")
            .map(|it| vec![it])
            .or_else(|_| options.or("from", Vec::new()))?;
        let from = from.iter().map(|name| self.state(name)).collect::<Result<_, _>>()?;
        let mut conditions = Vec::new();
        if let Some(trigger) = options.get("on")? {
            conditions.push(Condition::Triggered(self.variable(trigger)?));
        }
        if options.or("ended", false)? {
            conditions.push(Condition::Ended);
        }
        let when = options.given("when").map(|it| by_name(it, "`when`, as in { grounded = true }"));
        for (name, test) in when.transpose()?.unwrap_or_default() {
            let variable = self.variable(name)?;
            if let Ok(value) = number(test) {
                conditions.push(Condition::Is(variable, value));
                continue;
            }
            let bounds = test
                .options(&["above", "below"])
                .map_err(|it| it.within(format_args!("`{name}`")))?;
            let [above, below] = ["above", "below"].map(|key| bounds.get::<Option<Finite>>(key));
            conditions.extend(above?.map(|it| Condition::Above(variable, it.0)));
            conditions.extend(below?.map(|it| Condition::Below(variable, it.0)));
        }
        let (to, fade) = (self.state(options.get("to")?)?, options.maybe_number("fade", FADE)?);
        self.chart.transitions.push(Transition { from, to, conditions, fade });
        Ok(())
    }
}
