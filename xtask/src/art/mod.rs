//! Generates the art of the sample game and the templates.

mod dungeon;
mod gltf;
mod hero;
mod level;
mod mesh;
mod props;
mod skeleton;
mod skin;
mod sounds;
mod textures;

use std::fs;

use anyhow::Result;

use self::gltf::Glb;
use crate::workspace::root;

pub(crate) fn run() -> Result<()> {
    let art = [
        ("gem.glb", Glb::of("gem", &props::gem())),
        ("gem.png", textures::gem_icon()?),
        ("grass.png", textures::grass()?),
        ("heart.png", textures::heart_icon()?),
        ("hero.glb", hero::model()),
        ("level.glb", level::model()),
    ];
    let dungeon = [
        ("goblin.glb", dungeon::goblin()),
        ("knight.glb", dungeon::knight()),
        ("skin.png", skin::picture()?),
        ("sword.glb", dungeon::sword()),
    ];
    for (folder, files) in [
        ("examples/game/art", &art[..]),
        ("examples/game/sound", &sounds::all()),
        ("floptle-cli/templates/dungeon/art", &dungeon),
    ] {
        let folder = root().join(folder);
        fs::create_dir_all(&folder)?;
        files.iter().try_for_each(|(name, bytes)| fs::write(folder.join(name), bytes))?;
    }
    Ok(())
}

/// Repeatable noise from 0 to 1.
fn noise(x: u32, y: u32) -> f32 {
    let mixed = (x.wrapping_mul(0x9e37_79b1) ^ y.wrapping_mul(0x85eb_ca77)).wrapping_add(1);
    let mixed = (mixed ^ (mixed >> 15)).wrapping_mul(0x2c1b_3c6d);
    ((mixed ^ (mixed >> 12)).wrapping_mul(0x297a_2d39) >> 8) as f32 / (1 << 24) as f32
}
