use std::collections::HashSet;
use std::sync::Arc;

use floptle_player::{Game, Options};

use crate::support::{Play, project};

#[test]
fn each_part_of_the_state_alters_the_digest() {
    let changes = [
        "",
        "n.pos = vec3(1e-9, 0, 0)",
        "n.angles = vec3(0, 1, 0)",
        "n.scale = vec3(2, 1, 1)",
        "n.color = '#123'",
        "n.visible = false",
        "n.name = 'other'",
        "n:play('Run')",
        "n:play('Run', { speed = 2 })",
        "n:destroy()",
        "n:joint('head')",
        "n:joint('head').scale = vec3(1, 1, 1)",
        "n:joint('head').scale = vec3(2, 1, 1)",
        "scene.spawn({ parent = n })",
        "scene.spawn({})",
        "camera.pos = vec3(0, 0, 0)",
        "math.random()",
        "n:after(1, print)",
        "n:after(2, print)",
        "time.scale = 0.5",
        "n:setBody({ size = vec3(1, 1, 1), kind = 'static' })",
        "n:setBody({ size = vec3(1, 1, 1) }) function lateUpdate() n.velocity = vec3(1, 0, 0) end",
        "n:setBody({ size = vec3(1, 1, 1) }) function lateUpdate() n.velocity = vec3(2, 0, 0) end",
        "n:after(1, print):cancel()",
        "n:tween(1, { opacity = 0 })",
        "n:tween(1, { opacity = 0.5 })",
        "scene.spawn({ script = 'empty.luau' })",
        "function update() scene.spawn({ model = 'art/gem.glb' }) end",
        "function update() scene.spawn({ model = 'art/level.glb' }) end",
        "function update() graphics.line(n.pos, vec3(0, 1, 0)) end",
        "input.bind('go', { 'KeyA' })",
        "input.bind('go', { 'KeyB' })",
        "input.setCursor('none')",
        "app.onError(print)",
        "page.expose('hello', print)",
        "audio.listenFrom(n)",
        "audio.play('second.wav')",
        "audio.play('second.wav', { loop = true })",
        "audio.play('second.wav', { bus = 'music' })",
        "print('a', 'b')",
        "print('a') print('b')",
    ];
    let digest = |change: &str| {
        let files =
            project(&format!("local n = scene.spawn({{ model = 'art/hero.glb' }}) {change}"));
        let files = files.with_file("second.wav", include_bytes!("../cases/parts/second.wav"));
        let game = Game::open(Arc::new(files.unwrap().with_file("empty.luau", "").unwrap()));
        let mut play = Play::open(game.unwrap(), Options::lockstep(None));
        play.tick([]);
        play.runtime.digest()
    };
    assert_eq!(digest(changes[7]), digest(changes[7]));
    let mut seen = HashSet::new();
    for change in changes {
        assert!(seen.insert(digest(change)), "{change}");
    }
}
