//! A thing in the world, and all that it has.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use floptle_fs::GamePath;
use floptle_model::Model;
use glam::DVec3;
use slotmap::Key;

use crate::animation::LevelClips;
use crate::components::ColliderShape;
use crate::schema::AnyComponent;
use crate::tree::Links;
use crate::{Animator, Changes, Component, ComponentId, Hasher, Motion, Transform, Value, Written};

slotmap::new_key_type! {
    /// Names a node. Once the node is destroyed it names nothing, whatever is made later.
    pub struct NodeId;
}

impl NodeId {
    /// A small number that no other living node has, for tables kept beside the tree.
    #[inline(always)]
    pub fn slot(self) -> usize {
        self.data().as_ffi() as u32 as usize
    }
}

/// A thing in the world. What moving one touches comes first and fills two cache lines, and what few
/// have is boxed.
#[derive(Clone, Debug)]
#[repr(C, align(128))]
pub struct Node {
    pub(crate) links: Links,
    /// Whether physics wants to hear of its next move, as a body may be on or in it.
    pub(crate) is_watched: bool,
    /// Whether it follows a joint of its parent's model.
    pub(crate) is_joint: bool,
    /// What has been written to a joint whose model has yet to arrive.
    pub(crate) written: Written,
    /// False hides it and its children.
    pub is_visible: bool,
    /// Whether its model casts a shadow.
    pub casts_shadow: bool,
    /// Set while it is being told of its end.
    pub is_dying: bool,
    /// Whether a model is on its way to it. What needs one is then put off.
    pub awaits_model: bool,
    /// Its place within its parent. Change it through [`State::place`](crate::State::place).
    pub motion: Motion,
    /// How many nodes were made before it.
    pub serial: u64,
    /// Need not be its own.
    pub name: Arc<str>,
    /// In sRGB.
    pub color: DVec3,
    /// From 0 to 1.
    pub opacity: f64,
    /// What it shows. Change it through [`State::set_model`](crate::State::set_model).
    pub model: Option<NodeModel>,
    /// What it is playing.
    pub animator: Option<Box<Animator>>,
    /// Shared with its clones and snapshots until one of them changes.
    pub(crate) extras: Option<Arc<Extras>>,
}

/// A model, as a node has it.
#[derive(Clone, Debug)]
pub struct NodeModel {
    /// The model.
    pub model: Arc<Model>,
    /// Stands for it in the digest.
    pub(crate) key: u64,
    pub(crate) collider: ColliderShape,
    pub(crate) file: Option<GamePath>,
    /// The low bits of the tick in which its node got it.
    pub(crate) since: u32,
}

impl NodeModel {
    /// `source` tells it from other models, and `collider` suits it if a body names no shape.
    pub fn new(model: Arc<Model>, source: &str, collider: ColliderShape) -> Self {
        let key = xxhash_rust::xxh64::xxh64(source.as_bytes(), 0);
        Self { model, key, collider, file: None, since: 0 }
    }

    /// All or part of the model in `file`, of which a node that has it is a [holder](crate::State::holders).
    pub fn of_file(model: Arc<Model>, file: &GamePath) -> Self {
        Self { file: Some(file.clone()), ..Self::new(model, file.as_str(), ColliderShape::Box) }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Extras {
    tags: BTreeSet<Arc<str>>,
    attributes: BTreeMap<Arc<str>, Value>,
    /// The name of the joint that it was made to follow.
    pub(crate) joint: Option<Arc<str>>,
    /// Whether it undoes the scale of the joint that it is in.
    pub(crate) is_socket: bool,
    /// The clips of the level that was unpacked into it.
    pub(crate) level: Option<Arc<dyn LevelClips>>,
    /// In the order of their ids.
    pub(crate) components: Vec<(ComponentId, Arc<dyn AnyComponent>)>,
}

impl Node {
    pub(crate) fn new(name: Arc<str>, serial: u64, tick: u64) -> Self {
        Self {
            links: Links::default(),
            is_watched: false,
            is_joint: false,
            written: Written::default(),
            is_visible: true,
            casts_shadow: true,
            is_dying: false,
            awaits_model: false,
            motion: Motion::new(Transform::default(), tick),
            serial,
            name,
            color: DVec3::ONE,
            opacity: 1.0,
            model: None,
            animator: None,
            extras: None,
        }
    }

    /// Makes it equal to an earlier or later copy of the same node, and says in what it differed.
    #[inline]
    pub(crate) fn copy_from(&mut self, source: &Self) -> Changes {
        // With no `..`, a field that is added later cannot be forgotten.
        let Self {
            links,
            is_watched,
            is_joint,
            written,
            is_visible,
            casts_shadow,
            is_dying,
            awaits_model,
            motion,
            serial,
            name,
            color,
            opacity,
            model,
            animator,
            extras,
        } = source;
        let same_model = |a: &NodeModel, b: &NodeModel| {
            Arc::ptr_eq(&a.model, &b.model)
                && (a.key, a.collider, a.since) == (b.key, b.collider, b.since)
        };
        let is_same_node = (self.serial, self.links.parent, self.links.order)
            == (*serial, links.parent, links.order)
            && (self.is_joint, self.written, self.awaits_model)
                == (*is_joint, *written, *awaits_model)
            && Arc::ptr_eq(&self.name, name)
            && self.extras.as_ref().map(Arc::as_ptr) == extras.as_ref().map(Arc::as_ptr)
            && match (&self.model, model) {
                (Some(own), Some(theirs)) => same_model(own, theirs),
                (own, theirs) => own.is_none() && theirs.is_none(),
            };
        if !is_same_node {
            self.clone_from(source);
            return Changes::ALL;
        }
        let bits = |color: DVec3, opacity| color.extend(opacity).to_array().map(f64::to_bits);
        let has_only_moved = (self.is_visible, self.casts_shadow) == (*is_visible, *casts_shadow)
            && bits(self.color, self.opacity) == bits(*color, *opacity)
            && self.animator.is_none()
            && animator.is_none()
            && self.motion.has_basis_of(motion);
        (self.links, self.is_watched, self.is_dying) = (*links, *is_watched, *is_dying);
        self.motion.clone_from(motion);
        if has_only_moved {
            return Changes::MOTION;
        }
        (self.is_visible, self.casts_shadow) = (*is_visible, *casts_shadow);
        (self.color, self.opacity) = (*color, *opacity);
        self.animator.clone_from(animator);
        Changes::MOTION | Changes::LOOK
    }

    /// The node that it is inside.
    #[inline(always)]
    pub fn parent(&self) -> Option<NodeId> {
        self.links.parent
    }

    /// The first of the nodes inside it.
    #[inline(always)]
    pub fn first_child(&self) -> Option<NodeId> {
        self.links.first_child
    }

    /// The one after it in its parent.
    #[inline(always)]
    pub fn next_sibling(&self) -> Option<NodeId> {
        self.links.next
    }

    pub(crate) fn extras_mut(&mut self) -> &mut Extras {
        Arc::make_mut(self.extras.get_or_insert_default())
    }

    /// In alphabetical order.
    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.extras.iter().flat_map(|extras| &extras.tags).map(|tag| &**tag)
    }

    /// Whether it has this tag.
    pub fn has_tag(&self, tag: &str) -> bool {
        self.extras.as_ref().is_some_and(|extras| extras.tags.contains(tag))
    }

    /// Adds or removes a tag.
    pub fn set_tag(&mut self, tag: &str, is_wanted: bool) {
        if is_wanted {
            self.extras_mut().tags.insert(tag.into());
        } else if self.has_tag(tag) {
            self.extras_mut().tags.remove(tag);
        }
    }

    pub(crate) fn replace_tags(&mut self, tags: Vec<Arc<str>>) {
        self.extras_mut().tags = tags.into_iter().collect();
    }

    /// The game's own values on it, in the order of their names.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, &Value)> {
        let all = self.extras.iter().flat_map(|extras| &extras.attributes);
        all.map(|(name, value)| (&**name, value))
    }

    /// One of those.
    pub fn attribute(&self, name: &str) -> Option<&Value> {
        self.extras.as_ref()?.attributes.get(name)
    }

    /// Sets one, or removes it for [`Value::Nil`].
    pub fn set_attribute(&mut self, name: &str, value: Value) {
        let attributes = &mut self.extras_mut().attributes;
        match (attributes.get_mut(name), value) {
            (_, Value::Nil) => drop(attributes.remove(name)),
            (Some(old), value) => *old = value,
            (None, value) => drop(attributes.insert(name.into(), value)),
        }
    }

    pub(crate) fn any_components(&self) -> &[(ComponentId, Arc<dyn AnyComponent>)] {
        self.extras.as_ref().map_or(&[], |extras| &extras.components)
    }

    pub(crate) fn any_component(&self, id: ComponentId) -> Option<&Arc<dyn AnyComponent>> {
        self.any_components().iter().find(|each| each.0 == id).map(|each| &each.1)
    }

    /// Which components it has.
    pub fn components(&self) -> impl Iterator<Item = ComponentId> {
        self.any_components().iter().map(|each| each.0)
    }

    /// Its component of this type.
    pub fn component<C: Component>(&self) -> Option<&C> {
        self.any_components().iter().find_map(|each| (&*each.1 as &dyn Any).downcast_ref())
    }

    /// The same, to keep. It is the same `Arc` until the component changes.
    pub fn shared_component<C: Component>(&self) -> Option<Arc<C>> {
        let own = self.any_components().iter().find(|each| (&*each.1 as &dyn Any).is::<C>())?;
        (Arc::clone(&own.1) as Arc<dyn Any + Send + Sync>).downcast().ok()
    }

    /// The same, to change with no checks. The files that it names must stay as they are.
    pub(crate) fn component_mut<C: Component>(&mut self) -> Option<&mut C> {
        let at = self.any_components().iter().position(|each| (&*each.1 as &dyn Any).is::<C>())?;
        let own = &mut self.extras_mut().components[at].1;
        if Arc::get_mut(own).is_none() {
            *own = own.duplicate().into();
        }
        (Arc::get_mut(own)? as &mut dyn Any).downcast_mut()
    }

    /// Hashes what a tick seldom changes. `field_count` is that of each component.
    pub(crate) fn hash_look(
        &self,
        hasher: &mut Hasher,
        field_count: impl Fn(ComponentId) -> usize,
    ) {
        hasher.text(&self.name);
        hasher.numbers(self.color.extend(self.opacity).to_array());
        let flags = [self.is_visible, self.casts_shadow, self.is_joint, self.awaits_model];
        hasher.count(
            flags.into_iter().fold(self.written.0.into(), |bits, flag| bits * 2 + u64::from(flag)),
        );
        hasher.count(self.model.as_ref().map_or(0, |model| model.key));
        self.tags().for_each(|tag| hasher.text(tag));
        for (name, value) in self.attributes() {
            hasher.count(0);
            hasher.text(name);
            value.hash(hasher);
        }
        for (id, component) in self.any_components() {
            hasher.count(id.0 as u64);
            (0..field_count(*id)).for_each(|field| component.get(field).hash(hasher));
        }
    }
}
