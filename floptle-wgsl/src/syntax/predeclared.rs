//! The names that WGSL itself declares, on a device with no optional features.
//!
//! This lists what is allowed, so that an extension new to naga is refused without being named.

use std::sync::LazyLock;

use naga::FastHashSet;

use crate::ErrorKind;
use crate::fault::{Fault, Span};

const TYPES: &str = "array atomic bool f32 i32 ptr u32 sampler sampler_comparison \
    vec2 vec3 vec4 vec2f vec3f vec4f vec2i vec3i vec4i vec2u vec3u vec4u \
    mat2x2 mat2x3 mat2x4 mat3x2 mat3x3 mat3x4 mat4x2 mat4x3 mat4x4 \
    mat2x2f mat2x3f mat2x4f mat3x2f mat3x3f mat3x4f mat4x2f mat4x3f mat4x4f \
    texture_1d texture_2d texture_2d_array texture_3d texture_cube texture_cube_array \
    texture_multisampled_2d texture_external texture_depth_2d texture_depth_2d_array \
    texture_depth_cube texture_depth_cube_array texture_depth_multisampled_2d \
    texture_storage_1d texture_storage_2d texture_storage_2d_array texture_storage_3d";

const ENUMERANTS: &str = "function private workgroup uniform storage read write read_write \
    r8unorm r8snorm r8uint r8sint rg8unorm rg8snorm rg8uint rg8sint \
    rgba8unorm rgba8snorm rgba8uint rgba8sint bgra8unorm rgb10a2uint rgb10a2unorm rg11b10ufloat \
    r16unorm r16snorm r16uint r16sint r16float rg16unorm rg16snorm rg16uint rg16sint rg16float \
    rgba16unorm rgba16snorm rgba16uint rgba16sint rgba16float \
    r32uint r32sint r32float rg32uint rg32sint rg32float rgba32uint rgba32sint rgba32float";

const FUNCTIONS: &str = "abs acos acosh all any arrayLength asin asinh atan atan2 atanh bitcast \
    ceil clamp cos cosh countLeadingZeros countOneBits countTrailingZeros cross degrees \
    determinant distance dot dot4I8Packed dot4U8Packed exp exp2 extractBits faceForward \
    firstLeadingBit firstTrailingBit floor fma fract frexp insertBits inverseSqrt ldexp length \
    log log2 max min mix modf normalize pow quantizeToF16 radians reflect refract reverseBits \
    round saturate select sign sin sinh smoothstep sqrt step tan tanh transpose trunc \
    pack2x16float pack2x16snorm pack2x16unorm pack4x8snorm pack4x8unorm \
    pack4xI8 pack4xI8Clamp pack4xU8 pack4xU8Clamp unpack4xI8 unpack4xU8 \
    unpack2x16float unpack2x16snorm unpack2x16unorm unpack4x8snorm unpack4x8unorm \
    dpdx dpdxCoarse dpdxFine dpdy dpdyCoarse dpdyFine fwidth fwidthCoarse fwidthFine \
    textureDimensions textureGather textureGatherCompare textureLoad textureNumLayers \
    textureNumLevels textureNumSamples textureSample textureSampleBaseClampToEdge \
    textureSampleBias textureSampleCompare textureSampleCompareLevel textureSampleGrad \
    textureSampleLevel textureStore atomicAdd atomicAnd atomicCompareExchangeWeak \
    atomicExchange atomicLoad atomicMax atomicMin atomicOr atomicStore atomicSub atomicXor \
    storageBarrier textureBarrier workgroupBarrier workgroupUniformLoad";

static NAMES: LazyLock<FastHashSet<&str>> = LazyLock::new(|| {
    [TYPES, ENUMERANTS, FUNCTIONS].into_iter().flat_map(str::split_whitespace).collect()
});

pub(super) fn contains(name: &str, has_template: bool) -> bool {
    // To native wgpu, a bare `atomic` is an access mode.
    NAMES.contains(name) && (has_template || name != "atomic")
}

pub(super) fn unknown(name: &str, span: Span) -> Fault {
    let is_extension = matches!(name, "immediate" | "push_constant" | "binding_array");
    if is_extension || naga::keywords::wgsl::BUILTIN_IDENTIFIERS.contains(&name) {
        let message = format!("`{name}` here needs native wgpu or an optional feature");
        Fault::new(ErrorKind::Unportable, span, message).cure("do without it in a web build")
    } else {
        Fault::new(ErrorKind::Invalid, span, format!("`{name}` is not declared"))
    }
}
