//! Sound in the command, and in Chromium through an analyser.
//!
//! A busy machine can starve a page for longer than any game should survive, so the browser's
//! measures are tried until they hold. A real gap or delay shows every time.

use std::f32::consts::TAU;

use ogg::PacketWriteEndInfo::{EndPage, EndStream, NormalPacket};
use serde_json::{Value, json};

use crate::support::{Desk, checkout, eventually};
use crate::visit::Visit;

const NOTICE: &str = "Click, tap or press a key for sound";

/// A mono WAV file of a 441 Hz tone at half of full scale.
pub(crate) fn tone(seconds: f32) -> Vec<u8> {
    let sample = |frame: u32| 0.5 * (TAU * (frame % 50) as f32 / 50.0).sin();
    let samples = (0..(seconds * 22_050.0) as u32).flat_map(|frame| sample(frame).to_le_bytes());
    let header =
        b"RIFF\0\0\0\0WAVEfmt \x10\0\0\0\x03\0\x01\0\x22\x56\0\0\x88\x58\x01\0\x04\0\x20\0\
        data\xFF\xFF\xFF\xFF";
    header.iter().copied().chain(samples).collect()
}

/// Five minutes of stereo Ogg Vorbis: one packet of a short file, over and over.
fn five_minutes() -> Vec<u8> {
    let short = std::fs::File::open(checkout().join("floptle-audio/tests/audio/files/tone.ogg"));
    let mut reader = ogg::PacketReader::new(short.unwrap());
    let mut packets = std::iter::from_fn(|| reader.read_packet().unwrap()).map(|next| next.data);
    let mut writer = ogg::PacketWriter::new(Vec::new());
    for header in packets.by_ref().take(3) {
        writer.write_packet(header, 1, EndPage, 0).unwrap();
    }
    let (packet, last) = (packets.nth(12).unwrap(), 13_000);
    for index in 0..=last {
        let end = if index == last { EndStream } else { NormalPacket };
        writer.write_packet(packet.clone(), 1, end, index * 1024).unwrap();
    }
    writer.into_inner()
}

fn listen(desk: &Desk) -> Visit {
    // Encoding would change the levels that are measured.
    let mut visit = Visit::new(desk.configure("[export.files.'*.wav']\nkeep = true"));
    visit.call(
        "Page.addScriptToEvaluateOnNewDocument",
        json!({ "source": include_str!("analyser.js") }),
    );
    assert_eq!(visit.open(""), "running");
    visit
}

fn measure(visit: &mut Visit, call: &str, what: &str, holds: impl Fn(&Value) -> bool) {
    let found = eventually(what, || Some(visit.tab.eval(call).unwrap()).filter(&holds));
    eprintln!("{what}: {found}");
}

fn is_pure_tone(heard: &Value) -> bool {
    let within = |name: &str, low, high| heard[name].as_f64().is_some_and(|n| low < n && n < high);
    within("peak", 0.49, 0.51) && within("lowest", 0.49, 0.51) && within("steepest", 0.0, 0.033)
}

#[test]
fn a_page_is_silent_until_a_gesture_then_has_no_gaps_and_prompt_effects() {
    let desk = Desk::with_game(
        "local music = audio.play('music.wav', { loop = true })
        for _ = 1, 300 do audio.play('long-effect.wav') end
        local was = 0
        function update()
            if was < 0.5 and music.time >= 0.5 then print('half a second') end
            was = music.time
            if input.pressed('KeyM') then music:stop() print('stopped') end
            if input.pressed('KeyE') then print('bang') audio.play('effect.wav') end
        end
        assets.preload({ 'effect.wav' })",
    );
    desk.write("game/music.wav", tone(12.0)).write("game/long-effect.wav", tone(9.0));
    desk.write("game/effect.wav", tone(0.1));
    let mut visit = listen(&desk);
    visit.wait_for_print("half a second");
    assert!(visit.text("document.body.innerText").contains(NOTICE));

    visit.press("Space");
    let loudest = "ear.across(0).then((heard) => heard && heard.peak > 0 && heard.peak)";
    assert!(visit.tab.wait_for(loudest).unwrap().as_f64() < Some(0.51), "old effects burst out");
    assert!(!visit.text("document.body.innerText").contains(NOTICE));
    measure(&mut visit, "ear.across(0)", "the music", is_pure_tone);
    measure(&mut visit, "ear.across(200)", "no gap in a slow frame", is_pure_tone);

    visit.tab.wait_for("ear.setHidden(true) == 'suspended'").unwrap();
    visit.tab.wait_for("ear.setHidden(false) == 'running'").unwrap();
    measure(&mut visit, "ear.across(0)", "the music after a hidden tab", is_pure_tone);

    // A phone call takes the speaker, and each key asks for it back.
    visit.eval("Object.defineProperty(AudioContext.prototype, 'state', { get: () => 'interrupted', configurable: true }), 0");
    visit.until(&format!(
        "document.dispatchEvent(new Event('click')), document.body.innerText.includes({NOTICE:?})"
    ));
    visit.eval("delete AudioContext.prototype.state");
    measure(&mut visit, "ear.across(0)", "the music after a call", is_pure_tone);

    visit.press("KeyM");
    visit.wait_for_print("stopped");
    let is_prompt = |delay: &Value| delay.as_f64().is_some_and(|seconds| seconds < 0.06);
    measure(&mut visit, "ear.delayAfter('KeyE')", "a prompt effect", is_prompt);
    assert_eq!([visit.logged("error"), visit.logged("warning")].concat(), [""; 0]);
}

#[test]
fn a_page_of_either_shape_plays_a_buffer_through_effects_with_no_gap() {
    // The filter takes away an offset, and the inner bus halves what is left.
    let desk = Desk::with_game(
        "local samples, inner = buffer.create(200), audio.bus('inner')
        for at = 0, 49 do buffer.writef32(samples, at * 4, math.sin(at * math.pi / 25) + 0.5) end
        inner.parent, inner.volume = audio.bus('music'), 0.5
        inner.parent:setEffects({ highpass = 20, reverb = { wet = 0 } })
        audio.play(samples, { rate = 22050, loop = true, bus = inner })",
    );
    desk.floptle("export game --target html --out one").passes();
    let mut visit = listen(&desk);
    for next in [Some(format!("file://{}", desk.path("one/game.html").display())), None] {
        visit.press("Space");
        measure(&mut visit, "ear.across(200)", "the filtered tone", is_pure_tone);
        next.inspect(|url| assert_eq!(visit.open_at(url), "running"));
    }
    assert_eq!(visit.logged("error"), [""; 0]);
}

#[test]
fn switching_between_five_minute_tracks_keeps_memory_level() {
    let desk = Desk::with_game(
        "local tracks, count, music = { 'a.ogg', 'b.ogg' }, 0, nil
        assets.preload(tracks)
        function update()
            if input.pressed('Space') then
                count += 1
                if music then music:stop(0.1) end
                music = audio.play(tracks[count % 2 + 1], { start = count * 10, fade = 0.1 })
            elseif music and not music.paused and music.time > count * 10 + 0.2 then
                assert(music.duration > 300)
                print(`played {count}`)
            end
        end",
    );
    desk.write("game/a.ogg", five_minutes()).write("game/b.ogg", five_minutes());
    let mut visit = listen(&desk);
    let megabytes: Vec<f64> = (1..=20)
        .map(|count| {
            visit.press("Space");
            visit.wait_for_print(&format!("played {count}"));
            visit.tab.eval("ear.memory() / 1e6").unwrap().as_f64().unwrap()
        })
        .collect();
    eprintln!("memory: {megabytes:?}");
    assert!(megabytes[19] < 30.0 && megabytes[19] - megabytes[4] < 1.0, "{megabytes:?}");
    measure(&mut visit, "ear.across(0)", "the last track", |heard| {
        heard["peak"].as_f64() > Some(0.01)
    });
    assert_eq!(visit.logged("error"), [""; 0]);
}

#[test]
fn a_still_page_and_a_headless_run_agree_on_the_clock() {
    let desk = Desk::with_game(
        "local music = audio.play('music.wav', { bpm = 133, pitch = 1.1, pos = vec3(1, 2, 3) })
        function update() if music.newBeat then print(music.beat, music.time) end end",
    );
    desk.write("game/music.wav", tone(12.0));
    let headless = desk.floptle("run game --headless --ticks 90 --digest").passes().out;
    let mut visit = Visit::new(&desk);
    assert_eq!(visit.open("?still=90"), "still");
    let (printed, digest) = (visit.logged("log"), visit.text("floptle.digest()"));
    assert_eq!(printed.len(), 4);
    assert_eq!(format!("{}\ndigest: {digest}\n", printed.join("\n")), headless);
}

#[test]
fn damage_deep_in_a_long_sound_stops_an_export() {
    let desk = Desk::with_game("");
    let mut music = tone(12.0);
    music[800_044..800_048].copy_from_slice(&f32::NAN.to_le_bytes());
    desk.write("game/music.wav", music).write("game/hit.ogg", &five_minutes()[..9000]);
    let words = ["music.wav: this WAV file is damaged at byte 800044", "hit.ogg", "cut short"];
    desk.floptle("check game").fails(&words);
    desk.floptle("inspect game/music.wav game/hit.ogg").fails(&words);
    desk.export().fails(&words);
}
