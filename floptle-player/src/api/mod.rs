//! The script API: a file for each global or class. `floptle.d.luau` declares the same names.

mod app;
mod arguments;
mod assets;
mod audio;
mod camera;
mod input;
mod node;
mod scene;

use floptle_luau::{Host, SetupError};

pub(crate) use audio::SoundHandle;

use crate::world::World;

type Call<'a> = floptle_luau::Call<'a, World>;
type Class<O> = floptle_luau::Class<World, O>;
type Library = floptle_luau::Library<World>;

/// The fields of the engine's objects that hold vectors.
pub const VECTOR_FIELDS: &[&str] =
    &["angles", "color", "forward", "pos", "right", "scale", "up", "worldPos"];

pub(crate) fn install(host: &mut Host<World>) -> Result<(), SetupError> {
    host.add_class(node::class())?;
    host.add_class(camera::class())?;
    host.add_class(audio::sound_class())?;
    host.add_class(audio::bus_class())?;
    host.set_global("camera", camera::TheCamera)?;
    for library in
        [app::library(), assets::library(), audio::library(), input::library(), scene::library()]
    {
        host.add_library(library)?;
    }
    Ok(())
}
