//! Games that are made of `.scene` files.

use std::sync::Arc;

use floptle_fs::{Files, MemoryFiles};
use floptle_player::{Game, Options};

use crate::support::{Play, folder};

const LAMP: &str = r##"
[root]
name = "Lamp"
script = "lamp.luau"
params.watts = 40
params.way = [0, 1, 0]
[node.bulb]
name = "Bulb"
pos = [0, 2, 0]
light.intensity = 3
light.color = "#f80"
[node.moth]
name = "Moth"
parent = "bulb"
"##;

/// Each scene is given its first line.
fn open(files: &[(&str, &str)]) -> Play {
    let knight = folder("../floptle-cli/templates/dungeon/art")
        .read(&"knight.glb".parse().unwrap())
        .unwrap();
    let mut all = MemoryFiles::new().with_file("knight.glb", knight).unwrap();
    let lamp = "function start(node, params) print(node.name, params.watts, params.way) end";
    for (name, text) in
        [("floptle.toml", "physics = true"), ("lamp.scene", LAMP), ("lamp.luau", lamp)]
            .iter()
            .chain(files)
    {
        all = all
            .with_file(
                name,
                if name.ends_with(".scene") {
                    format!("floptleScene = 1\n{text}")
                } else {
                    (*text).into()
                },
            )
            .unwrap();
    }
    Play::open(Game::open(Arc::new(all)).unwrap(), Options::lockstep(None))
}

fn printed(files: &[(&str, &str)]) -> Vec<String> {
    let mut play = open(files);
    (0..3).for_each(|_| drop(play.tick([])));
    play.transcript.printed()
}

#[test]
fn a_game_starts_from_a_scene_whose_overrides_reach_through_prefabs() {
    let street = "[node.a]\nscene = 'lamp.scene'\nparams.watts = 60\n[node.'a/bulb']\nlight.range = 5\nlight.intensity = 4".replace('\'', "\"");
    let main = "[root]\nscript = 'look.luau'\n[node.eye]\ncamera = true\npos = [1, 2, 3]\nlens.fov = 40
        [node.s]\nscene = 'street.scene'\npos = [10, 0, 0]\nattributes.home = [1, 2, 3]\nname = 'Street'
        [node.'s/a/bulb']\nlight.intensity = 9\n[node.'s/a/moth']\nremoved = true".replace('\'', "\"");
    let look = "local light = scene.find('Bulb'):getLight()
        print(scene.find('Bulb').worldPos, light.intensity, light.range, scene.find('Moth'))
        print(camera.pos, camera.fov, scene.find('Street'):getAttribute('home').y)";
    let lines = printed(&[("street.scene", &street), ("main.scene", &main), ("look.luau", look)]);
    assert_eq!(lines, ["10, 2, 0\t9\t5\tnil", "1, 2, 3\t40\t2", "Lamp\t60\t0, 1, 0"]);
}

#[test]
fn a_script_spawns_clones_and_switches_to_scenes() {
    let main = "local lamp = scene.spawn({ scene = 'lamp.scene', pos = vec3(1, 0, 0), name = 'Mine', params = { watts = 5 } })
        print(lamp:find('Moth').worldPos, #lamp:clone():children())
        print(pcall(scene.spawn, { scene = 'none.scene' }))
        function update() scene.switch('lamp.scene') end";
    let lines = printed(&[("main.luau", main)]);
    assert!(lines[1].starts_with("false") && lines[1].contains("none.scene"), "{lines:?}");
    assert_eq!(
        [&lines[..1], &lines[2..]].concat(),
        ["1, 2, 0\t1", "Mine\t5\tnil", "Mine\t5\tnil", "Lamp\t40\t0, 1, 0"]
    );
}

#[test]
fn a_level_s_nodes_take_overrides_by_name() {
    let main =
        "[node.k]\nlevel = 'knight.glb'\n[node.'k/head']\nscript = 'lamp.luau'\nparams.watts = 1"
            .replace('\'', "\"");
    assert_eq!(printed(&[("main.scene", &main)]), ["head\t1\tnil"]);
}

#[test]
fn each_mistake_is_blamed_on_its_line_and_costs_only_itself() {
    let wrong = "[node.a]\nname = 'A'\npos = [1, 2]\nlight.kind = 'spott'\nligth.range = 2\nscale = [2, 2, 2]
        [node.b]\nparent = 'b'\n[node.c]\nscene = 'wrong.scene'\n[node.'a/gone']\npos = [0, 0, 0]".replace('\'', "\"");
    let main = "function update() if time.ticks == 1 then print(scene.spawn({ scene = 'wrong.scene' }):find('A').scale) end end";
    let mut play = open(&[("wrong.scene", &wrong), ("main.luau", main)]);
    (0..3).for_each(|_| _ = play.frame(1.0, []));
    let faults = Vec::from_iter(play.transcript.faults().iter().map(ToString::to_string));
    for (line, words) in [
        (4, "`pos`"),
        (5, "did you mean `spot`"),
        (6, "did you mean `light`"),
        (8, "`parent`"),
        (11, "inside itself"),
    ] {
        assert!(
            faults
                .iter()
                .any(|it| it.contains(&format!("wrong.scene:{line}:")) && it.contains(words)),
            "{words}: {faults:#?}"
        );
    }
    assert_eq!(play.transcript.printed(), ["2, 2, 2"]);
}

#[test]
fn prefabs_that_double_at_each_depth_stop_at_the_limit_of_nodes() {
    let level = |at| {
        (
            format!("p{at}.scene"),
            ["a", "b"].map(|id| format!("[node.{id}]\nscene = \"p{}.scene\"\n", at + 1)).concat(),
        )
    };
    let files = Vec::from_iter((0..30).map(level).chain([("p30.scene".into(), String::new())]));
    let main = (
        "main.luau",
        "function update() if time.ticks == 1 then scene.spawn({ scene = 'p0.scene' }) end end",
    );
    let mut play =
        open(&Vec::from_iter(files.iter().map(|it| (&it.0[..], &it.1[..])).chain([main])));
    (0..3).for_each(|_| _ = play.frame(1.0, []));
    assert!(
        play.transcript.faults()[0].message.contains("nodes"),
        "{:?}",
        play.transcript.faults()
    );
}
