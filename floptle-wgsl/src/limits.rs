//! WebGPU's default limits, as far as one entry point shows them.
//!
//! A browser compiles a module that breaks these, and then refuses to make a pipeline of it.

use naga::{
    AddressSpace, Binding, BuiltIn, EntryPoint, GlobalVariable, Handle, ImageClass, Module,
    ShaderStage, StorageAccess, StorageFormat, Type, TypeInner,
};

use super::ErrorKind;
use super::fault::{Fault, Faults, Span};
use super::lower::Lowered;
use super::rules::Usage;

/// A limit's name in `GPUSupportedLimits`, and its default.
#[derive(Clone, Copy)]
struct Limit(&'static str, u64);

const BIND_GROUPS: Limit = Limit("maxBindGroups", 4);
const BINDINGS_PER_GROUP: Limit = Limit("maxBindingsPerBindGroup", 1000);
const SAMPLED_TEXTURES: Limit = Limit("maxSampledTexturesPerShaderStage", 16);
const SAMPLERS: Limit = Limit("maxSamplersPerShaderStage", 16);
const STORAGE_BUFFERS: Limit = Limit("maxStorageBuffersPerShaderStage", 8);
const STORAGE_TEXTURES: Limit = Limit("maxStorageTexturesPerShaderStage", 4);
const UNIFORM_BUFFERS: Limit = Limit("maxUniformBuffersPerShaderStage", 12);
const UNIFORM_BYTES: Limit = Limit("maxUniformBufferBindingSize", 64 << 10);
const STORAGE_BYTES: Limit = Limit("maxStorageBufferBindingSize", 128 << 20);
const VERTEX_ATTRIBUTES: Limit = Limit("maxVertexAttributes", 16);
const INTER_STAGE_VARIABLES: Limit = Limit("maxInterStageShaderVariables", 16);
const COLOR_ATTACHMENTS: Limit = Limit("maxColorAttachments", 8);
const WORKGROUP_BYTES: Limit = Limit("maxComputeWorkgroupStorageSize", 16 << 10);
const INVOCATIONS: Limit = Limit("maxComputeInvocationsPerWorkgroup", 256);
const WORKGROUP_SIZES: [Limit; 3] = [
    Limit("maxComputeWorkgroupSizeX", 256),
    Limit("maxComputeWorkgroupSizeY", 256),
    Limit("maxComputeWorkgroupSizeZ", 64),
];

/// Checks the entry point at `index`. Sizes that an override sets are not known, and count as least.
pub(super) fn check(lowered: &Lowered, usage: &Usage, index: usize, faults: &mut Faults) {
    let (module, entry) = (&lowered.module, &lowered.module.entry_points[index]);
    let mut stage = Stage { module, entry, span: lowered.ast.global_span(&entry.name), faults };
    let mut totals = Totals::default();
    for (handle, global) in usage.globals(module, index) {
        stage.variable(global, lowered.span(module.global_variables.get_span(handle)), &mut totals);
    }
    stage.at_most(SAMPLED_TEXTURES, totals.sampled_textures, "sampled textures");
    stage.at_most(SAMPLERS, totals.samplers, "samplers");
    stage.at_most(STORAGE_BUFFERS, totals.storage_buffers, "storage buffers");
    stage.at_most(STORAGE_TEXTURES, totals.storage_textures, "storage textures");
    stage.at_most(UNIFORM_BUFFERS, totals.uniform_buffers, "uniform buffers");
    stage.at_most(WORKGROUP_BYTES, totals.workgroup_bytes, "bytes of workgroup memory");
    match entry.stage {
        ShaderStage::Compute => stage.workgroup(),
        _ => stage.locations(),
    }
}

/// An input or an output of a stage.
pub(super) type Varying<'a> = (&'a Binding, Handle<Type>);

pub(super) fn inputs<'a>(module: &'a Module, entry: &'a EntryPoint) -> Vec<Varying<'a>> {
    entry.function.arguments.iter().flat_map(|it| varyings(module, &it.binding, it.ty)).collect()
}

pub(super) fn outputs<'a>(module: &'a Module, entry: &'a EntryPoint) -> Vec<Varying<'a>> {
    entry.function.result.iter().flat_map(|it| varyings(module, &it.binding, it.ty)).collect()
}

/// A parameter or a result itself, or its members if it is a struct.
pub(super) fn varyings<'a>(
    module: &'a Module,
    binding: &'a Option<Binding>,
    ty: Handle<Type>,
) -> impl Iterator<Item = Varying<'a>> {
    let members = match &module.types[ty].inner {
        TypeInner::Struct { members, .. } => &members[..],
        _ => &[],
    };
    let all = members.iter().map(|member| (&member.binding, member.ty)).chain([(binding, ty)]);
    all.filter_map(|(binding, ty)| Some((binding.as_ref()?, ty)))
}

#[derive(Default)]
struct Totals {
    sampled_textures: u64,
    samplers: u64,
    storage_buffers: u64,
    storage_textures: u64,
    uniform_buffers: u64,
    workgroup_bytes: u64,
}

struct Stage<'a> {
    module: &'a Module,
    entry: &'a EntryPoint,
    span: Span,
    faults: &'a mut Faults,
}

impl Stage<'_> {
    fn at_most(&mut self, limit: Limit, needed: u64, what: &str) {
        self.at_most_for(self.span, limit, needed, what);
    }

    fn at_most_for(&mut self, span: Span, Limit(name, most): Limit, needed: u64, what: &str) {
        if needed > most {
            let entry = &self.entry.name;
            let message = format!("`{entry}` needs {needed} {what}, and WebGPU promises {most}");
            let cure = format!("stay within the default `{name}`, which every device has");
            self.faults.push(Fault::new(ErrorKind::Pipeline, span, message).cure(cure));
        }
    }

    fn variable(&mut self, global: &GlobalVariable, span: Span, totals: &mut Totals) {
        if let Some(slot) = global.binding {
            let (groups, bindings) = (u64::from(slot.group) + 1, u64::from(slot.binding) + 1);
            self.at_most_for(span, BIND_GROUPS, groups, "bind groups");
            self.at_most_for(span, BINDINGS_PER_GROUP, bindings, "binding numbers in a group");
        }
        let ty = &self.module.types[global.ty].inner;
        let bytes = || ty.try_size(self.module.to_ctx()).map_or(u64::from(u32::MAX), u64::from);
        match (global.space, ty) {
            (AddressSpace::Uniform, _) => {
                totals.uniform_buffers += 1;
                self.at_most_for(span, UNIFORM_BYTES, bytes(), "bytes in a uniform buffer");
            }
            (AddressSpace::Storage { .. }, _) => {
                totals.storage_buffers += 1;
                self.at_most_for(span, STORAGE_BYTES, bytes(), "bytes in a storage buffer");
            }
            (AddressSpace::WorkGroup, _) => totals.workgroup_bytes += bytes().next_multiple_of(16),
            (_, TypeInner::Sampler { .. }) => totals.samplers += 1,
            (_, &TypeInner::Image { class: ImageClass::Storage { format, access }, .. }) => {
                totals.storage_textures += 1;
                if !is_core_storage_format(format, access) {
                    let message = "this format, with this access, needs an optional feature";
                    let cure = "`r32float`, `r32uint` and `r32sint` take any access; `rgba8unorm`, \
                        `rgba16float` and `rgba32float` take `read` or `write`";
                    self.faults.push(Fault::new(ErrorKind::Pipeline, span, message).cure(cure));
                }
            }
            // A video frame takes slots for its planes and for what converts their colours.
            (_, TypeInner::Image { class: ImageClass::External, .. }) => {
                totals.sampled_textures += 4;
                totals.samplers += 1;
                totals.uniform_buffers += 1;
            }
            (_, TypeInner::Image { .. }) => totals.sampled_textures += 1,
            _ => {}
        }
    }

    fn workgroup(&mut self) {
        let sizes = self.entry.workgroup_size.map(u64::from);
        for (limit, size) in WORKGROUP_SIZES.into_iter().zip(sizes) {
            self.at_most(limit, size, "invocations along one axis");
        }
        self.at_most(INVOCATIONS, sizes.iter().product(), "invocations in a workgroup");
    }

    fn locations(&mut self) {
        let (inputs, outputs) = (inputs(self.module, self.entry), outputs(self.module, self.entry));
        let slots = |varyings: &[Varying]| {
            let slot = |(binding, _): &Varying| match binding {
                Binding::Location { location, .. } => u64::from(*location) + 1,
                Binding::BuiltIn(_) => 0,
            };
            varyings.iter().map(slot).max().unwrap_or(0)
        };
        if self.entry.stage == ShaderStage::Vertex {
            self.at_most(VERTEX_ATTRIBUTES, slots(&inputs), "vertex attribute locations");
            self.at_most(INTER_STAGE_VARIABLES, slots(&outputs), "inter-stage variables");
        } else {
            // Every built-in input but the position takes up a variable too.
            let is_position =
                |it: &Binding| matches!(it, Binding::BuiltIn(BuiltIn::Position { .. }));
            let count = inputs.iter().filter(|(binding, _)| !is_position(binding)).count() as u64;
            self.at_most(INTER_STAGE_VARIABLES, slots(&inputs).max(count), "inter-stage variables");
            self.at_most(COLOR_ATTACHMENTS, slots(&outputs), "colour attachments");
        }
    }
}

fn is_core_storage_format(format: StorageFormat, access: StorageAccess) -> bool {
    use StorageFormat as F;
    match format {
        F::R32Uint | F::R32Sint | F::R32Float => true,
        F::Rg32Uint
        | F::Rg32Sint
        | F::Rg32Float
        | F::Rgba8Unorm
        | F::Rgba8Snorm
        | F::Rgba8Uint
        | F::Rgba8Sint
        | F::Rgba16Uint
        | F::Rgba16Sint
        | F::Rgba16Float
        | F::Rgba32Uint
        | F::Rgba32Sint
        | F::Rgba32Float => !access.contains(StorageAccess::LOAD | StorageAccess::STORE),
        _ => false,
    }
}
