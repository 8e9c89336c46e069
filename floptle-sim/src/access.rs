//! Reads and writes any field of any component, by its description.

use std::sync::Arc;

use crate::components::own;
use crate::files::FileCounts;
use crate::{Changes, ComponentId, Edit, Error, Kind, NodeId, Setter, State, Value};

impl State {
    /// A field by its number, or `None` if the node lacks the component.
    pub fn get(&self, id: NodeId, component: ComponentId, field: usize) -> Option<Value> {
        match component {
            ComponentId::NODE => Some(own::get(&self.tree[id], field)),
            _ => Some(self.tree[id].any_component(component)?.get(field)),
        }
    }

    /// Writes fields by their numbers, and adds the component if the node lacks it.
    ///
    /// # Errors
    /// If a field cannot hold its value, or the component refuses them together. A body that
    /// cannot be made leaves the node with none.
    pub fn set(
        &mut self,
        id: NodeId,
        component: ComponentId,
        values: Vec<(usize, Value)>,
    ) -> Result<(), Error> {
        let schema = Arc::clone(&self.schema);
        let description = &schema[component];
        for (field, value) in &values {
            let field = description.fields.get(*field).ok_or("there is no field of that number")?;
            field.check(value).map_err(|error| match description.setter {
                Setter::Single => error,
                // The refusal of a word names its option already.
                _ if matches!((field.kind, value), (Kind::Choice(_), Value::Text(_))) => error,
                _ => error.within(format_args!("option `{}`", field.name)),
            })?;
        }
        let Some(default) = &description.default else {
            values.into_iter().for_each(|(field, value)| self.write_own(id, field, value));
            return Ok(());
        };

        let old = self.tree[id].any_component(component).cloned();
        let kept = old.as_ref().filter(|_| description.setter != Setter::Replace);
        let mut new = kept.unwrap_or(default).duplicate();
        let named: Vec<_> = values.iter().map(|it| &description.fields[it.0].name[..]).collect();
        values.into_iter().for_each(|(field, value)| new.set(field, value));
        new.prepare(old.as_deref(), Edit { state: self, node: id, named: &named })?;

        self.count_component(component, &*new, FileCounts::hold);
        old.inspect(|old| self.count_component(component, &**old, FileCounts::release));
        let (new, components) = (Arc::from(new), &mut self.tree[id].extras_mut().components);
        match components.binary_search_by_key(&component, |each| each.0) {
            Ok(at) => components[at].1 = Arc::clone(&new),
            Err(at) => components.insert(at, (component, Arc::clone(&new))),
        }
        new.attach(self, id).inspect_err(|_| self.remove(id, component))
    }

    pub(crate) fn write_own(&mut self, id: NodeId, field: usize, value: Value) {
        let tick = self.tick;
        let part = own::part_of_place(field);
        let node = if part.is_some() { self.moving(id) } else { self.tree.edit(id, Changes::LOOK) };
        if let Some(node) = node {
            own::set(node, field, value, tick);
            if let Some(part) = part.filter(|_| node.is_joint) {
                self.hold_joint(id, part);
            }
        }
    }

    /// Takes a component from a node, if it has it.
    pub fn remove(&mut self, id: NodeId, component: ComponentId) {
        if let Some(old) = self.tree[id].any_component(component).cloned() {
            self.tree[id].extras_mut().components.retain(|each| each.0 != component);
            self.count_component(component, &*old, FileCounts::release);
            old.detach(self, id);
        }
    }

    /// As [`get`](Self::get), by names. The node's own fields are those of `"node"`.
    ///
    /// # Errors
    /// If a name is unknown, or the node lacks the component.
    pub fn get_named(&self, id: NodeId, component: &str, field: &str) -> Result<Value, Error> {
        let found = self.schema.find(component)?;
        let value = self.get(id, found, self.schema[found].find(field)?);
        Ok(value.ok_or_else(|| format!("this node has no {component}"))?)
    }

    /// As [`set`](Self::set), by names.
    ///
    /// # Errors
    /// As `set`, or if a name is unknown.
    pub fn set_named<'a>(
        &mut self,
        id: NodeId,
        component: &str,
        values: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> Result<(), Error> {
        let component = self.schema.find(component)?;
        let numbered = |(name, value)| Ok((self.schema[component].find(name)?, value));
        let values = values.into_iter().map(numbered).collect::<Result<_, Error>>()?;
        self.set(id, component, values)
    }
}
