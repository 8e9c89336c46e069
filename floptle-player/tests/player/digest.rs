use std::collections::HashSet;

use crate::support::Play;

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
        "print('a', 'b')",
        "print('a') print('b')",
    ];
    let digest = |change: &str| {
        let mut play = Play::lockstep(&format!(
            "local n = scene.spawn({{ model = 'art/hero.glb' }}) {change}"
        ));
        play.tick([]);
        play.runtime.digest()
    };
    assert_eq!(digest(changes[7]), digest(changes[7]));
    let mut seen = HashSet::new();
    for change in changes {
        assert!(seen.insert(digest(change)), "{change}");
    }
}
