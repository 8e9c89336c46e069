//! Shader parameters that one object has for itself.
//!
//! Each object has a linked list of names and values, which the shader walks. So a value does not
//! depend on any one shader's layout, and objects with different values are still one draw.

use bytemuck::{Pod, Zeroable};

use super::tracked::Tracked;
use super::{ObjectId, PartOverride, Scene};
use crate::material::param_key;
use crate::{ParamError, ParamValue};

/// `ObjectParam` in `mesh.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ObjectParam {
    value: [f32; 4],
    key: u32,
    /// Counted from 1, with 0 at the end.
    next: u32,
}

#[derive(Debug)]
pub(crate) struct ObjectParams {
    pub(crate) entries: Tracked<ObjectParam>,
    free: Vec<u32>,
}

impl Default for ObjectParams {
    fn default() -> Self {
        Self { entries: Tracked::new(), free: Vec::new() }
    }
}

impl Scene {
    /// Gives one object its own value for a parameter of its materials' shaders. That does not end
    /// instancing. The value stays if the materials change, and counts wherever the name fits.
    ///
    /// # Errors
    /// If the object is not this scene's, or none of its shaders has a number or a vector of that
    /// name to suit the value.
    #[inline]
    pub fn set_param(
        &mut self,
        id: ObjectId,
        name: &str,
        value: impl Into<ParamValue>,
    ) -> Result<(), ParamError> {
        let row = value.into().row();
        if let Some((value, is_vector)) = row.filter(|_| self.contains(id)) {
            let key = param_key(name, is_vector);
            let mut link = self.records.items()[id.slot as usize].first_param();
            while let Some(at) = (link as usize).checked_sub(1) {
                let entry = &self.params.entries.items()[at];
                if entry.key == key {
                    self.params.entries.edit(at).value = value.into();
                    return Ok(());
                }
                link = entry.next;
            }
        }
        self.add_param(id, name, row)
    }

    #[cold]
    fn add_param(
        &mut self,
        id: ObjectId,
        name: &str,
        row: Option<(glam::Vec4, bool)>,
    ) -> Result<(), ParamError> {
        let stranger = || ParamError::new(name, "the object is gone, or is another scene's".into());
        let mut verdict = Err(ParamError::no_shader(name));
        for each in &self.group_of(id).ok_or_else(stranger)?.overrides {
            if let (PartOverride::Material(material), Err(_)) = (each, &verdict)
                && let Some(shading) = &material.0.read().shading
            {
                verdict = shading.shader().check_per_object(name, row.map(|row| row.1));
            }
        }
        let Some((value, is_vector)) = row.filter(|_| verdict.is_ok()) else { return verdict };

        let ObjectParams { entries, free } = &mut self.params;
        let at = free.pop().map_or(entries.items().len(), |at| at as usize);
        let record = self.records.edit(id.slot as usize);
        let (value, key, next) = (value.into(), param_key(name, is_vector), record.first_param());
        entries.edit_run(at..at + 1)[0] = ObjectParam { value, key, next };
        record.set_first_param(at as u32 + 1);
        Ok(())
    }

    /// Whether an object has a value of its own for a parameter.
    pub fn has_param(&self, id: ObjectId, name: &str) -> bool {
        self.contains(id)
            && self.params_of(id.slot as usize).any(|it| it.key | 1 == param_key(name, true))
    }

    pub(crate) fn params_of(&self, slot: usize) -> impl Iterator<Item = &ObjectParam> {
        let entry = |link: u32| self.params.entries.items().get((link as usize).checked_sub(1)?);
        let first = entry(self.records.items()[slot].first_param());
        std::iter::successors(first, move |it| entry(it.next))
    }

    /// Has an object take every parameter from its materials again.
    pub fn clear_params(&mut self, id: ObjectId) {
        let slot = id.slot as usize;
        let mut link = if self.contains(id) { self.records.items()[slot].first_param() } else { 0 };
        if link != 0 {
            self.records.edit(slot).set_first_param(0);
        }
        while let Some(at) = link.checked_sub(1) {
            self.params.free.push(at);
            link = self.params.entries.items()[at as usize].next;
        }
    }
}
