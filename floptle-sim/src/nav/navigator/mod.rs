//! A scene's navmesh, what is laid over it, and its agents.

mod baked;
mod build;
mod crowd;
mod marks;
mod mesh;
mod patch;
mod path;
mod steering;
mod tile;
mod travel;
mod voxels;

use std::sync::{Arc, Mutex, PoisonError};

pub use baked::BakedTiles;
pub use build::NavSettings;
use glam::DVec3;
use marks::Marks;
use mesh::Mesh;
pub use path::Costs;
use path::Search;
use travel::Walker;
pub use travel::{AgentStatus, Goal, Travel};

use super::{Lines, NavLine, Part};
use crate::components::{Agent, Body, BodyKind};
use crate::suggestion::suggest;
use crate::{Error, Hasher, NodeId, State};

pub(super) const PART: Part = Part { step, lines };

#[derive(Clone, Default)]
struct Navigator {
    mesh: Arc<Mesh>,
    marks: Arc<Marks>,
    /// In the order of their nodes.
    walkers: Vec<Walker>,
    /// Where in that list the next tick's planning starts.
    next_to_plan: usize,
    /// The nodes that were waiting for models when the navmesh was built, and may bring static bodies.
    awaited: Vec<NodeId>,
    baked: BakedTiles,
    /// Memory for searches, which holds nothing from one to the next.
    search: Arc<Mutex<Search>>,
}

fn step(state: &mut State) {
    if state.time.dt > 0.0 {
        drop(state.navigate(|navigator, state| navigator.step(state)));
    }
}

fn lines(state: &State, line: Lines) {
    let Some(Navigator { mesh, walkers, .. }) = state.navigator() else { return };
    // Clear of the ground that it lies on.
    let mut raised = |ends: [DVec3; 2], kind| line(ends.map(|end| end + DVec3::Y * 0.05), kind);
    mesh.outline(&mut raised);
    for walker in walkers {
        walker.way().windows(2).for_each(|leg| raised([leg[0], leg[1]], NavLine::Path));
    }
}

impl Navigator {
    fn search(&self) -> std::sync::MutexGuard<'_, Search> {
        self.search.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn walker(&self, id: NodeId) -> Result<usize, usize> {
        self.walkers.binary_search_by_key(&id, |walker| walker.node)
    }

    /// Takes in what has changed among the nodes.
    fn catch_up(&mut self, state: &mut State) {
        let told = std::mem::take(&mut state.nav.told);
        let newcomers = told
            .iter()
            .filter(|&&id| state.tree.get(id).is_some_and(|it| it.component::<Agent>().is_some()));
        let newcomers: Vec<_> =
            newcomers.filter(|&&id| self.walker(id).is_err()).map(|&id| Walker::new(id)).collect();
        if !newcomers.is_empty() {
            self.walkers.extend(newcomers);
            self.walkers.sort_by_key(|walker| walker.node);
            self.walkers.dedup_by_key(|walker| walker.node);
        }
        for &id in &told {
            if let (Ok(at), None) =
                (self.walker(id), state.tree.get(id).and_then(|it| it.component::<Agent>()))
            {
                self.walkers.remove(at);
            }
        }

        let old = Arc::clone(&self.mesh);
        if self.awaited.iter().any(|&id| state.tree.get(id).is_none_or(|it| !it.awaits_model)) {
            // A level that turns out too large leaves the navmesh as it was.
            drop(self.rebuild(state, old.settings));
        }
        self.follow_marks(state, &told);
        if !Arc::ptr_eq(&old, &self.mesh) {
            self.walkers.iter_mut().for_each(|walker| walker.note_change(&old, &self.mesh));
        }
        state.nav.is_stale = false;
    }

    fn rebuild(&mut self, state: &mut State, settings: NavSettings) -> Result<(), Error> {
        let may_be_static = |node: &crate::Node| {
            node.component::<Body>().is_none_or(|it| it.kind == BodyKind::Static)
        };
        let awaited =
            state.tree.iter().filter(|(_, node)| node.awaits_model && may_be_static(node));
        self.awaited = awaited.map(|(id, _)| id).collect();
        let mut mesh = build::mesh(state, settings, &self.mesh, &self.baked)?;
        mesh.cut(&self.marks, (0..mesh.tiles.len()).collect());

        let mut hasher = Hasher::default();
        hasher.count(state.nav.digest.0);
        mesh.tiles.iter().for_each(|tile| hasher.count(tile.key));
        (state.nav.digest, self.mesh) = (hasher.finish(), mesh.into());
        Ok(())
    }
}

/// Navigation. Each call that can fail does so if no navmesh has been built in this scene.
#[expect(clippy::missing_errors_doc, reason = "the line above says it for all")]
impl State {
    fn navigator(&self) -> Option<&Navigator> {
        self.nav.navigator.as_deref()?.downcast_ref()
    }

    /// Lends out the navigator, once that has caught up with the nodes.
    fn navigate<T>(
        &mut self,
        work: impl FnOnce(&mut Navigator, &mut State) -> T,
    ) -> Result<T, Error> {
        let taken = self.nav.navigator.take().and_then(|it| it.downcast::<Navigator>().ok());
        let mut shared = taken.ok_or("there is no navmesh; call nav.build() first")?;
        let navigator = Arc::make_mut(&mut shared);
        self.sync_bodies();
        if self.nav.is_stale || !self.nav.told.is_empty() {
            navigator.catch_up(self);
        }
        let result = work(navigator, self);
        self.nav.navigator = Some(shared);
        Ok(result)
    }

    /// Makes the scene's navmesh from its static bodies, or makes it afresh. It fails if physics is
    /// off or the bodies cover too much ground.
    ///
    /// A tile whose bodies are as in the last navmesh, or in `baked`, is taken from there. It is
    /// built again when a model that is now awaited arrives.
    pub fn build_navmesh(&mut self, settings: NavSettings, baked: BakedTiles) -> Result<(), Error> {
        settings.check()?;
        self.settle_bodies()?;
        let mut navigator = Navigator { baked, ..self.navigator().cloned().unwrap_or_default() };
        let old = Arc::clone(&navigator.mesh);
        navigator.rebuild(self, settings)?;
        navigator.walkers.iter_mut().for_each(|walker| walker.note_change(&old, &navigator.mesh));
        self.nav.navigator = Some(Arc::new(navigator));
        Ok(())
    }

    /// The navmesh's tiles, to be given to a later [`build_navmesh`](Self::build_navmesh).
    pub fn baked_navmesh(&mut self) -> Result<BakedTiles, Error> {
        self.navigate(|navigator, _| BakedTiles::of(&navigator.mesh))
    }

    /// Costs for areas and links by their names, in place of their own. An infinite one forbids it.
    /// It also fails for a name that none has had in this scene.
    pub fn nav_costs<'a>(
        &mut self,
        named: impl IntoIterator<Item = (&'a str, f64)>,
    ) -> Result<Costs, Error> {
        let marks = self.navigate(|navigator, _| Arc::clone(&navigator.marks))?;
        let numbered = |(name, cost): (&str, f64)| match marks.number_of(name) {
            Some(number) if cost >= 0.1 => Ok((number, cost)),
            Some(_) => Err(format!("the cost of `{name}` must be at least 0.1")),
            None => {
                Err(format!("no area or link is named `{name}`{}", suggest(name, marks.names())))
            }
        };
        Ok(Costs::new(named.into_iter().map(numbered).collect::<Result<_, _>>()?))
    }

    /// The nearest point of the navmesh, if there is one within `reach`.
    pub fn nearest_on_navmesh(&mut self, point: DVec3, reach: f64) -> Result<Option<DVec3>, Error> {
        self.navigate(|navigator, _| {
            Some(navigator.mesh.nearest(point, reach, &Costs::default())?.pos)
        })
    }

    /// The corners of the cheapest way between two points, with both ends. With no such way there is
    /// none, unless one that ends as near as it can is wanted, as `partial`.
    pub fn find_path(
        &mut self,
        from: DVec3,
        to: DVec3,
        costs: &Costs,
        partial: bool,
    ) -> Result<Option<Vec<DVec3>>, Error> {
        self.navigate(|navigator, _| {
            let start = navigator.mesh.locate(from, costs)?;
            let path = navigator.search().path(&navigator.mesh, start, to, costs, partial)?;
            Some(path.corners.iter().map(|corner| corner.spot.pos).collect())
        })
    }

    /// Sends a node somewhere, or stops it. It gets an [`Agent`] if it has none.
    pub fn go_to(&mut self, id: NodeId, goal: Option<Goal>) -> Result<(), Error> {
        if self.tree[id].component::<Agent>().is_none() {
            self.navigate(|_, _| ())?;
            self.set_named(id, "agent", [])?;
        }
        self.navigate(|navigator, state| {
            if let Ok(at) = navigator.walker(id) {
                navigator.walkers[at].send(goal);
                let mut hasher = Hasher::default();
                hasher.count(state.nav.digest.0);
                navigator.walkers[at].hash(&mut hasher);
                state.nav.digest = hasher.finish();
            }
        })
    }

    /// How an agent is getting on.
    pub fn agent_travel(&self, id: NodeId) -> Travel {
        let navigator = self
            .navigator()
            .filter(|_| self.tree.get(id).is_some_and(|it| it.component::<Agent>().is_some()));
        navigator.and_then(|it| Some(it.walkers[it.walker(id).ok()?].travel())).unwrap_or_default()
    }
}
