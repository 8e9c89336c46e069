//! How long assets live, what loads them, and what they depend on.

use std::sync::{Arc, Mutex};

use floptle_fs::{Files, GamePath, MemoryFiles, OpenFile};
use floptle_player::render::{Model, Shape};
use floptle_player::sim::Value;
use floptle_player::{Asset, FileKind, Game, Library, Load, Options, Replay};

use crate::support::{Play, folder, project};

/// Files that can be changed, and that note each time that one is opened.
struct Spied {
    files: Mutex<MemoryFiles>,
    opened: Mutex<Vec<GamePath>>,
}

impl Spied {
    fn new(main: &str) -> Arc<Self> {
        let sound = folder("tests/cases/parts").read(&path("second.wav")).unwrap();
        let files = Mutex::new(project(main).with_file("second.wav", sound).unwrap());
        Arc::new(Self { files, opened: Mutex::default() })
    }

    fn write(&self, name: &str, bytes: impl Into<Vec<u8>>) -> [GamePath; 1] {
        let mut files = self.files.lock().unwrap();
        *files = std::mem::take(&mut *files).with_file(name, bytes.into()).unwrap();
        [path(name)]
    }

    fn reads(&self, name: &str) -> usize {
        self.opened.lock().unwrap().iter().filter(|it| it.as_str() == name).count()
    }

    fn play(self: &Arc<Self>, options: Options) -> Play {
        Play::open(Game::open(self.clone()).unwrap(), options)
    }
}

impl Files for Spied {
    fn open(&self, path: &GamePath) -> Result<OpenFile, floptle_fs::Error> {
        self.opened.lock().unwrap().push(path.clone());
        self.files.lock().unwrap().open(path)
    }

    fn list(&self) -> Result<Vec<GamePath>, floptle_fs::Error> {
        self.files.lock().unwrap().list()
    }
}

fn path(name: &str) -> GamePath {
    name.parse().unwrap()
}

fn wait(play: &mut Play, seconds: u32) {
    (0..seconds * 60).for_each(|_| drop(play.tick([])));
}

#[test]
fn each_holder_keeps_its_file_until_it_lets_go() {
    let (picture, spawn) = ("art/gem.png", "it = scene.spawn");
    for (file, hold, release) in [
        ("art/gem.glb", format!("{spawn}({{ model = file }})"), "it:destroy()"),
        ("art/level.glb", format!("{spawn}({{ level = file }})"), "it:destroy()"),
        (picture, format!("{spawn}({{ material = {{ image = file }} }})"), "it:setMaterial(false)"),
        (
            picture,
            format!("{spawn}({{ sprite = {{ image = file }} }}) twin = it:clone() it:destroy()"),
            "twin:setSprite({ image = 'art/heart.png' })",
        ),
        (picture, "scene.spawn({ particles = { image = file, life = 40 } }):destroy()".into(), ""),
        (picture, "graphics.set({ sky = file })".into(), "graphics.set({ sky = '#000' })"),
        (
            picture,
            "function drawUi() if not over then ui.image(file) end end".into(),
            "over = true",
        ),
        ("second.wav", "it = audio.play(file, { loop = true })".into(), "it:stop()"),
    ] {
        let main = format!(
            "file = '{file}' {hold}
            scene.root():after(40, function() {release} end)
            scene.root():after(75, function() assets.preload({{ file }}) end)"
        );
        // Within its grace it is still there, and after that it has to be read again.
        let early = main.replace("after(75", "after(65");
        for (main, seconds, reads) in [(early, 66, 1), (main, 76, 2)] {
            let files = Spied::new(&main);
            files.write("floptle.toml", "");
            if file == "art/level.glb" {
                files.write(file, files.read(&path("art/gem.glb")).unwrap());
            }
            wait(&mut files.play(Options::lockstep(None)), seconds);
            assert_eq!(files.reads(file), reads, "{main}");
        }
    }
}

#[test]
fn a_freed_model_leaves_memory_and_a_preloaded_one_stays_for_its_scene() {
    let mut play = Play::lockstep(
        "function start(root, is_second)
            if is_second then return end
            assets.preload({ 'art/hero.glb' })
            scene.spawn({ model = 'art/gem.glb' }):after(1, function(gem) gem:destroy() end)
            root:after(40, function() scene.switch('main.luau', true) end)
        end",
    );
    let weak = |asset| if let Asset::Model(it) = asset { Arc::downgrade(&it) } else { panic!() };
    let models: Vec<_> = play.runtime.take_new_assets().into_iter().map(weak).collect();
    let alive = || models.iter().map(|model| model.strong_count() > 0).collect::<Vec<_>>();
    play.runtime.stage([64, 64]);
    wait(&mut play, 35);
    assert_eq!(alive(), [false, true]);
    wait(&mut play, 6);
    assert_eq!(alive(), [false, false]);
}

#[test]
fn a_released_file_goes_once_nothing_holds_it() {
    let mut play = Play::lockstep(
        "local both = { 'art/gem.glb', 'art/hero.glb' }
        assets.preload(both)
        scene.spawn({ model = both[1] }):after(1, function() assets.release(both) end)",
    );
    wait(&mut play, 3);
    assert_eq!(play.runtime.models(), 1);
}

const NOW_AND_THEN: &str = "
    local function blink(model)
        return function()
            local asked = time.ticks
            scene.spawn({ model = model, loaded = function(it) print(model, time.ticks - asked) it:destroy() end })
        end
    end
    scene.root():every(5, blink('art/gem.glb'))
    scene.root():every(33, blink('art/hero.glb'))";

#[test]
fn what_comes_again_and_again_is_not_read_again_and_again() {
    let files = Spied::new(NOW_AND_THEN);
    wait(&mut files.play(Options::lockstep(None)), 170);
    assert_eq!((files.reads("art/gem.glb"), files.reads("art/hero.glb")), (1, 2));
}

#[test]
fn files_are_freed_and_read_again_alike_when_rewound_or_replayed() {
    let run = |options| {
        let mut play = Spied::new(NOW_AND_THEN).play(options);
        wait(&mut play, 67);
        (play.transcript.printed(), play.runtime.digest(), play.runtime.take_recording())
    };
    let [mut recording, mut rewinding, mut replaying] = [None; 3].map(Options::lockstep);
    (recording.records, rewinding.rewind) = (true, 2);
    let (printed, digest, text) = run(recording);
    assert_eq!(printed.iter().filter(|line| *line == "art/hero.glb\t1").count(), 2);
    replaying.replay = Some(Arc::new(Replay::parse(&text).unwrap()));
    for options in [rewinding, replaying] {
        assert_eq!(run(options), (printed.clone(), digest, String::new()));
    }
}

#[test]
fn a_file_that_a_host_names_in_a_field_is_counted_and_loaded() {
    let (files, gem) = (Spied::new(""), path("art/gem.png"));
    let mut play = files.play(Options::lockstep(None));
    let state = play.runtime.state_mut();
    let node = state.spawn("", state.root()).unwrap();
    for id in [node, state.root(), state.camera()] {
        state.set_named(id, "material", [("image", Value::File(gem.clone()))]).unwrap();
    }
    state.clone_family(node, node).unwrap();
    assert_eq!(state.holders(&gem), 4);
    wait(&mut play, 1);
    assert!(matches!(play.runtime.take_new_assets()[..], [Asset::Picture(_)]));
    play.runtime.state_mut().end_scene();
    assert_eq!(play.runtime.state().holders(&gem), 0);
}

pub(crate) const TRIANGLE: &str = r#"{ "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
    "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
    "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
    "textures": [{ "source": 0 }], "images": [{ "uri": "art/gem.png" }],
    "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
    "bufferViews": [{ "buffer": 0, "byteLength": 36 }], "buffers": [{ "uri": "BUFFER", "byteLength": 36 }] }"#;

#[test]
fn models_share_a_picture_and_follow_the_files_that_they_name() {
    let files = Spied::new(
        "for _, model in { 'a.gltf', 'b.gltf', 'art/hero.glb' } do scene.spawn({ model = model }) end
        print('started')",
    );
    for name in ["a", "b"] {
        files.write(&format!("{name}.gltf"), TRIANGLE.replace("BUFFER", &format!("{name}.bin")));
        files.write(&format!("{name}.bin"), [0; 36]);
    }
    let mut play = files.play(Options::lockstep(None));
    let reads = || ["a.gltf", "b.gltf", "art/gem.png", "art/hero.glb"].map(|it| files.reads(it));
    let pictures = |play: &mut Play| -> Vec<_> {
        play.tick([]);
        let picture = |asset| {
            let Asset::Model(model) = asset else { panic!() };
            let texture = model.data().meshes[0].primitives[0].material.base_texture.clone();
            Some(texture?.picture)
        };
        play.runtime.take_new_assets().into_iter().filter_map(picture).collect()
    };
    let first = pictures(&mut play);
    assert!(Arc::ptr_eq(&first[0], &first[first.len() - 1]));
    assert_eq!(reads(), [1, 1, 1, 1]);

    play.runtime.reload(&files.write("b.bin", [0; 36]));
    assert!(Arc::ptr_eq(&first[0], &pictures(&mut play)[0]));
    assert_eq!(reads(), [1, 2, 1, 1]);

    play.runtime.reload(&files.write("art/gem.png", files.read(&path("art/grass.png")).unwrap()));
    let second = pictures(&mut play);
    assert!(Arc::ptr_eq(&second[0], &second[1]) && !Arc::ptr_eq(&first[0], &second[0]));
    assert_eq!(reads(), [2, 3, 2, 1]);

    play.runtime.reload(&[path("art/heart.png")]);
    assert_eq!(play.transcript.printed(), ["started"], "models change in place");
    assert_eq!(reads(), [2, 3, 2, 1], "nothing depends on the last");
}

#[test]
fn a_host_adds_loaders() {
    let files = Spied::new(
        "scene.spawn({ model = 'unit.CUBE' })
        function update() print(maps.text('maps/first.map'), maps.text('bad.map')) end",
    );
    for (name, text) in
        [("unit.CUBE", ""), ("maps/first.map", "tiles"), ("maps/tiles", "one"), ("bad.map", "..")]
    {
        files.write(name, text);
    }
    let game = Game::open(files.clone()).unwrap();
    let mut play = Play::open_on(game, Options::lockstep(None), |mut platform| {
        platform.loaders.add("cube", FileKind::Model, |_, _| {
            Ok(Load::Done(Asset::Model(Model::shape(Shape::Box, Default::default()).into())))
        });
        platform.loaders.add("map", FileKind::Other, |bytes, context| {
            let tiles = context.read(str::from_utf8(&bytes).unwrap()).map_err(|_| "no tiles")?;
            Ok(Load::Done(Asset::Custom(Arc::new(String::from_utf8(tiles).unwrap()))))
        });
        platform.with_library(Library::new("maps").function("text", |call| {
            let file = path(call.arg("path")?);
            Ok(match call.world.load(&file) {
                Some(Ok(Asset::Custom(map))) => map.downcast_ref::<String>().cloned(),
                Some(Err(error)) => Some(error.into()),
                _ => None,
            })
        }))
    });
    let last_line = |play: &mut Play| {
        (0..6).for_each(|_| _ = play.frame(1.0, []));
        play.transcript.printed().pop().unwrap()
    };
    assert_eq!(last_line(&mut play), "one\tbad.map: no tiles");
    assert_eq!(play.transcript.printed()[0], "nil\tnil");
    assert_eq!(play.runtime.stage([64, 64]).scene.len(), 1);
    play.runtime.reload(&files.write("maps/tiles", "two"));
    assert_eq!(last_line(&mut play), "two\tbad.map: no tiles");
}
