//! A game that was written from the manual alone, and plays itself when it is left alone.

mod real_art {
    use std::path::PathBuf;

    use floptle_fs::{Files, FolderFiles};

    use crate::support::{Desk, checkout, sample};

    fn copy(from: PathBuf, desk: &Desk, to: &str) {
        let files = FolderFiles::new(from).unwrap();
        for path in files.list().unwrap() {
            desk.write(&format!("{to}/{path}"), files.read(&path).unwrap());
        }
    }

    #[test]
    fn an_arena_fight_plays_itself_to_the_win() {
        let desk = Desk::new();
        copy(checkout().join("floptle-cli/tests/cli/second_game"), &desk, "game");
        copy(sample("game-art"), &desk, "game/art");
        desk.floptle("check game").passes();

        let ran = desk.floptle("run game --headless --ticks 2000").passes();
        let lines: Vec<&str> = ran.out.lines().collect();
        let [fight @ .., verdict, best] = &lines[..] else { panic!("{ran:?}") };
        assert_eq!(fight, ["title", "arena", "wave 1 cleared", "wave 2 cleared", "wave 3 cleared"]);
        let score = best.strip_prefix("best ").unwrap();
        assert_ne!(score, "0");
        assert_eq!(*verdict, format!("Victory with {score} points"));
    }
}
