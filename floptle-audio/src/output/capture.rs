use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use super::{Command, Mixer, Output, OutputState, Report};
use crate::Frame;

/// An output that plays into memory when asked, for tests and for rendering to a file.
///
/// Clones are the same output: give one to a [`Speaker`](crate::Speaker) and record from another.
#[derive(Clone, Debug)]
pub struct Capture(Rc<RefCell<Recorder>>);

#[derive(Debug)]
struct Recorder {
    mixer: Mixer,
    sample_rate: f64,
    /// Frames that have been mixed and are not yet heard.
    on_the_way: VecDeque<Frame>,
    awaits_gesture: bool,
}

impl Capture {
    /// An open output of this many frames a second.
    pub fn new(sample_rate: u32) -> Self {
        Self::with_latency(sample_rate, 0.0)
    }

    /// An output whose sound takes some seconds to reach the ear, as a real one's does.
    pub fn with_latency(sample_rate: u32, seconds: f64) -> Self {
        let (mixer, sample_rate) = (Mixer::new(sample_rate), f64::from(sample_rate));
        let on_the_way = vec![[0.0; 2]; (seconds * sample_rate).round() as usize].into();
        let recorder = Recorder { mixer, sample_rate, on_the_way, awaits_gesture: false };
        Self(Rc::new(RefCell::new(recorder)))
    }

    /// Makes it act as a page does before the first gesture, or lets it play again.
    pub fn set_awaiting_gesture(&self, is_awaiting: bool) {
        self.0.borrow_mut().awaits_gesture = is_awaiting;
    }

    /// Lets some seconds pass, and returns what was heard in them.
    pub fn record(&self, seconds: f64) -> Vec<Frame> {
        let recorder = &mut *self.0.borrow_mut();
        let mut mixed = vec![[0.0; 2]; (seconds * recorder.sample_rate).round() as usize];
        recorder.mixer.render(&mut mixed);
        recorder.mixer.spent().for_each(drop);
        recorder.on_the_way.extend(&mixed);
        recorder.on_the_way.drain(..mixed.len()).collect()
    }
}

impl Output for Capture {
    fn state(&mut self) -> OutputState {
        let recorder = self.0.borrow();
        if recorder.awaits_gesture {
            return OutputState::AwaitingGesture;
        }
        let delay = recorder.on_the_way.len() as f64 / recorder.sample_rate;
        OutputState::Open(Report { mixed: recorder.mixer.mixed().collect(), delay })
    }

    fn send(&mut self, commands: &mut Vec<Command>) {
        let mixer = &mut self.0.borrow_mut().mixer;
        commands.drain(..).for_each(|command| mixer.obey(command));
    }
}
