//! Prints rows for `cargo xtask bench interface`. A frame ends with what the GPU would be sent.

#![expect(clippy::unwrap_used, reason = "a workload that cannot run has no figure")]

use std::hint::black_box;
use std::sync::Arc;
use std::time::Duration;

use floptle_fs::{Clock, MemoryFiles, SystemClock};
use floptle_player::{Event, Game, Options, Platform, Runtime, Transcript};

/// Large enough for every widget to be in sight, on both sides.
const SCREEN: [u32; 2] = [3840, 2160];
const FRAMES: u32 = 300;

/// 50 rows of 20: a text, a button, a toggle and a slider in turn. `CHANGES` is how many of the
/// labels show the tick.
const WIDGETS: &str = "
ui.setSize(3840, 2160)
ui.theme({ size = 14 })
local on, value = table.create(1000, false), table.create(1000, 0.5)
function drawUi()
    ui.column({ gap = 0 }, function()
        for row = 0, 49 do
            ui.row({ gap = 8 }, function()
                for i = row * 20 + 1, row * 20 + 20 do
                    local label = `Item {if i <= CHANGES then i + time.ticks * 7 else i}`
                    if i % 4 == 0 then ui.text(label)
                    elseif i % 4 == 1 then ui.button(label)
                    elseif i % 4 == 2 then on[i] = ui.toggle(label, on[i])
                    else value[i] = ui.slider(label, value[i], { width = 160 }) end
                end
            end)
        end
    end)
end";

const LIST: &str = "
function drawUi()
    ui.list({ count = COUNT, rowSize = 40, width = 600, height = 700, scrollTo = if time.ticks == 1 then COUNT / 2 - 20 else nil }, function(row)
        ui.text(string.format('Row %06d', row), { width = 'grow' })
        ui.button('Choose', { height = 40 })
    end)
end";

/// The lower quartile of a frame's milliseconds, which leaves out other programs, for two that take turns.
fn race(mut works: [&mut dyn FnMut(u32); 2]) -> [f64; 2] {
    let (clock, mut times) = (SystemClock::new(), [Vec::new(), Vec::new()]);
    for frame in 0..FRAMES {
        for (work, times) in works.iter_mut().zip(&mut times) {
            let start = clock.now();
            work(frame);
            times.push(clock.now() - start);
        }
    }
    times.map(|mut times| {
        times.sort();
        times[times.len() / 4].as_secs_f64() * 1e3
    })
}

fn open(script: &str) -> Runtime {
    let files = Arc::new(
        MemoryFiles::new()
            .with_file("floptle.toml", "")
            .unwrap()
            .with_file("main.luau", script)
            .unwrap(),
    );
    let (mut options, platform) = (Options::lockstep(None), Platform::new(Transcript::default()));
    options.size = SCREEN;
    Runtime::new(Game::open(files).unwrap(), platform, options).unwrap()
}

/// Says whether the picture has to be drawn again.
fn frame(runtime: &mut Runtime, events: &[Event]) -> bool {
    runtime.frame(Duration::ZERO, events.iter().cloned()).unwrap();
    assert!(!runtime.has_failed(), "{:?}", runtime.faults());
    runtime.stage(SCREEN).has_changed()
}

fn widgets(name: &str, changes: u32) {
    let mut runtime = open(&WIDGETS.replace("CHANGES", &changes.to_string()));
    let (context, mut on, mut values) = (egui::Context::default(), [false; 1001], [0.5_f32; 1001]);
    let screen_rect = Some(egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(3840.0, 2160.0)));
    let mut theirs = |tick| {
        let mut output =
            context.run_ui(egui::RawInput { screen_rect, ..Default::default() }, |ui| {
                for row in 0..50 {
                    ui.horizontal(|ui| {
                        for at in row * 20 + 1..=row * 20 + 20 {
                            let label =
                                format!("Item {}", if at <= changes { at + tick * 7 } else { at });
                            let slider = egui::Slider::new(&mut values[at as usize], 0.0..=1.0);
                            match at % 4 {
                                0 => ui.label(label),
                                1 => ui.button(label),
                                2 => ui.checkbox(&mut on[at as usize], label),
                                _ => ui.add(slider.show_value(false).text(label)),
                            };
                        }
                    });
                }
            });
        output.textures_delta.clear();
        black_box(context.tessellate(std::mem::take(&mut output.shapes), 1.0));
    };
    let [ours, theirs] = race([&mut |_| _ = frame(&mut runtime, &[]), &mut theirs]);
    println!("1,000 widgets, {name}\t{ours:.3}\t{theirs:.3}\tegui\t1");
}

fn lists() {
    let [mut long, mut short] = [100_000, 100].map(|count| {
        let mut runtime = open(&LIST.replace("COUNT", &count.to_string()));
        move |tick: u32| {
            let wheel = Event::Wheel(if tick % 60 < 30 { -0.5 } else { 0.5 });
            let has_moved = frame(&mut runtime, &[Event::Mouse([99.0, 99.0]), wheel]);
            assert!(has_moved || tick < 3, "the list did not scroll");
        }
    });
    let [long, short] = race([&mut long, &mut short]);
    println!(
        "Scrolling 100,000 rows\t{long:.4}\t{:.4}\t1.5 × 100 rows ({short:.4})\t1",
        short * 1.5
    );
}

/// A frame that is not drawn uploads nothing, and a page rests after 30 of them.
fn stillness() {
    let mut runtime = open(&WIDGETS.replace("CHANGES", "0"));
    let drawn =
        (0..FRAMES + 10).map(|_| frame(&mut runtime, &[])).skip(10).filter(|&drawn| drawn).count();
    let verdict = if drawn == 0 && runtime.may_rest() { "met" } else { "MISSED" };
    println!(
        "\nA screen of 1,000 widgets that has not changed: {drawn} of {FRAMES} frames are drawn or uploaded ({verdict})."
    );
}

fn main() {
    if std::env::args().any(|argument| argument == "still") {
        return stillness();
    }
    widgets("none changing", 0);
    widgets("one label changing", 1);
    widgets("every label changing", 1000);
    lists();
}
