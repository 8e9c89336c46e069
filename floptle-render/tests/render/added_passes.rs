//! Passes that a host adds.

use std::sync::{Arc, Mutex};

use floptle_render::graph::*;
use floptle_render::*;

use crate::studio::*;

type Log = Arc<Mutex<Vec<&'static str>>>;

/// A pass that draws nothing, and notes that it ran.
struct Noted {
    name: &'static str,
    stage: Stage,
    declare: fn(&mut Plan),
    log: Log,
}

impl Pass for Noted {
    fn name(&self) -> &str {
        self.name
    }

    fn stage(&self) -> Stage {
        self.stage
    }

    fn declare(&self, plan: &mut Plan) {
        (self.declare)(plan);
    }

    fn record(&mut self, _: &mut Frame) -> Result<(), DrawError> {
        self.log.lock().unwrap().push(self.name);
        Ok(())
    }
}

type Sketch = (&'static str, Stage, fn(&mut Plan));

/// The order in which the passes ran, and the bytes of their textures; or the error.
fn run(passes: &[Sketch]) -> Result<(Vec<&'static str>, u64), String> {
    let (mut studio, log) = (Studio::plain(), Log::default());
    for &(name, stage, declare) in passes {
        studio.renderer.add_pass(Noted { name, stage, declare, log: log.clone() });
    }
    studio.frame().map_err(|error| error.to_string())?;
    Ok((log.lock().unwrap().clone(), studio.renderer.memory().targets))
}

const MASK: Slot = Slot("mask");
const GLOW: Slot = Slot("glow");

fn create(plan: &mut Plan, slot: Slot) {
    plan.create(slot, Slot::IMAGE_FORMAT, [4, 4]);
}

fn paint_with(plan: &mut Plan, slot: Slot) {
    plan.read(slot);
    plan.draw_on(Slot::IMAGE);
}

#[test]
fn passes_run_in_the_order_that_their_slots_need_and_unused_ones_not_at_all() {
    let (order, _) = run(&[
        ("last", Stage::Finish, |plan| plan.filter(Slot::IMAGE)),
        ("use mask", Stage::Effects, |plan| paint_with(plan, MASK)),
        ("blur mask", Stage::Effects, |plan| plan.filter(MASK)),
        ("unused", Stage::Effects, |plan| create(plan, GLOW)),
        ("make mask", Stage::Finish, |plan| create(plan, MASK)),
    ])
    .unwrap();
    assert_eq!(order, ["make mask", "blur mask", "use mask", "last"]);
}

#[test]
fn a_chain_of_filters_takes_turns_with_two_textures() {
    let filter: Sketch = ("filter", Stage::Effects, |plan| plan.filter(Slot::COLOR));
    let [none, one, six] = [0, 1, 6].map(|count| run(&vec![filter; count]).unwrap().1);
    assert!(none < one && one == six, "{none}, {one}, {six}");
}

#[test]
fn a_missing_input_is_named() {
    let error = run(&[("halo", Stage::Effects, |plan| paint_with(plan, GLOW))]).unwrap_err();
    assert!(error.contains("`halo` uses `glow`, which no pass creates"), "{error}");
}

#[test]
fn a_cycle_is_named() {
    let error = run(&[
        ("hen", Stage::Effects, |plan| {
            plan.read(Slot::IMAGE);
            create(plan, MASK);
        }),
        ("egg", Stage::Effects, |plan| paint_with(plan, MASK)),
    ]);
    assert!(error.as_ref().unwrap_err().contains("egg → hen → egg"), "{error:?}");
}

#[test]
fn a_slot_used_in_a_way_that_cannot_work_is_named() {
    let cases: [(fn(&mut Plan), _); 4] = [
        (|plan| plan.filter(Slot::TARGET), "cannot be read"),
        (|plan| create(plan, Slot::IMAGE), "creates it too"),
        (|plan| paint_with(plan, Slot::IMAGE), "twice"),
        (|plan| plan.create(MASK, Slot::IMAGE_FORMAT, [1 << 20, 1]), "limit"),
    ];
    for (declare, words) in cases {
        let error = run(&[("odd", Stage::Effects, declare)]).unwrap_err();
        assert!(error.contains("`odd`") && error.contains(words), "{error}");
    }
}

struct Swap(Program);

impl Pass for Swap {
    fn name(&self) -> &str {
        "swap"
    }

    fn declare(&self, plan: &mut Plan) {
        plan.filter(Slot::IMAGE);
    }

    fn record(&mut self, frame: &mut Frame) -> Result<(), DrawError> {
        let bindings = Bindings { source: frame.input(Slot::IMAGE), ..Bindings::params(&0.5_f32) };
        self.0.fill(frame, Slot::IMAGE, Style::screen("swap"), &bindings)
    }
}

#[test]
fn an_added_pass_changes_the_picture_until_it_is_removed() {
    let wgsl = "\u{feff}@group(1) @binding(0) var<uniform> gain: f32;\r\n\
        @fragment fn swap(pixel: Pixel) -> @location(0) vec4f {
            return vec4f(source_at(pixel.uv).bgr * gain, 1.0);
        }";
    let mut studio = Studio::plain();
    studio.add(card(unlit(RED)), [0.0; 3], 1.0);
    let program = Program::new(studio.renderer.gpu(), "swap.wgsl", wgsl).unwrap();
    studio.renderer.add_pass(Swap(program));
    assert_near(middle(&studio.shoot()), [0, 0, 188]);
    assert!(studio.renderer.remove_pass("swap"));
    assert_eq!(middle(&studio.shoot()), [255, 0, 0]);
}

#[test]
fn a_shader_that_only_a_browser_would_refuse_is_refused_here_too() {
    let wgsl = "@fragment fn half(pixel: Pixel) -> @location(0) vec4f {
        if pixel.uv.x > 0.5 { return vec4f(); }
        return textureSample(source, smooth_sampler, pixel.uv);
    }";
    let error = Program::new(Studio::plain().renderer.gpu(), "half.wgsl", wgsl).err().unwrap();
    assert!(error.line == 3 && error.to_string().starts_with("half.wgsl:3:"), "{error}");
}

#[test]
fn a_pass_may_declare_only_what_the_renderer_binds() {
    let studio = Studio::plain();
    let is_taken = |declaration| Program::new(studio.renderer.gpu(), "a.wgsl", declaration).is_ok();
    assert!(is_taken(
        "@group(1) @binding(0) var<uniform> a: f32; @group(1) @binding(1) var<storage> b: f32;"
    ));
    assert!(!is_taken("@group(1) @binding(0) var a: texture_2d<f32>;"));
    assert!(!is_taken("@group(1) @binding(1) var<storage, read_write> b: f32;"));
}
