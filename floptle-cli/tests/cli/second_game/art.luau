--!strict
-- Every file that the game uses.

return {
    mage = "art/kaykit-adventurers/Mage.glb",
    shield = "art/kaykit-adventurers/props/shield_round.gltf",
    drone = "art/kenney-fps/models/enemy-flying.glb",
    ground = "art/kenney-fps/models/platform-large-grass.glb",
    wall = "art/kenney-fps/models/wall-low.glb",
    crate = "art/kenney-platformer/models/brick.glb",
    spark = "art/kenney-platformer/sprites/particle.png",
    font = "art/fonts/lilita_one_regular.ttf",
    music = "art/music/monkeys_spinning_monkeys.ogg",
    zap = "art/kenney-fps/sounds/blaster.ogg",
    sting = "art/kenney-fps/sounds/enemy_attack.ogg",
    hurt = "art/kenney-fps/sounds/enemy_hurt.ogg",
    boom = "art/kenney-fps/sounds/enemy_destroy.ogg",
}
