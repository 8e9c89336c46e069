//! What `page/mixer.js` calls, in the instance of the module that it has on the sound's thread.
//!
//! That instance has none of wasm-bindgen's glue, so these take and give plain numbers and import nothing.
#![allow(unreachable_pub, reason = "wasm-bindgen exports only what is `pub`")]

use std::cell::RefCell;
use std::hint::black_box;

use wasm_bindgen::prelude::wasm_bindgen;

use super::Mixer;
use super::wire::Message;
use crate::Frame;

static FLOPTLE_PART_SOUND: Option<fn(Request, usize) -> usize> = Some(serve);

#[derive(Clone, Copy)]
enum Request {
    Open,
    Numbers,
    Samples,
    Obey,
    Render,
    Report,
}

struct Worklet {
    mixer: Mixer,
    message: Message,
    frames: Vec<Frame>,
    report: Vec<f64>,
}

thread_local! {
    static WORKLET: RefCell<Option<Worklet>> = const { RefCell::new(None) };
}

fn ask(request: Request, number: usize) -> usize {
    black_box(&FLOPTLE_PART_SOUND).map_or(0, |serve| serve(request, number))
}

/// Makes the mixer.
#[wasm_bindgen]
pub fn mixer_open(sample_rate: usize) {
    ask(Request::Open, sample_rate);
}

/// The address of room for a message's numbers.
#[wasm_bindgen]
pub fn mixer_numbers(count: usize) -> usize {
    ask(Request::Numbers, count)
}

/// The address of room for its samples.
#[wasm_bindgen]
pub fn mixer_samples(count: usize) -> usize {
    ask(Request::Samples, count)
}

/// Obeys the message that has been written there.
#[wasm_bindgen]
pub fn mixer_obey() {
    ask(Request::Obey, 0);
}

/// The address of the next frames.
#[wasm_bindgen]
pub fn mixer_render(count: usize) -> usize {
    ask(Request::Render, count)
}

/// The address of the count of tracks, and then of each one's number and how much of it has been mixed.
#[wasm_bindgen]
pub fn mixer_report() -> usize {
    ask(Request::Report, 0)
}

fn serve(request: Request, number: usize) -> usize {
    fn room<T: Copy + Default>(list: &mut Vec<T>, count: usize) -> usize {
        list.resize(count, T::default());
        list.as_mut_ptr().expose_provenance()
    }
    WORKLET.with_borrow_mut(|worklet| {
        let Worklet { mixer, message, frames, report } = worklet.get_or_insert_with(|| {
            let (message, frames, report) = Default::default();
            Worklet { mixer: Mixer::new(number as u32), message, frames, report }
        });
        match request {
            Request::Open => 0,
            Request::Numbers => room(&mut message.numbers, number),
            Request::Samples => room(&mut message.samples, number),
            Request::Obey => {
                message.read().for_each(|command| mixer.obey(command));
                0
            }
            Request::Render => {
                frames.resize(number, [0.0; 2]);
                mixer.render(frames);
                mixer.spent().for_each(drop);
                frames.as_ptr().expose_provenance()
            }
            Request::Report => {
                report.clear();
                report.push(mixer.mixed().count() as f64);
                mixer.mixed().for_each(|(track, mixed)| report.extend([track.0.into(), mixed]));
                report.as_ptr().expose_provenance()
            }
        }
    })
}
