//! The meshes that scripts make. Equal ones are one mesh, and a change never waits behind a load.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use bytemuck::cast_slice;
use floptle_render::{Geometry, MeshHandle};
use xxhash_rust::xxh64::xxh64;

pub(super) struct SharedMesh {
    pub(super) handle: MeshHandle,
    key: Cell<u64>,
}

#[derive(Default)]
pub(super) struct Meshes {
    /// By a hash of their lists.
    known: HashMap<u64, Weak<SharedMesh>>,
    sweep_at: usize,
}

impl Meshes {
    /// The mesh for a node that showed `old`, which is rewritten if no other node shows it.
    pub(super) fn of(
        &mut self,
        geometry: &Geometry,
        old: Option<&Rc<SharedMesh>>,
    ) -> Rc<SharedMesh> {
        let data = geometry.data();
        let lists = [
            cast_slice(&data.positions),
            cast_slice(&data.normals),
            cast_slice(&data.uvs),
            cast_slice(&data.colors),
            cast_slice(&data.indices),
        ];
        let key = lists.into_iter().fold(0, |key, list| xxh64(list, key));
        if let Some(mesh) = self.known.get(&key).and_then(Weak::upgrade) {
            return mesh;
        }
        let mesh = match old.filter(|old| Rc::strong_count(old) == 1) {
            Some(old) => {
                self.known.remove(&old.key.replace(key));
                old.handle.set(geometry);
                Rc::clone(old)
            }
            None => Rc::new(SharedMesh { handle: geometry.into(), key: key.into() }),
        };
        if self.known.len() >= self.sweep_at {
            self.known.retain(|_, mesh| mesh.strong_count() > 0);
            self.sweep_at = 2 * self.known.len() + 16;
        }
        self.known.insert(key, Rc::downgrade(&mesh));
        mesh
    }
}
