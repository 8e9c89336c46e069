//! A 3D renderer for wgpu that draws the same on the desktop and in a WebGPU page.
//!
//! Load or build a [`Model`], add it to a [`Scene`], and have a `Renderer` record a `View` of that
//! into your command encoder. The crate owns no window and opens no file. It keeps to WebGPU's
//! default limits, and needs no optional feature.
//!
//! ```
//! use std::sync::Arc;
//! use floptle_render::glam::{DVec3, Quat, Vec3};
//! use floptle_render::{Color, Material, Model, Scene, Shape};
//!
//! let ball = Arc::new(Model::shape(Shape::Sphere, Material::default()));
//! let mut scene = Scene::new();
//! for x in 0..10 {
//!     let id = scene.add(&ball); // One draw call serves all ten.
//!     scene.set_transform(id, DVec3::X * f64::from(x), Quat::IDENTITY, Vec3::ONE);
//!     scene.set_tint(id, Color::srgb(1.0, 0.5, 0.0));
//! }
//! assert_eq!(scene.len(), 10);
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | Load glTF, at once or in steps | [`Model::load`], [`ModelLoader`] |
//! | Build a model from vertices | [`Model::from_mesh`], or [`Model::new`] for skins and clips |
//! | Decode PNG or JPEG | [`Picture::decode`], [`PictureDecoder`] |
//! | Animate | [`Model::find_clip`], [`Model::sample`], [`Pose::blend`], [`Scene::set_pose`] |
//! | Light and finish a picture | [`Light`], [`Environment`], [`Camera`], [`Effects`] |
//! | Add what is not a mesh | [`Emitter`], [`Solid`], [`Layer2d`], [`Line`], [`Ui`] |
//! | Draw | `Renderer`, `View` |
//! | Get a device, a surface format or a screenshot | `host` |
//! | Add a pass | `graph` |
//!
//! # Features
//!
//! - `gpu` (default): everything that uses wgpu. It enables no backend; your program picks those.
//! - `encode`: `Picture::to_png`.
//! - `compress`: `compress_model`, `compress_picture` and `Picture::resized`, with which a tool makes files smaller;
//!   `verify_model` and `verify_picture`, with which it finds damage; and `strip_metadata`.
//! - `draco`: `decompress_draco`, with which a tool rewrites a Draco model as a plain one.
//! - `fonts`: text in TTF and OTF fonts. Without it there is the built-in font.
//! - `check`: the `check` module, which tells whether a browser will accept a WGSL shader.

#![cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "scenes keep data for the renderer"))]

#[cfg(feature = "gpu")]
mod gpu;
mod ranges;
mod scene;
mod ui;

pub use floptle_model::*;
#[cfg(feature = "check")]
pub use floptle_wgsl as check;
#[cfg(feature = "gpu")]
pub use gpu::*;
pub use scene::*;
pub use ui::{Align, BoxStyle, Font, FontError, Rect, TextStyle, Ui};
#[cfg(feature = "gpu")]
pub use wgpu;

#[cfg(all(doctest, feature = "gpu", feature = "encode"))]
#[doc = include_str!("../README.md")]
struct ReadmeExamples;
