//! Components, described as data. Setters, getters, tweens, the digest and the manual follow from it.

mod buffer;
mod declare;
mod params;
mod value;

use std::any::Any;
use std::fmt::Debug;
use std::ops::{Index, RangeInclusive};
use std::sync::Arc;

pub use buffer::{Buffer, Heights};
pub use params::Params;
pub use value::{FieldType, Kind, ModelFile, OneOrMore, Rgb, Rgba, ShaderFile, Value};

use crate::suggestion::suggest;
use crate::{Error, NodeId, State, components};

/// One setting of a component.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Field {
    /// As scripts spell it.
    pub name: String,
    /// A sentence or two, or nothing in a browser.
    pub about: &'static str,
    /// What it holds.
    pub kind: Kind,
    /// Whether it may be [`Value::Nil`].
    pub is_optional: bool,
    /// For each number in it.
    pub range: RangeInclusive<f64>,
    /// What it holds until it is set.
    pub default: Value,
}

impl Field {
    /// A field of type `T`, from its name in Rust.
    pub fn new<T: FieldType>(name: &str, about: &'static str) -> Self {
        Self::of_kind(name, about, T::KIND, T::IS_OPTIONAL)
    }

    fn of_kind(name: &str, about: &'static str, kind: Kind, is_optional: bool) -> Self {
        let mut words = name.trim_start_matches("r#").split('_');
        let name = words.next().map(String::from).into_iter().chain(words.map(capitalised));
        let (name, about, range) = (name.collect(), about.trim(), f64::MIN..=f64::MAX);
        Self { name, about, kind, is_optional, range, default: Value::Nil }
    }

    /// The same, with its numbers held to `range`.
    #[must_use]
    pub fn with_range(self, range: RangeInclusive<f64>) -> Self {
        Self { range, ..self }
    }

    /// Checks that the field can hold `value`.
    ///
    /// # Errors
    /// If it is of another kind, or out of range.
    pub fn check(&self, value: &Value) -> Result<(), Error> {
        match value {
            Value::Nil if self.is_optional => Ok(()),
            _ => self.kind.check(&self.name, &self.range, value),
        }
    }
}

/// A field as [`component!`](crate::component) writes it down.
#[doc(hidden)]
#[derive(Debug)]
pub struct Declared {
    pub name: &'static str,
    pub about: &'static str,
    pub kind: Kind,
    pub is_optional: bool,
    /// Empty if it has none.
    pub range: &'static [RangeInclusive<f64>],
}

impl Declared {
    #[inline(never)]
    pub fn fields(all: &[Self]) -> Vec<Field> {
        let field = |it: &Self| {
            let field = Field::of_kind(it.name, it.about, it.kind, it.is_optional);
            it.range.iter().cloned().fold(field, Field::with_range)
        };
        all.iter().map(field).collect()
    }
}

fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

/// How a component takes new values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setter {
    /// Fields that are not named stay as they are.
    Merge,
    /// Fields that are not named go back to their defaults. No tween can move one.
    Replace,
    /// It has one field, which a script gives and gets with no table round it.
    Single,
}

/// All that is known of one kind of component.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Description {
    /// As scripts spell it.
    pub name: &'static str,
    /// A sentence or two, or nothing in a browser.
    pub about: &'static str,
    /// In the order of their numbers.
    pub fields: Vec<Field>,
    /// How it takes new values.
    pub setter: Setter,
    /// `None` for the node's own fields.
    pub(crate) default: Option<Arc<dyn AnyComponent>>,
}

impl Description {
    /// Its name as in `setSpriteLight`, with no `set`.
    pub fn title(&self) -> String {
        capitalised(self.name)
    }

    /// The number of a field.
    ///
    /// # Errors
    /// If it has none of that name.
    pub fn find(&self, name: &str) -> Result<usize, Error> {
        let names = self.fields.iter().map(|field| &field.name[..]);
        let found = names.clone().position(|own| own == name);
        Ok(found.ok_or_else(|| format!("{} has no `{name}`{}", self.name, suggest(name, names)))?)
    }
}

/// What [`component!`](crate::component) implements.
pub trait Described: Clone + Default + Debug + Send + Sync + 'static {
    /// As scripts spell it.
    const NAME: &'static str;
    /// A sentence or two, or nothing in a browser.
    const ABOUT: &'static str;

    /// Its fields, less their defaults.
    fn fields() -> Vec<Field>;
    /// Reads a field by its number.
    fn get(&self, field: usize) -> Value;
    /// Writes one, with a value that has been checked.
    fn set(&mut self, field: usize, value: Value);
}

/// Something that a node can have one of. Each method does nothing unless it is written.
pub trait Component: Described {
    /// How it takes new values.
    const SETTER: Setter = Setter::Merge;

    /// Checks new values against each other and the node, and fills in what follows from them.
    ///
    /// # Errors
    /// If they are to be refused.
    fn prepare(&mut self, _old: Option<&Self>, _edit: Edit<'_>) -> Result<(), Error> {
        Ok(())
    }

    /// Acts on the state, once a node has been given these values or cloned with them.
    ///
    /// # Errors
    /// If the node cannot have it, which it then loses.
    fn attach(&self, _state: &mut State, _node: NodeId) -> Result<(), Error> {
        Ok(())
    }

    /// Undoes that, as it is taken from a node that stays.
    fn detach(&self, _state: &mut State, _node: NodeId) {}
}

/// A change that is being made to a component.
#[derive(Debug)]
pub struct Edit<'a> {
    /// The state, without the change.
    pub state: &'a mut State,
    /// The node whose component it is.
    pub node: NodeId,
    pub(crate) named: &'a [&'a str],
}

impl Edit<'_> {
    /// Whether the change names this field.
    pub fn names(&self, field: &str) -> bool {
        self.named.contains(&field)
    }
}

/// A [`Component`] whose type is forgotten.
pub(crate) trait AnyComponent: Any + Debug + Send + Sync {
    fn get(&self, field: usize) -> Value;
    fn set(&mut self, field: usize, value: Value);
    fn duplicate(&self) -> Box<dyn AnyComponent>;
    fn prepare(&mut self, old: Option<&dyn AnyComponent>, edit: Edit<'_>) -> Result<(), Error>;
    fn attach(&self, state: &mut State, node: NodeId) -> Result<(), Error>;
    fn detach(&self, state: &mut State, node: NodeId);
}

impl<C: Component> AnyComponent for C {
    fn get(&self, field: usize) -> Value {
        Described::get(self, field)
    }

    fn set(&mut self, field: usize, value: Value) {
        Described::set(self, field, value);
    }

    fn duplicate(&self) -> Box<dyn AnyComponent> {
        Box::new(self.clone())
    }

    fn prepare(&mut self, old: Option<&dyn AnyComponent>, edit: Edit<'_>) -> Result<(), Error> {
        Component::prepare(self, old.and_then(|old| (old as &dyn Any).downcast_ref()), edit)
    }

    fn attach(&self, state: &mut State, node: NodeId) -> Result<(), Error> {
        Component::attach(self, state, node)
    }

    fn detach(&self, state: &mut State, node: NodeId) {
        Component::detach(self, state, node);
    }
}

/// A component's place in its [`Schema`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ComponentId(pub(crate) usize);

impl ComponentId {
    /// The fields that every node has, such as `pos`.
    pub const NODE: Self = Self(0);
}

/// The components that a game knows. The default has the built-in ones.
#[derive(Clone, Debug)]
pub struct Schema(Vec<Description>);

impl Default for Schema {
    fn default() -> Self {
        let mut schema = Self(vec![components::own::description()]);
        components::add_built_in(&mut schema);
        schema
    }
}

impl Schema {
    /// Adds a component of your own.
    ///
    /// # Errors
    /// If its name is taken, or a default is out of its own range.
    pub fn add<C: Component>(&mut self) -> Result<ComponentId, Error> {
        if self.find(C::NAME).is_ok() || self[ComponentId::NODE].find(C::NAME).is_ok() {
            return Err(
                format!("there is already a `{}`; name the component otherwise", C::NAME).into()
            );
        }
        let description = Self::describe::<C>();
        for field in &description.fields {
            field.check(&field.default).map_err(|error| error.within(&field.name))?;
        }
        self.0.push(description);
        Ok(ComponentId(self.0.len() - 1))
    }

    pub(crate) fn add_built_in<C: Component>(&mut self) {
        self.0.push(Self::describe::<C>());
    }

    /// Adds a component that a page leaves out unless its game names it. One with no fields then
    /// stands in, so that the others keep their numbers.
    pub(crate) fn add_part(&mut self, name: &'static str, gate: &Option<fn() -> Description>) {
        let absent = || Description {
            name,
            fields: Vec::new(),
            setter: Setter::Merge,
            ..Self::describe::<components::ViewModel>()
        };
        self.0.push(std::hint::black_box(gate).map_or_else(absent, |describe| describe()));
    }

    pub(crate) fn describe<C: Component>() -> Description {
        let (mut fields, default) = (C::fields(), Arc::new(C::default()) as Arc<dyn AnyComponent>);
        fields.iter_mut().enumerate().for_each(|(at, field)| field.default = default.get(at));
        let (name, about, setter, default) = (C::NAME, C::ABOUT.trim(), C::SETTER, Some(default));
        Description { name, about, fields, setter, default }
    }

    /// Each component, but for [`ComponentId::NODE`].
    pub fn components(&self) -> impl Iterator<Item = (ComponentId, &Description)> + Clone {
        (0..).map(ComponentId).zip(&self.0).skip(1)
    }

    /// A component by its name, where `"node"` is [`ComponentId::NODE`].
    ///
    /// # Errors
    /// If there is none of that name.
    pub fn find(&self, name: &str) -> Result<ComponentId, Error> {
        let names = self.0.iter().map(|description| description.name);
        let found = names.clone().position(|own| own == name).map(ComponentId);
        Ok(found
            .ok_or_else(|| format!("there is no component `{name}`{}", suggest(name, names)))?)
    }
}

impl Index<ComponentId> for Schema {
    type Output = Description;

    fn index(&self, id: ComponentId) -> &Description {
        &self.0[id.0]
    }
}
