//! Chunks with levels, jobs on threads, and files that are not always at hand.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, Weak};

use floptle_fs::{Files, GamePath, MemoryFiles, OpenFile, Threads};
use floptle_player::{Asset, Game, Options, Replay};
use serde_json::json;

use crate::support::{Play, project};

/// A floor that comes last, after a ball, a scripted node and `count` others.
fn level(count: usize) -> String {
    let mut nodes = vec![
        json!({ "name": "ball", "translation": [0, 1, 0], "extras": { "collider": "sphere", "body": "dynamic" } }),
        json!({ "extras": { "script": "finder.luau" } }),
    ];
    nodes.extend(vec![json!({}); count]);
    nodes.push(json!({ "name": "floor", "extras": { "collider": "box" } }));
    let all = Vec::from_iter(0..nodes.len());
    json!({ "asset": { "version": "2.0" }, "scenes": [{ "nodes": all }], "nodes": nodes })
        .to_string()
}

fn with_levels(main: &str, count: usize) -> MemoryFiles {
    let finder = "function start(node) assert(node.parent:find('floor')) end";
    let files = project(main).with_file("finder.luau", finder).unwrap();
    let add = |files: MemoryFiles, x| files.with_file(&format!("land/{x}_0.gltf"), level(count));
    (-1..40).try_fold(files, add).unwrap()
}

fn open(files: impl Files + 'static, options: Options) -> Play {
    Play::open(Game::open(Arc::new(files)).unwrap(), options)
}

const FLIGHT: &str = "
    scene.root():stream({ size = 10, radius = 10, level = 'land/%d_%d.gltf', load = function(chunk, x)
        assert(chunk:find('ball').pos.y == 1)
        print(x, time.ticks)
    end })
    function update() camera.pos += vec3(0.5, 0, 0) end";

#[test]
fn levels_are_made_in_steps_and_leave_memory_behind_the_point() {
    let mut play = open(with_levels(FLIGHT, 1000), Options::lockstep(None));
    assert_eq!(play.transcript.printed(), ["-1\t0", "0\t0", "1\t0"]);
    let mut levels = Vec::<Weak<_>>::new();
    for _ in 0..600 {
        let before = play.runtime.state().tree.count();
        play.tick([]);
        let count = play.runtime.state().tree.count();
        assert!(count < before + 140 && count < 6 * 1004, "{before} nodes, then {count}");
        for asset in play.runtime.take_new_assets() {
            let Asset::Model(level) = asset else { panic!() };
            levels.push(Arc::downgrade(&level));
        }
    }
    let alive = levels.iter().filter(|level| level.strong_count() > 0).count();
    assert!(levels.len() > 30 && alive < 12, "{alive} of {}", levels.len());
}

#[test]
fn results_from_threads_come_on_the_same_ticks_in_a_replay_and_after_a_rewind() {
    let main = format!(
        "{FLIGHT}
        scene.root():every(0.1, function(root)
            root:job('sum.luau', time.ticks, function(_, sum) print(time.ticks, sum) end)
        end)"
    );
    let sum = "function run(n) local sum = 0 for i = 1, 9000 do sum += math.sin(i * n) end return sum end";
    let files = with_levels(&main, 200).with_file("sum.luau", sum).unwrap();
    let run = |options, has_threads| {
        let game = Game::open(Arc::new(files.clone())).unwrap();
        let mut play = Play::open_on(game, options, |platform| match has_threads {
            true => platform.with_spawn(Threads::new().unwrap()),
            false => platform,
        });
        (0..120).for_each(|_| drop(play.tick([])));
        (play.transcript.printed(), play.runtime.digest(), play.runtime.take_recording())
    };
    let [mut live, mut replaying] = [Options::real_time(1), Options::lockstep(None)];
    live.records = true;
    let (printed, digest, text) = run(live, true);
    assert!(printed.iter().any(|line| line.contains('.')), "no job ended: {printed:?}");
    replaying.replay = Some(Arc::new(Replay::parse(&text).unwrap()));
    for rewind in [0, 3] {
        replaying.rewind = rewind;
        assert_eq!(run(replaying.clone(), rewind == 0), (printed.clone(), digest, String::new()));
    }
}

#[test]
fn a_job_that_fails_is_blamed_at_its_own_line_and_a_new_scene_hears_of_no_old_job() {
    let main = "function start(root, is_second)
            if is_second then return end
            root:job('bad.luau', nil, function(_, result, why)
                print(result, why)
                root:after(0, function() root:job('bad.luau', nil, print) scene.switch('main.luau', true) end)
            end)
        end";
    let files = project(main).with_file("bad.luau", "function run()\nerror('no hill', 0) end");
    let mut play = open(files.unwrap(), Options::lockstep(None));
    (0..9).for_each(|_| _ = play.frame(1.0, []));
    assert_eq!(play.transcript.printed(), ["nil\tno hill"]);
    let faults = play.runtime.faults();
    assert_eq!((&faults[0].file[..], faults[0].line, faults[0].count), ("bad.luau", 2, 1));
}

/// Files whose art can be read only from the second time that it is fetched, and some never.
struct Distant {
    files: MemoryFiles,
    asked: Mutex<Vec<GamePath>>,
    lost: Mutex<BTreeSet<&'static str>>,
}

impl Distant {
    fn is_in(&self, path: &GamePath) -> bool {
        let count = self.asked.lock().unwrap().iter().filter(|it| *it == path).count();
        !path.as_str().contains('/') || count > 1
    }
}

impl Files for Distant {
    fn open(&self, path: &GamePath) -> Result<OpenFile, floptle_fs::Error> {
        let is_there = self.is_in(path) && !self.lost.lock().unwrap().contains(path.as_str());
        if is_there { self.files.open(path) } else { MemoryFiles::new().open(path) }
    }

    fn list(&self) -> Result<Vec<GamePath>, floptle_fs::Error> {
        self.files.list()
    }

    fn fetch(&self, path: &GamePath) -> bool {
        self.asked.lock().unwrap().push(path.clone());
        self.is_in(path)
    }
}

#[test]
fn a_model_waits_for_a_picture_that_is_not_at_hand_and_a_lost_level_is_asked_for_again() {
    let main = format!(
        "{FLIGHT} function update() camera.pos = vec3(12, 0, 5) end scene.spawn({{ model = 'a.gltf' }})"
    );
    let model = crate::assets::TRIANGLE.replace("BUFFER", "far/a.bin");
    let files = with_levels(&main, 1).with_file("a.gltf", model).unwrap();
    let files = files.with_file("far/a.bin", [0; 36]).unwrap();
    let lost = Mutex::new(["land/2_0.gltf"].into());
    let files = Arc::new(Distant { files, asked: Mutex::default(), lost });
    let mut play = Play::open(Game::open(files.clone()).unwrap(), Options::lockstep(None));
    assert_eq!(play.transcript.faults(), []);

    (0..20).for_each(|_| _ = play.frame(1.0, []));
    assert!(play.transcript.faults()[0].message.contains("land/2_0.gltf"));
    files.lost.lock().unwrap().clear();
    (0..320).for_each(|_| _ = play.frame(1.0, []));
    assert!(play.transcript.printed()[3].starts_with("2\t30"), "{:?}", play.transcript.printed());
}
