//! Follows a project's files as they are edited.

use floptle_fs::GamePath;

use super::{Lifecycle, Runtime};
use crate::FileKind;

impl Runtime {
    /// Takes up files that have changed. Pictures, shaders, fonts and sounds change in place. Any
    /// other file starts the present scene again, unless it is a script that does not compile.
    pub fn reload(&mut self, changed: &[GamePath]) {
        self.forget_history();
        changed.iter().for_each(|path| self.loader.forget(path));
        let (vectors, assets) = (self.game.host.vectors(), &mut self.game.host.world_mut().assets);
        let mut must_restart = false;
        for path in changed {
            let kind = FileKind::of(path);
            let source = assets.files.read(path).ok().filter(|_| kind == FileKind::Script);
            if let Some(Err(fault)) =
                source.map(|text| floptle_luau::compile(path.as_str(), &text, vectors))
            {
                self.game.host.report(*fault);
                return;
            }
            let changes_in_place =
                !matches!(kind, FileKind::Script | FileKind::Model | FileKind::Other);
            // A picture that no script has asked for may be part of a model.
            must_restart |=
                !(changes_in_place && (assets.refresh(path) || kind != FileKind::Picture));
        }
        if must_restart {
            assets.begin_scene();
            assets.sweep();
            self.game.scripts.restart(&mut self.game.host);
            self.game.begin_next_scene();
            self.game.world_mut().show_exhibit();
            self.lifecycle = Lifecycle::Loading;
            self.commit();
        }
    }
}
