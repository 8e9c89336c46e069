//! Poses as the stage is given them. The cases have the rest.

use std::sync::Arc;

use floptle_fs::Files;
use floptle_player::{Game, Options};
use glam::DVec3;

use crate::support::{Play, folder, project};

#[test]
fn a_posed_joint_is_drawn_between_ticks_and_then_costs_nothing() {
    for callback in ["update", "lateUpdate"] {
        let mut play = Play::lockstep(&format!(
            "local head = scene.spawn({{ name = 'hero', model = 'art/hero.glb' }}):joint('head')
            function {callback}()
                if time.ticks == 2 or time.ticks == 3 then head.scale = vec3(1, time.ticks * 2, 1) end
            end"
        ));
        let mut tick = || {
            play.tick([]);
            let state = play.runtime.state();
            let (id, hero) = state.tree.iter().find(|(_, node)| &*node.name == "hero").unwrap();
            let (model, animator) = (&hero.model.as_ref().unwrap().model, hero.animator.as_ref()?);
            let drawn = [1.0, 0.5, 0.0].map(|ticks_ago| {
                let (mut pose, mut scratch) = Default::default();
                animator.pose(model, ticks_ago / 60.0, &mut pose, &mut scratch);
                pose.transforms()[model.find_node("head").unwrap()].scale[1]
            });
            Some((drawn, state.animated().contains(&id)))
        };
        assert_eq!(tick(), None);
        assert_eq!(tick(), Some(([1.0, 2.5, 4.0], true)), "{callback}");
        assert_eq!(tick(), Some(([4.0, 5.0, 6.0], true)), "{callback}");
        assert_eq!(tick(), Some(([6.0; 3], false)), "{callback}");
    }
}

#[test]
fn a_levels_skin_bends_with_its_bones_and_then_costs_nothing() {
    let main = "local level = scene.spawn({ level = 'mill.gltf', pos = vec3(3, 0, 0) })
        level:stop()
        level:play('Wave', { loop = false })";
    let mill = folder("tests/cases/parts").read(&"mill.gltf".parse().unwrap()).unwrap();
    let files = Arc::new(project(main).with_file("mill.gltf", mill).unwrap());
    let mut play = Play::open(Game::open(files).unwrap(), Options::lockstep(None));
    let mut top_after = |ticks, ticks_ago: f64| {
        (0..ticks).for_each(|_| drop(play.tick([])));
        let state = play.runtime.state();
        let (id, flag) = state.tree.iter().find(|(_, node)| &*node.name == "Flag").unwrap();
        let (model, mut pose) = (&flag.model.as_ref().unwrap().model, Default::default());
        flag.animator.as_ref().unwrap().pose(
            model,
            ticks_ago / 60.0,
            &mut pose,
            &mut Default::default(),
        );
        let skin = &model.data().skins[0];
        let bone =
            model.node_matrix(&pose, skin.joints[1]).unwrap() * skin.inverse_binds[1].as_daffine3();
        (
            (state.tree.world_matrix(id) * bone).transform_point3(DVec3::Y * 2.0),
            state.animated().len(),
        )
    };
    for (ticks, ticks_ago, degrees) in [(20, 0.0, 30.0), (0, 0.5, 29.25), (45, 0.5, 90.0_f64)] {
        let ((top, animated), (sin, cos)) =
            (top_after(ticks, ticks_ago), degrees.to_radians().sin_cos());
        assert!(top.abs_diff_eq(DVec3::new(3.0 - sin, 1.0 + cos, 5.0), 1e-4), "{top}");
        assert_eq!(animated == 0, degrees == 90.0);
    }
}

#[test]
fn distant_characters_are_posed_less_often_and_the_state_never_knows() {
    let play = |distance: u32, more: &str| {
        let mut play = Play::live(&format!(
            "for i = 1, 12 do scene.spawn({{ model = 'art/hero.glb', pos = vec3(i, 0, -{distance}) }}):play('Run') end {more}"
        ));
        let counts: Vec<_> = (0..65)
            .map(|_| (play.frame(1.0, []), play.runtime.stage([64, 64]).models_posed()).1)
            .collect();
        (
            counts[5..].iter().sum::<usize>(),
            *counts[5..].iter().max().unwrap(),
            play.runtime.state().digest(),
        )
    };
    let (far, always) = (play(400, ""), play(400, "graphics.set({ animationLod = false })"));
    assert_eq!((always.0, far.2), (12 * 60, always.2));
    assert!((115..=125).contains(&far.0) && far.1 <= 3, "{far:?}");
    assert_eq!(play(5, "").0, 12 * 60);
    assert_eq!(play(400, "scene.spawn({ view = { x = 0.5 }, pos = vec3(0, 0, -390) })").0, 12 * 60);
}
