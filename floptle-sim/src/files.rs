//! Counts the holders of each file: nodes' models, and the fields of components that name one.

use std::collections::BTreeMap;
use std::sync::Arc;

use floptle_fs::GamePath;

use crate::schema::AnyComponent;
use crate::{ComponentId, Kind, NodeId, Schema, State, Value};

#[derive(Clone, Debug, Default)]
pub(crate) struct FileCounts {
    /// Shared with snapshots until it changes. No count is 0.
    counts: Arc<BTreeMap<GamePath, u32>>,
    /// Files that have gained their first holder.
    new: Vec<GamePath>,
}

impl FileCounts {
    pub(crate) fn hold(&mut self, path: &GamePath) {
        let count = Arc::make_mut(&mut self.counts).entry(path.clone()).or_default();
        *count += 1;
        if *count == 1 {
            self.new.push(path.clone());
        }
    }

    pub(crate) fn release(&mut self, path: &GamePath) {
        let counts = Arc::make_mut(&mut self.counts);
        match counts.get_mut(path) {
            Some(count @ 2..) => *count -= 1,
            _ => drop(counts.remove(path)),
        }
    }
}

/// Gives each file that a component names, at any depth of any field.
fn files_of(
    schema: &Schema,
    id: ComponentId,
    component: &dyn AnyComponent,
    each: &mut dyn FnMut(&GamePath),
) {
    for (at, field) in schema[id].fields.iter().enumerate() {
        if !is_plain(field.kind) {
            files_in(&component.get(at), each);
        }
    }
}

/// Whether a field can name no file, which spares copying a mesh's lists. Any other kind is searched.
fn is_plain(kind: Kind) -> bool {
    match kind {
        Kind::List(item) | Kind::OneOrMore(item) => is_plain(*item),
        Kind::Bool | Kind::Whole | Kind::Text | Kind::Choice(_) | Kind::Buffer | Kind::Heights => {
            true
        }
        _ => matches!(kind, Kind::Number | Kind::Vector | Kind::Rgb | Kind::Rgba | Kind::Rotation),
    }
}

fn files_in(value: &Value, each: &mut dyn FnMut(&GamePath)) {
    match value {
        Value::File(path) => each(path),
        Value::List(items) => items.iter().for_each(|item| files_in(item, each)),
        Value::Table(entries) => entries.iter().for_each(|(_, item)| files_in(item, each)),
        _ => {}
    }
}

impl Schema {
    /// The files that these values of a component name.
    pub fn files_of<C: crate::Component>(&self, component: &C) -> Vec<GamePath> {
        let mut files = Vec::new();
        if let Ok(id) = self.find(C::NAME) {
            files_of(self, id, component, &mut |path| files.push(path.clone()));
        }
        files
    }
}

impl State {
    /// How many models and fields of the nodes name this file.
    pub fn holders(&self, path: &GamePath) -> u32 {
        self.files.counts.get(path).copied().unwrap_or(0)
    }

    /// The files that have gained their first holder since the last call, for whatever loads them.
    pub fn take_new_files(&mut self) -> Vec<GamePath> {
        std::mem::take(&mut self.files.new)
    }

    /// Holds or releases each file that a component names.
    pub(crate) fn count_component(
        &mut self,
        id: ComponentId,
        component: &dyn AnyComponent,
        count: fn(&mut FileCounts, &GamePath),
    ) {
        files_of(&self.schema, id, component, &mut |path| count(&mut self.files, path));
    }

    /// The same for a node's model and all of its components.
    pub(crate) fn count_node(&mut self, id: NodeId, count: fn(&mut FileCounts, &GamePath)) {
        let Self { tree, schema, files, .. } = self;
        let node = &tree[id];
        node.model.iter().flat_map(|own| &own.file).for_each(|path| count(files, path));
        for (id, component) in node.any_components() {
            files_of(schema, *id, &**component, &mut |path| count(files, path));
        }
    }
}
