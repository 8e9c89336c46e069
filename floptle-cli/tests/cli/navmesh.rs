//! An export has the navmesh of its levels ready.

use std::sync::Arc;
use std::time::Duration;

use floptle_fs::FolderFiles;
use floptle_player::{BAKED_NAVMESH, Game, Options, Platform, Runtime, Transcript};

use crate::pipeline::shipped;
use crate::support::Desk;

const LEVEL: &str = r#"{ "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0, 1] }], "nodes": [
    { "scale": [20, 1, 20], "extras": { "collider": "box" } },
    { "scale": [1, 5, 9], "extras": { "collider": "box", "body.layer": "wall" } }] }"#;

#[test]
fn an_export_carries_the_tiles_that_its_game_builds() {
    let desk = Desk::with_game(
        "physics.addLayers({ 'wall' })
         scene.spawn({ level = 'level.gltf' })
         nav.build({ radius = 0.5 })
         function update() print(#nav.path(vec3(-4, 0.5, 0), vec3(4, 0.5, 0))) end",
    );
    desk.configure("physics = true").write("game/level.gltf", LEVEL);
    desk.export();
    let [source, export] = ["game", "site"]
        .map(|it| desk.floptle(&format!("run {it} --headless --ticks 1 --digest")).passes().out);
    assert!(source.starts_with("4\n") && source == export, "{source} {export}");

    let shipped = shipped(&desk, BAKED_NAVMESH);
    let game = Game::open(Arc::new(FolderFiles::new(desk.path("game")).unwrap()));
    let platform = Platform::new(Transcript::default());
    let mut runtime = Runtime::new(game.unwrap(), platform, Options::lockstep(1)).unwrap();
    while runtime.ticks() == 0 {
        runtime.frame(Duration::ZERO, []).unwrap();
    }
    assert_eq!(shipped, runtime.state_mut().baked_navmesh().unwrap().to_bytes());
}
