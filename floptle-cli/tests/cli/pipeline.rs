//! What an export does to a project's files.

use floptle_audio::{Figures, Samples};
use floptle_fs::Files;
use floptle_render::Picture;

use crate::sound::tone;
use crate::support::{BOX, Desk, Ran, checkout, generated_art, noise};

pub(crate) fn shipped(desk: &Desk, name: &str) -> Vec<u8> {
    desk.shipped().read(&name.parse().unwrap()).unwrap()
}

pub(crate) fn names(desk: &Desk) -> Vec<String> {
    desk.shipped().list().unwrap().iter().map(ToString::to_string).collect()
}

pub(crate) fn grain(width: u32, height: u32, seed: u64) -> Vec<u8> {
    let pixels = noise((width * height * 3) as usize, seed);
    Picture::new(
        width,
        height,
        pixels.chunks(3).flat_map(|rgb| [rgb[0], rgb[1], rgb[2], 255]).collect(),
    )
    .unwrap()
    .to_png()
}

/// One triangle, whose buffer is `t.bin` and whose picture is `old wall.png`.
pub(crate) fn write_wall(desk: &Desk, folder: &str) {
    let numbers = [-9.0f32, -9.0, 0.0, 9.0, -9.0, 0.0, 0.0, 9.0, 0.0];
    let model = r#"{ "asset": { "version": "2.0" }, "nodes": [{ "mesh": 0 }, { "name": "Empty", "extras": { "tags": "spot" } }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } }, "extensions": { "KHR_materials_unlit": {} } }],
        "textures": [{ "source": 0 }], "images": [{ "uri": "old%20wall.png" }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }], "buffers": [{ "uri": "t.bin", "byteLength": 36 }] }"#;
    desk.write(&format!("{folder}/wall.gltf"), model)
        .write(&format!("{folder}/t.bin"), numbers.map(f32::to_le_bytes).concat());
    let green = Picture::new(600, 600, [0, 200, 0, 255].repeat(600 * 600)).unwrap();
    desk.write(&format!("{folder}/old wall.png"), green.to_png());
}

/// `frames` samples of a tone, as one uncompressed FLAC frame.
fn flac(frames: u16) -> Vec<u8> {
    let crc = |bytes: &[u8], polynomial: u32, top: u32| {
        let step = |crc: u32, _| {
            (if crc & top == 0 { crc << 1 } else { (crc << 1) ^ polynomial }) & (2 * top - 1)
        };
        bytes.iter().fold(0, |crc, &byte| (0..8).fold(crc ^ (u32::from(byte) * (top >> 7)), step))
    };
    let shape = (44_100u64 << 44 | 15 << 36 | u64::from(frames)).to_be_bytes();
    let head = [
        &b"fLaC\x80\0\0\x22"[..],
        &frames.to_be_bytes(),
        &frames.to_be_bytes(),
        &[0; 6],
        &shape,
        &[0; 16],
    ]
    .concat();
    let mut frame = [&b"\xFF\xF8\x79\x08\0"[..], &(frames - 1).to_be_bytes()].concat();
    frame.extend([crc(&frame, 0x07, 0x80) as u8, 2]);
    frame.extend(
        (0..frames).flat_map(|at| (((f32::from(at) * 0.06).sin() * 16_000.0) as i16).to_be_bytes()),
    );
    frame.extend((crc(&frame, 0x8005, 0x8000) as u16).to_be_bytes());
    [head, frame].concat()
}

#[test]
fn sounds_become_vorbis_of_the_same_length_under_their_own_names() {
    let desk = Desk::with_game(
        "audio.play('a.wav', { loop = true }) audio.play('b.FLAC') function update() end",
    );
    let mp3 = std::fs::read(checkout().join("floptle-audio/tests/audio/files/tone.mp3")).unwrap();
    desk.write("game/a.wav", tone(1.2345))
        .write("game/b.FLAC", flac(30_001))
        .write("game/c.mp3", &mp3);
    desk.write("game/tiny.wav", tone(0.01)).write("game/raw/a.wav", tone(1.0));
    desk.configure("[export.files.raw]\nkeep = true").export().passes();
    for name in ["a.wav", "b.FLAC"] {
        let (old, new) = (desk.inspect(&format!("game/{name}")), shipped(&desk, name));
        assert!(new.starts_with(b"OggS") && new.len() < 15_000, "{name}");
        let new = Figures::measure(new).unwrap();
        assert_eq!(
            [new.frames, new.sample_rate.into()],
            [&old["frames"], &old["sample_rate"]].map(|n| n.as_u64().unwrap())
        );
        assert!((new.rms / old["rms"].as_f64().unwrap() - 1.0).abs() < 0.06, "{name}");
    }
    assert!(shipped(&desk, "tiny.wav") == tone(0.01) && shipped(&desk, "raw/a.wav") == tone(1.0));
    assert!(shipped(&desk, "c.mp3").len() <= mp3.len());
    assert_eq!(desk.digest("site"), desk.digest("game"));

    desk.write("game/b.FLAC", &flac(30_001)[..9000]).export().fails(&["b.FLAC", "damaged"]);
}

#[test]
fn pictures_are_scaled_by_their_settings_and_scripts_cannot_tell() {
    let desk = Desk::with_game(
        "assets.preload({ 'big.png' })
         function drawUi() ui.panel({}, function() ui.image('big.png') print(ui.button('x'), ui.hit(640, 400)) end) end",
    );
    for name in ["big.png", "copy.png", "UI/big.png"] {
        desk.write(&format!("game/{name}"), grain(300, 200, 1));
    }
    desk.configure(
        "[export]\nmax_picture_size = 64\n[export.files.'ui\\*.PNG']\nmax_picture_size = 150",
    );
    desk.export().says(&["Pixels", "60.00 kB"]);
    let sizes = ["big.png", "UI/big.png"]
        .map(|name| Picture::decode(&shipped(&desk, name)).unwrap())
        .map(|picture| (picture.width(), picture.logical_size()));
    assert_eq!(sizes, [(64, [300, 200]), (150, [300, 200])]);
    let stored: u64 = desk.shipped().shards().iter().map(|shard| shard.size).sum();
    assert!(
        stored
            < (shipped(&desk, "big.png").len() + shipped(&desk, "UI/big.png").len() + 2000) as u64,
        "a copy was stored"
    );
    assert_eq!(desk.digest("site"), desk.digest("game"));
}

#[test]
fn a_model_swallows_its_buffer_and_keeps_its_nodes() {
    let desk = Desk::with_game(
        "scene.spawn({ level = 'art/wall.gltf', loaded = function() print(scene.tagged('spot')[1].name) end })",
    );
    write_wall(&desk, "game/art");
    let before = desk.contents("game");
    desk.export().passes();
    assert_eq!(
        names(&desk),
        ["art/old wall.png", "art/wall.gltf", "floptle-settings.json", "main.luau"]
    );
    assert!(
        String::from_utf8_lossy(&shipped(&desk, "art/wall.gltf"))
            .contains("EXT_meshopt_compression")
    );
    assert!(
        desk.digest("site").starts_with("Empty\n") && desk.digest("site") == desk.digest("game")
    );
    assert!(desk.contents("game") == before);

    desk.write("game/art/t.bin", [0; 9]).export().fails(&["art/wall.gltf", "t.bin"]);
    write_wall(&desk, "game/art");
    std::fs::remove_file(desk.path("game/art/old wall.png")).unwrap();
    desk.export().fails(&["art/wall.gltf", "old wall.png"]);
}

#[test]
fn a_kept_model_still_says_what_its_pictures_mean() {
    let desk = Desk::with_game(BOX);
    write_wall(&desk, "game");
    let model = std::fs::read_to_string(desk.path("game/wall.gltf")).unwrap();
    let bumpy = model.replace(
        r#""pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } }"#,
        r#""normalTexture": { "index": 0 }"#,
    );
    desk.write("game/wall.gltf", bumpy).write("game/old wall.png", grain(64, 64, 1));
    desk.configure("[export]\npicture_quality = 50\n[export.files.'*.gltf']\nkeep = true");
    desk.export().passes();
    assert!(shipped(&desk, "old wall.png").starts_with(b"\x89PNG"));
}

#[test]
fn what_two_packs_name_is_in_the_first_download_and_a_poster_is_listed() {
    let desk = Desk::with_game(BOX);
    desk.write("game/a.png", grain(4, 4, 1)).write("game/b.png", grain(4, 4, 2));
    desk.configure("[packs]\none = ['*.png']\ntwo = ['a.png']\n[page]\nposter = 'b.png'");
    desk.export().says(&["\n  b.png"]);
    let packs: Vec<_> = desk.shipped().files()[..2].iter().map(|file| file.pack).collect();
    assert_eq!(packs, [0, 1]);
}

#[test]
fn a_bake_is_redone_when_a_file_that_it_could_not_read_appears() {
    let desk = Desk::with_game("print(assets.text('made.txt'))");
    let script = "local ok, text = pcall(bake.text, 'own.txt') bake.write('made.txt', ok and text or 'usual')";
    desk.configure("bake = 'bake.luau'").write("game/bake.luau", script);
    assert_eq!(desk.floptle("run game --headless").passes().out, "usual\n");
    assert_eq!(
        desk.write("game/own.txt", "own").floptle("run game --headless").passes().out,
        "own\n"
    );
}

#[test]
fn no_source_ships_and_errors_still_name_their_line() {
    let desk =
        Desk::with_game("-- SECRET\nlocal lib = require('lib')\nfunction update() lib.fail() end");
    desk.write("game/lib.luau", "-- SECRET\nreturn { fail = function()\n error('oops') end }");
    desk.write("game/main.luau.bak", "SECRET")
        .write("game/lib.luau~", "SECRET")
        .configure("# SECRET")
        .export()
        .passes();
    assert!(
        names(&desk)
            .iter()
            .all(|name| !String::from_utf8_lossy(&shipped(&desk, name)).contains("SECRET"))
    );
    desk.floptle("run site --headless --ticks 1").fails(&["lib.luau:3", "oops"]);

    // Luau trusts bytecode, so a project's folder may hold none.
    desk.write("game/lib.luau", shipped(&desk, "lib.luau"))
        .floptle("run game --headless")
        .fails(&["compiled Luau"]);
}

#[test]
fn what_is_left_out_unnamed_or_lacking_is_said() {
    let desk = Desk::with_game(
        "app.setVsync(false)\nfunction update() assets.text('notes/a.txt') print(pcall(assets.text, 'keep.PSD')) end",
    );
    for name in [
        "art/hero.blend",
        "art/Thumbs.db",
        "Music [WIP]/a.txt",
        "keep.PSD",
        "notes/a.txt",
        "spare.txt",
    ] {
        desk.write(&format!("game/{name}"), "x");
    }
    desk.configure("[export]\ninclude = ['*.psd']\nexclude = ['./Notes/', 'typo', 'Music [WIP]']");
    let listed = [
        "art/hero.blend: it is an editor's",
        "notes/a.txt: `exclude`",
        "  spare.txt",
        "\"typo\" matches no",
        "main.luau:1: app.setVsync",
    ];
    desk.export().says(&listed);
    assert_eq!(names(&desk), ["floptle-settings.json", "keep.PSD", "main.luau", "spare.txt"]);
    desk.floptle("run game --headless --ticks 1").fails(&["notes/a.txt", "left out"]);
}

#[test]
fn a_script_that_only_a_level_names_is_not_called_unused() {
    let said = Desk::with_sample_game().export().passes().err;
    assert!(!said.contains("\n  things/") && !said.contains("warning"), "{said}");
}

#[test]
fn a_wrong_setting_is_named_with_its_line() {
    let desk = Desk::with_game(BOX);
    for (lines, words) in [
        ("[export]\nsound_qualty = 1", "sound_quality"),
        ("[export]\nsound_quality = 11", "-2 to 10"),
        ("[export]\nexclude = ['a{']", "a{"),
        ("[page]\ncolor = 'red'", "#14161c"),
        ("[touch]\ntap = 'Jump'", "no key `Jump`"),
    ] {
        desk.configure(lines).floptle("check game").fails(&["floptle.toml:5:", words]);
    }
}

#[test]
fn only_what_changed_is_made_again_and_a_damaged_cache_is_mended() {
    let desk = Desk::with_game(BOX);
    let picture = grain(64, 64, std::process::id().into());
    desk.write("game/a.png", &picture)
        .write("game/b.glb", generated_art("gem.glb"))
        .export()
        .passes();
    let shard = desk.shard_of("a.png");
    desk.write("game/main.luau", format!("print({:?})", desk.path(".")))
        .export()
        .says(&["all 4 files, 3 of them from the cache"]);
    assert_eq!(desk.shard_of("a.png"), shard);

    let (first, stored) = (desk.contents("site"), shipped(&desk, "a.png"));
    let cache = floptle_cli::toolchain::Cache::of_user().unwrap().folder().join("assets");
    for entry in std::fs::read_dir(cache)
        .unwrap()
        .flatten()
        .filter(|entry| entry.metadata().is_ok_and(|about| about.len() < 20_000))
    {
        let mut bytes = std::fs::read(entry.path()).unwrap_or_default();
        if let Some(at) = memchr::memmem::find(&bytes, &stored[500..540]) {
            bytes[at] ^= 1;
            std::fs::write(entry.path(), bytes).unwrap();
        }
    }
    desk.export().says(&["3 of them from the cache"]);
    assert!(desk.contents("site") == first);
}

#[test]
fn a_bake_is_redone_when_its_inputs_change_and_plays_from_the_folder_too() {
    let desk = Desk::with_game("print(assets.json('baked/sum.json').sum)");
    desk.write("game/numbers/a.txt", "\u{feff}2\r\n")
        .configure("bake = 'tools/bake.luau'\n[export]\nexclude = ['numbers']");
    desk.write(
        "game/tools/bake.luau",
        "local sum = 0 for _, file in bake.list('numbers/*.txt') do sum += tonumber(bake.text(file)) end
         bake.write('baked/sum.json', { sum = sum })",
    );
    let played = |path: &str| desk.floptle(&format!("run {path} --headless")).passes();
    let bakes = |ran: Ran| ran.passes().err.contains("Baking");
    assert!(bakes(desk.export()) && !bakes(desk.export()) && !bakes(played("game")));
    assert!(bakes(desk.write("game/numbers/b.txt", "3").export()) && played("site").out == "5\n");
    assert!(bakes(desk.write("game/numbers/b.txt", "4").export()) && played("game").out == "6\n");
    assert!(!bakes(desk.write("game/other.txt", "").export()) && !desk.path("game/baked").exists());
    assert!(!names(&desk).contains(&"tools/bake.luau".into()));
    desk.write("game/tools/bake.luau", "\nbake.text('../secret')")
        .export()
        .fails(&["tools/bake.luau:2", "leads out"]);
}

/// Each channel's samples.
fn samples(file: Vec<u8>) -> [Vec<f32>; 2] {
    let (mut samples, mut all) = (Samples::open(file).unwrap(), [Vec::new(), Vec::new()]);
    while let Some(block) = samples.read().unwrap() {
        all.iter_mut().zip(block).for_each(|(all, block)| all.extend(block));
    }
    all
}

#[test]
fn a_loop_joins_as_smoothly_once_it_is_encoded() {
    let desk = Desk::with_game("audio.play('0.wav', { loop = true, loopStart = 0.25 })");
    let names = ["0.wav", "1.wav", "2.wav"];
    for (name, hertz) in names.into_iter().zip([[40.0, 60.0], [112.0, 220.0], [440.0, 52.0]]) {
        let sample = |at: u32| {
            let turns = hertz[at as usize % 2] * f64::from(at / 2) / 48_000.0;
            (((turns * std::f64::consts::TAU + 1.0).sin() * 24_000.0) as i16).to_le_bytes()
        };
        let format = [16, 1 | 2 << 16, 48_000, 192_000, 4 | 16 << 16].map(u32::to_le_bytes);
        let data: Vec<u8> = (0..96_000).flat_map(sample).collect();
        let file = [b"RIFF\0\0\0\0WAVEfmt ", format.as_flattened(), b"data\xFF\xFF\xFF\xFF", &data];
        desk.write(&format!("game/{name}"), file.concat());
    }
    desk.export().passes();
    for name in names {
        let file = shipped(&desk, name);
        assert!(file.starts_with(b"OggS") && file.len() < 20_000);
        let original = samples(std::fs::read(desk.path("game").join(name)).unwrap());
        for (new, old) in samples(file).iter().zip(original) {
            let elsewhere =
                new.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f32::max);
            for start in [0, 12_000] {
                let [is, was] = [new, &old].map(|all| all[start] - all[47_999]);
                assert!(
                    (is - was).abs() < 1e-6 && is.abs() <= elsewhere,
                    "{name} at {start}: {is}, {was}"
                );
            }
        }
    }
}

#[test]
fn a_tagged_flac_file_plays() {
    let id3v1 = [&b"TAG"[..], &[0; 125]].concat();
    let tagged = [&b"ID3\x03\0\0\0\0\0\x02ab\0\0"[..], &flac(3000), &id3v1].concat();
    assert_eq!(Desk::new().write("a.flac", tagged).inspect("a.flac")["frames"], 3000);
}

#[test]
fn a_picture_that_is_half_zeros_is_refused_by_name() {
    let desk = Desk::with_game("assets.preload({ 'half.png' })");
    let mut file = Picture::new(64, 64, noise(64 * 64 * 4, 1).iter().map(|it| it & 3).collect())
        .unwrap()
        .to_png();
    let half = file.len() / 2;
    file[half..].fill(0);
    desk.write("game/half.png", file);
    for settings in ["", "[export.files.'*']\nkeep = true"] {
        desk.configure(settings).export().fails(&["half.png", "damaged"]);
    }
    for command in ["check game", "run game --headless", "inspect game/half.png"] {
        desk.floptle(command).fails(&["half.png", "damaged"]);
    }
}

#[test]
fn no_photo_ships_with_its_author_and_each_is_upright() {
    let mut photo = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut photo, 50);
    let exif = b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0AUTHOR";
    encoder.add_app_segment(1, exif.into()).unwrap();
    encoder.encode(&noise(32 * 16 * 3, 1), 32, 16, jpeg_encoder::ColorType::Rgb).unwrap();

    let desk = Desk::with_game(BOX);
    for folder in ["game/kept", "game/usual"] {
        write_wall(&desk, folder);
        let read = |name: &str| std::fs::read(desk.path(folder).join(name)).unwrap();
        let model = String::from_utf8(read("wall.gltf")).unwrap();
        let model = model.replace(r#""uri": "old%20wall.png""#, r#""bufferView": 1"#).replace(
            r#"}], "buffers""#,
            &format!(
                r#"}}, {{ "buffer": 0, "byteOffset": 36, "byteLength": {} }}], "buffers""#,
                photo.len()
            ),
        );
        desk.write(&format!("{folder}/t.bin"), [read("t.bin"), photo.clone()].concat());
        desk.write(&format!("{folder}/wall.gltf"), model).write(&format!("{folder}/a.jpg"), &photo);
    }
    desk.configure(
        "[export.files.kept]\nkeep = true\n[page]\nlogo = 'kept/a.jpg'\nicon = 'kept/a.jpg'",
    );
    desk.export().passes();
    let inside = names(&desk).into_iter().map(|name| (name.clone(), shipped(&desk, &name)));
    for (name, bytes) in inside.chain(
        desk.contents("site")
            .into_iter()
            .filter(|it| !it.0.ends_with(".txt") && !it.0.contains("player-")),
    ) {
        assert!(memchr::memmem::find(&bytes, b"AUTHOR").is_none(), "{name}");
    }
    let upright = desk.picture("game/kept/a.jpg");
    assert_eq!([upright.width(), upright.height()], [16, 32]);
    for name in ["kept/a.jpg", "usual/a.jpg"] {
        assert!(Picture::decode(&shipped(&desk, name)).unwrap() == upright);
    }
    assert!(desk.picture(&desk.find("site", ".jpg")) == upright);
    desk.write("game/main.luau", "scene.spawn({ model = 'kept/wall.gltf' })").export().passes();
    assert_eq!(desk.digest("site"), desk.digest("game"));
}

mod real_art {
    use super::*;

    #[test]
    fn a_real_character_shrinks_and_gives_the_same_digest() {
        let desk = Desk::with_knight();
        desk.export().passes();
        assert!(desk.shipped().shards().iter().map(|shard| shard.size).sum::<u64>() < 900_000);
        assert_eq!(desk.digest("site"), desk.digest("game"));
    }
}

#[test]
fn real_art_characters_with_the_same_clips_share_them() {
    let desk = Desk::with_game(
        "scene.spawn({ model = 'Knight.glb' }):play('Idle') scene.spawn({ model = 'b/Mage.glb' }):play('Cheer')",
    );
    for (from, to) in [("Knight", "Knight"), ("Mage", "b/Mage")] {
        let file = crate::support::sample(&format!("game-art/kaykit-adventurers/{from}.glb"));
        desk.write(&format!("game/{to}.glb"), std::fs::read(file).unwrap());
    }
    desk.floptle("export game --target desktop --out program").passes();
    assert_eq!(desk.digest("game"), desk.digest("program"));
    let shards = desk.inspect("program")["shards"].as_array().unwrap().clone();
    let size: u64 = shards.iter().map(|shard| shard["size"].as_u64().unwrap()).sum();
    assert!(size < 1_300_000, "{size}");
}

#[test]
fn the_lowest_sound_quality_is_smaller_and_as_long() {
    let desk = Desk::with_game("");
    desk.write("game/a.wav", crate::sound::tone(3.0));
    let [least, usual] = [-2, 4].map(|quality| {
        desk.configure(&format!("[export]\nsound_quality = {quality}")).export().passes();
        desk.shipped().read(&"a.wav".parse().unwrap()).unwrap()
    });
    assert!(least.starts_with(b"OggS") && least.len() < usual.len());
    assert_eq!(samples(least)[0].len(), samples(usual)[0].len());
}

#[test]
fn a_font_is_cut_to_the_games_text_unless_text_is_typed_and_real_art_looks_the_same() {
    let main = "locale.load('a.csv')
        function drawUi() ui.text('AV \\u{e9} u\\u{308} ' .. locale.translate('a'), { font = 'a.ttf', size = 90 }) end";
    let whole =
        std::fs::read(crate::support::sample("game-art/fonts/lilita_one_regular.ttf")).unwrap();
    let desk = Desk::with_game(main);
    desk.write("game/a.ttf", &whole).write("game/a.csv", b"key;es\na;\xf1");
    let export = |desk: &Desk| {
        desk.export().passes();
        floptle_render::Font::new(shipped(desk, "a.ttf")).unwrap()
    };
    let cut = export(&desk);
    assert_eq!(
        ['Z', 'é', 'ü', 'ñ', 'ø'].map(|letter| cut.has(letter)),
        [true, true, true, true, false]
    );
    let [source, site] = ["game", "site"].map(|game| {
        desk.floptle(&format!(
            "run {game} --headless --ticks 2 --size 320x180 --screenshot {game}.png"
        ))
        .passes();
        std::fs::read(desk.path(&format!("{game}.png"))).unwrap()
    });
    assert!(source == site);
    assert!(export(desk.write("game/main.luau", format!("{main} local _ = ui.field"))).has('ø'));
}
