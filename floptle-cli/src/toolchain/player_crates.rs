/// The folders, in Floptle's workspace, of the web player and of all that it is made from.
pub const PLAYER_CRATES: &[&str] = &[
    "examples/web-player",
    "floptle-audio",
    "floptle-bundle",
    "floptle-fs",
    "floptle-luau",
    "floptle-player",
    "floptle-render",
    "floptle-web",
];
