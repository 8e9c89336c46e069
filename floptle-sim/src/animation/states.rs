//! A state machine that plays one of a node's layers.

use std::sync::Arc;

use floptle_model::{Playing, StateMachine, Transition};

use super::Style;
use super::graph::Graph;
use crate::suggestion::suggest;
use crate::{Changes, Error, Hasher, NodeId, State};

/// What a layer plays while it is in one state.
#[derive(Clone, Debug, Default)]
pub struct AnimationState {
    /// Its own.
    pub name: Arc<str>,
    /// A clip or a blend space. With none, the layer is empty.
    pub clip: Option<Arc<str>>,
    /// Its `layer` is not used.
    pub how: Playing,
    /// Its mask and the like.
    pub style: Style,
}

/// All that describes a state machine.
#[derive(Clone, Debug, Default)]
pub struct StateChart {
    /// The states, which transitions give the numbers of.
    pub states: Vec<AnimationState>,
    /// The name of each variable, likewise.
    pub variables: Vec<Arc<str>>,
    /// Of those that could be taken, the first is.
    pub transitions: Vec<Transition>,
    /// The first state.
    pub start: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Machine {
    pub(super) layer: u8,
    chart: Arc<StateChart>,
    machine: StateMachine,
}

impl Machine {
    pub(super) fn hash(&self, hasher: &mut Hasher) {
        hasher.count((self.machine.state() as u64) << 8 | u64::from(self.layer));
        hasher.numbers((0..self.chart.variables.len()).map(|at| self.machine.get(at)));
    }

    fn variable(&self, name: &str) -> Option<usize> {
        self.chart.variables.iter().position(|it| **it == *name)
    }
}

impl State {
    /// Hands a layer to a state machine, until the layer is next told to play or to stop.
    ///
    /// # Errors
    /// If a state names a clip or a joint that the node lacks, or there is no state of some number.
    pub fn play_states(
        &mut self,
        id: NodeId,
        layer: u8,
        chart: Arc<StateChart>,
    ) -> Result<(), Error> {
        self.model_of(id)?;
        if chart
            .transitions
            .iter()
            .map(|it| it.to)
            .chain([chart.start])
            .any(|it| it >= chart.states.len())
        {
            return Err("there is no state of that number".into());
        }
        for AnimationState { name, clip, style, .. } in &chart.states {
            let motion = clip.as_ref().map(|clip| self.styled(id, clip, style)).transpose();
            motion.map_err(|error| error.within(format_args!("state `{name}`")))?;
        }
        self.interrupted(id, Some(layer));
        self.enter(id, layer, &chart.states[chart.start], None);
        let machine = StateMachine::new(chart.start, chart.transitions.clone());
        self.extension_mut::<Graph>(id).machines.push(Machine { layer, chart, machine });
        Ok(())
    }

    fn enter(&mut self, id: NodeId, layer: u8, state: &AnimationState, fade: Option<f64>) {
        let fade = fade.or(state.how.fade);
        match state.clip.as_ref().and_then(|clip| self.styled(id, clip, &state.style).ok()) {
            Some(motion) => {
                self.start_motion(
                    id,
                    motion,
                    Playing { layer, fade, restarts: !state.how.is_looped, ..state.how },
                );
            }
            None => self
                .listed(id, Changes::MOTION)
                .mixer
                .stop(Some(layer), fade.unwrap_or(Playing::USUAL_FADE)),
        }
    }

    fn machines(&self, id: NodeId) -> &[Machine] {
        self.extension(id).map_or(&[], |graph: &Graph| &graph.machines)
    }

    pub(super) fn step_machines(&mut self, id: NodeId) {
        for at in 0..self.machines(id).len() {
            let layer = self.machines(id)[at].layer;
            let animator = self.listed(id, Changes::MOTION);
            let has_ended = animator.mixer.playing(layer).is_none();
            let Machine { chart, machine, .. } =
                &mut animator.extension_mut::<Graph>().machines[at];
            if let Some(&Transition { to, fade, .. }) = machine.step(has_ended) {
                let chart = Arc::clone(chart);
                self.enter(id, layer, &chart.states[to], fade);
            }
        }
    }

    /// The state that a layer's machine is in, if it has one.
    pub fn animation_state(&self, id: NodeId, layer: u8) -> Option<&str> {
        let own = self.machines(id).iter().find(|it| it.layer == layer)?;
        Some(&own.chart.states[own.machine.state()].name)
    }

    /// A variable of a node's state machines.
    ///
    /// # Errors
    /// If no transition reads it.
    pub fn condition(&self, id: NodeId, name: &str) -> Result<f64, Error> {
        let machines = self.machines(id);
        let value = machines.iter().find_map(|it| Some(it.machine.get(it.variable(name)?)));
        Ok(value.ok_or_else(|| match machines {
            [] => "this node has no states; give it some with playStates".into(),
            _ => {
                let hint = suggest(
                    name,
                    machines.iter().flat_map(|it| &it.chart.variables).map(|it| &**it),
                );
                format!("no transition depends on `{name}`{hint}")
            }
        })?)
    }

    /// Sets one in each machine that reads it, or with no value triggers it for their next step.
    ///
    /// # Errors
    /// If no transition reads it.
    pub fn set_condition(
        &mut self,
        id: NodeId,
        name: &str,
        value: Option<f64>,
    ) -> Result<(), Error> {
        self.condition(id, name)?;
        for own in &mut self.extension_mut::<Graph>(id).machines {
            match (own.variable(name), value) {
                (Some(variable), Some(value)) => own.machine.set(variable, value),
                (Some(variable), None) => own.machine.trigger(variable),
                (None, _) => {}
            }
        }
        Ok(())
    }
}
