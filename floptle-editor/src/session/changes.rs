//! Changes a game at some tick, so that the same input plays forward under the change.

use std::sync::Arc;
use std::time::Duration;

use floptle_fs::GamePath;
use floptle_luau::{compile, plan_swap};
use floptle_player::sim::{ComponentId, NodeId, Value};
use floptle_player::{Edit, FileKind, Game, Manifest};
use glam::DVec3;

use super::versions::{Sources, Versions};
use super::{Paths, Session};
use crate::log::{Level, Line};
use crate::{Result, error};

/// A path shows this many ticks.
const HORIZON: u64 = 300;

#[derive(Clone)]
pub(super) enum Change {
    Field { node: NodeId, component: ComponentId, field: usize, value: Value },
    Files(Vec<Edit>, Sources),
}

impl Change {
    pub(super) fn sources(&self) -> Sources {
        if let Self::Files(_, sources) = self { sources.clone() } else { Sources::new() }
    }
}

impl Session {
    /// Sets a field at this tick, and draws where `watched` goes with it and without.
    ///
    /// # Errors
    /// If the field refuses the value.
    pub fn tune(
        &mut self,
        (node, component, field): (NodeId, ComponentId, usize),
        value: Value,
        watched: Option<NodeId>,
    ) -> Result<()> {
        let tick = self.tick();
        self.trace_old_path(watched);
        self.branch();
        let made = self.make(&Change::Field { node, component, field, value: value.clone() });
        if made.is_ok() {
            let is_same = |it: &Change| matches!(*it, Change::Field { node: a, component: b, field: c, .. } if (a, b, c) == (node, component, field));
            self.changes.retain(|change| change.0 != tick || !is_same(&change.1));
            self.record(Change::Field { node, component, field, value });
        }
        self.trace_new_path();
        made
    }

    /// The fields of a node that have been tuned up to this tick, with the last value of each last.
    pub(crate) fn tuned(&self, of: NodeId) -> Vec<(ComponentId, usize, Value)> {
        let field = |(tick, change): &(u64, Change)| match change {
            Change::Field { node, component, field, value }
                if *node == of && *tick <= self.tick() =>
            {
                Some((*component, *field, value.clone()))
            }
            _ => None,
        };
        self.changes.iter().filter_map(field).collect()
    }

    /// Takes up files that have changed, at this tick. `game` is the project as it now is. Where that cannot be
    /// done in place, the game starts again and is played up to here with the same input.
    ///
    /// # Errors
    /// If a script does not compile, or the game cannot start. It is then as it was.
    pub fn follow(
        &mut self,
        game: Game,
        changed: &[GamePath],
        watched: Option<NodeId>,
    ) -> Result<()> {
        self.work(Duration::MAX);
        let latest = self.changes.iter().flat_map(|change| change.1.sources());
        let latest: Sources = self.first_sources.clone().into_iter().chain(latest).collect();
        let (fresh, mut edits, mut sources) =
            (Versions::new(Arc::clone(&game.files)), Vec::new(), Sources::new());
        for (path, new) in
            fresh.lock().sources.iter().filter(|(path, new)| latest.get(path) != Some(new))
        {
            compile(path.as_str(), new, game.manifest.vectors).map_err(error)?;
            let swap = plan_swap(path.as_str(), [latest.get(path).unwrap_or(new), new], &["start"]);
            edits.push(Edit { path: path.clone(), swap: swap.map_err(|why| why.to_string()) });
            sources.insert(path.clone(), Arc::clone(new));
        }
        let matters = |path: &&GamePath| {
            path.as_str() == Manifest::FILE || self.versions.lock().asked.contains(*path)
        };
        edits.extend(
            changed
                .iter()
                .filter(|it| FileKind::of(it) != FileKind::Script)
                .filter(matters)
                .cloned()
                .map(Edit::from),
        );
        if edits.is_empty() {
            return Ok(());
        }
        self.trace_old_path(watched);
        self.branch();
        let needs_start =
            |edit: &Edit| matches!(FileKind::of(&edit.path), FileKind::Script | FileKind::Other);
        let refusal = edits
            .iter()
            .filter(|it| needs_start(it))
            .find_map(|it| Some(format!("{}: {}", it.path, it.swap.as_ref().err()?)));
        let change = Change::Files(edits, sources);
        self.versions.lock().files = Arc::clone(&game.files);
        match refusal.or_else(|| self.make(&change).err().map(|why| why.to_string())) {
            None => self.record(change),
            Some(why) => self.start_over(game, fresh, &why)?,
        }
        self.trace_new_path();
        Ok(())
    }

    fn start_over(&mut self, game: Game, versions: Arc<Versions>, why: &str) -> Result<()> {
        let tick = self.tick();
        self.inbox.take();
        let runtime = super::open(&game, &versions, &self.options, (&self.inbox, self.has_sound));
        // A swap that failed may have changed some of the game.
        self.runtime = runtime.inspect_err(|_| {
            self.restore(self.moments.len() - 1);
            self.goal = Some(tick);
        })?;
        self.first_sources = versions.lock().sources.clone();
        (self.game, self.versions, self.revision) = (game, versions, self.revision + 1);
        self.changes.retain(|change| matches!(change.1, Change::Field { .. }));
        self.lines = vec![Line::new(
            Level::Note,
            format!("{why}, so the same input is played from the start"),
        )];
        self.moments.clear();
        self.listen(true);
        self.repeat_changes(0);
        self.keep_moment();
        self.seek(tick);
        Ok(())
    }

    /// Forgets what followed from the game as it is at this tick. The files on disk are the latest, so edits
    /// to those that were made later are made now.
    pub(super) fn branch(&mut self) {
        let tick = self.tick();
        let is_later = |it: &mut (u64, Change)| it.0 > tick && matches!(it.1, Change::Files(..));
        self.moments.retain(|moment| moment.tick <= tick);
        self.lines.retain(|line| line.tick.is_none_or(|at| at <= tick));
        (self.heard, self.revision) = (tick, self.revision + 1);
        for (_, change) in Vec::from_iter(self.changes.extract_if(.., is_later)) {
            drop(self.make(&change));
            self.record(change);
        }
    }

    fn record(&mut self, change: Change) {
        let tick = self.tick();
        self.changes.insert(self.changes.partition_point(|it| it.0 <= tick), (tick, change));
        self.keep_moment();
    }

    pub(super) fn repeat_changes(&mut self, tick: u64) {
        let due =
            self.changes.iter().filter(|change| change.0 == tick).map(|change| change.1.clone());
        Vec::from_iter(due).iter().for_each(|change| drop(self.make(change)));
    }

    fn make(&mut self, change: &Change) -> Result<()> {
        match change {
            Change::Field { node, .. } if self.runtime.state().tree.get(*node).is_none() => Ok(()),
            Change::Field { node, component, field, value } => self
                .runtime
                .state_mut()
                .set(*node, *component, vec![(*field, value.clone())])
                .map_err(error),
            Change::Files(edits, sources) => {
                self.versions.lock().sources.extend(sources.clone());
                self.runtime.follow(edits.clone());
                let note = self.inbox.take().into_iter().find(|line| line.level == Level::Note);
                note.map_or(Ok(()), |it| {
                    Err(error(it.text.trim_end_matches(", so the scene starts again")))
                })
            }
        }
    }

    /// One that is already drawn for this tick stays, so that many small changes are all set against the first.
    fn trace_old_path(&mut self, watched: Option<NodeId>) {
        let (tick, watched) = (self.tick(), watched.filter(|_| self.tick() < self.end()));
        if self.paths.as_ref().map(|it| (it.tick, it.node)) != watched.map(|node| (tick, node)) {
            self.paths =
                watched.map(|node| Paths { tick, node, old: self.trace(node), new: Vec::new() });
        }
    }

    fn trace_new_path(&mut self) {
        if let Some(paths) = self.paths.take() {
            self.work(Duration::MAX);
            self.paths = Some(Paths { new: self.trace(paths.node), ..paths });
        }
    }

    /// Plays ahead and comes back.
    fn trace(&mut self, node: NodeId) -> Vec<DVec3> {
        let (tick, mut path) = (self.tick(), Vec::new());
        self.runtime.set_silent(true);
        while self.runtime.state().tree.get(node).is_some() {
            path.push(self.runtime.state().tree.world_matrix(node).translation);
            if self.tick() == tick + HORIZON || !self.advance() {
                break;
            }
        }
        self.seek(tick);
        self.work(Duration::MAX);
        path
    }

    /// Where the watched node went after the last change, and where it would have gone without it.
    pub fn paths(&self) -> Option<[&[DVec3]; 2]> {
        self.paths.as_ref().map(|paths| [&paths.old[..], &paths.new])
    }
}
