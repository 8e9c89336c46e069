//! A game's state as a plain value. Start with [`State`].
//!
//! A state is a tree of [`Node`]s with their [components](Component), and the animation, timers and
//! physics that move them. It holds no GPU, speaker, socket or script, so `clone` saves it and
//! `clone_from` restores it. Each component is [described](Description) as data, and so can be
//! listed, read and written by name.
//!
//! ```
//! use floptle_sim::{Component, State, Value, component};
//!
//! component! {
//!     /// What a node can lose.
//!     pub struct Health("health") {
//!         /// How much is left.
//!         points: f64 = 100.0 => 0.0..=100.0,
//!     }
//! }
//! impl Component for Health {}
//!
//! let mut schema = floptle_sim::Schema::default();
//! schema.add::<Health>()?;
//! let mut state = State::new(schema, false);
//! let hero = state.spawn("hero", state.root())?;
//! state.set_named(hero, "health", [("points", Value::Number(40.0))])?;
//! assert!(state.set_named(hero, "health", [("points", Value::Number(-1.0))]).is_err());
//! assert_eq!(state.tree[hero].component::<Health>().unwrap().points, 40.0);
//! # Ok::<(), floptle_sim::Error>(())
//! ```
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `physics` | Bodies, characters, joints and navigation |
//! | `luau` | Ids of nodes and timers as floptle-luau's objects |
//! | `portable-math` | The same physics on every platform. It changes the program's C maths functions. |

mod access;
pub mod animation;
mod camera;
pub mod components;
mod digest;
mod effects;
mod error;
mod files;
#[cfg(feature = "luau")]
mod luau;
mod motion;
pub mod nav;
mod node;
pub mod physics;
#[cfg(feature = "portable-math")]
mod portable_math;
mod reloading;
mod schema;
mod shared_map;
mod state;
mod step;
#[doc(hidden)]
pub mod suggestion;
mod terrain;
pub mod timers;
pub mod transform;
mod tree;

pub use animation::{Animator, Written};
pub use digest::{Digest, Digester, Hasher};
pub use effects::{Effect, Notice};
pub use error::Error;
pub use floptle_model::Playing;
pub use motion::Motion;
pub use node::{Node, NodeId, NodeModel};
#[doc(hidden)]
pub use schema::Declared;
pub use schema::{
    Buffer, Component, ComponentId, Described, Description, Edit, Field, FieldType, Heights, Kind,
    ModelFile, OneOrMore, Params, Rgb, Rgba, Schema, Setter, ShaderFile, Value,
};
pub use state::State;
pub use step::Time;
pub use terrain::{Brush, PlacedTerrain, Sculpting};
pub use transform::Transform;
pub use tree::{Change, Changes, Tree};
