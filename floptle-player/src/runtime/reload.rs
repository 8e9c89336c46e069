//! Follows a project's files as they are edited.

use floptle_fs::GamePath;

use super::{Lifecycle, Runtime};
use crate::FileKind;

impl Runtime {
    /// Takes up files that have changed, and the assets that depend on them. Pictures, shaders,
    /// fonts and sounds change in place. Any other file starts the present scene again, unless it
    /// is a script that does not compile.
    pub fn reload(&mut self, changed: &[GamePath]) {
        self.forget_history();
        let (vectors, assets) = (self.game.host.vectors(), &mut self.game.host.world_mut().assets);
        let (mut must_restart, mut broken) = (false, None);
        for path in self.loader.forget(changed) {
            let kind = assets.loaders.kind_of(&path);
            if kind == FileKind::Script {
                let source = assets.files.read(&path).ok();
                let compile = |text: Vec<u8>| floptle_luau::compile(path.as_str(), &text, vectors);
                broken = broken.or(source.map(compile).and_then(Result::err));
            }
            if matches!(kind, FileKind::Script | FileKind::Model | FileKind::Other)
                || assets.was_read_at_once(&path)
            {
                assets.forget(&path);
                must_restart = true;
            } else {
                assets.refresh(&path);
            }
        }
        if let Some(fault) = broken {
            self.game.host.report(*fault);
        } else if must_restart {
            self.game.scripts.restart(&mut self.game.host);
            self.game.begin_next_scene();
            self.game.world_mut().show_exhibit();
            self.lifecycle = Lifecycle::Loading;
            self.commit();
        }
    }
}
