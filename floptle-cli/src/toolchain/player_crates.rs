/// The folders, in Floptle's workspace, of all that the players are made from.
pub const PLAYER_CRATES: &[&str] = &[
    "floptle-audio",
    "floptle-bundle",
    "floptle-fs",
    "floptle-luau",
    "floptle-model",
    "floptle-net",
    "floptle-player",
    "floptle-render",
    "floptle-sim",
    "floptle-web",
    "floptle-wgsl",
];

/// The web player's folder.
pub const WEB_PLAYER: &str = "examples/web-player";

/// The desktop player's folder.
pub const DESKTOP_PLAYER: &str = "examples/desktop-player";

/// The bundle of built players, and their source, in the tool's package.
pub const PACKAGED_PLAYERS: &str = "players.flpk";
