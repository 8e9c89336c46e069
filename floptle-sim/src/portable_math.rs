//! The C library's inexact maths functions, answered by the `libm` crate for the whole program.
//!
//! Rust's `f64::sin` calls the platform's `sin`, whose last bit differs between systems. rapier,
//! parry and glamx make such calls even when built for determinism. A program's own definition of a
//! C function wins at link time, so this reaches every crate. The `floptle` command refuses to build a player
//! that still takes one from its platform.
#![expect(unsafe_code, reason = "this module is part of the program's C runtime")]

macro_rules! c_functions {
    ($($arguments:tt: $($double:ident / $single:ident),*;)*) => {$($(
        c_function!($double $arguments f64);
        c_function!($single $arguments f32);
    )*)*};
}

macro_rules! c_function {
    ($name:ident ($($argument:ident),*) $float:ty) => {
        // SAFETY: it has the signature and the meaning that C gives this name.
        #[unsafe(no_mangle)]
        extern "C" fn $name($($argument: $float),*) -> $float {
            libm::$name($($argument),*)
        }
    };
}

c_functions! {
    (x): acos / acosf, acosh / acoshf, asin / asinf, asinh / asinhf, atan / atanf, atanh / atanhf,
        cbrt / cbrtf, cos / cosf, cosh / coshf, exp / expf, exp2 / exp2f, expm1 / expm1f,
        log / logf, log10 / log10f, log1p / log1pf, log2 / log2f, sin / sinf, sinh / sinhf,
        tan / tanf, tanh / tanhf;
    (x, y): atan2 / atan2f, hypot / hypotf, pow / powf;
}

/// What a compiler makes of a sine with a cosine, and of a power of ten, on some systems. Each must
/// give the bits of the calls that it replaced.
macro_rules! fused_functions {
    ($float:ty: $sincos:ident, $exp10:ident, $apple_sincos:ident, $apple_exp10:ident) => {
        // SAFETY: it has the signature and the meaning that GNU C gives this name.
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $sincos(x: $float, sine: *mut $float, cosine: *mut $float) {
            // SAFETY: C's callers pass two places to write to.
            unsafe {
                sine.write(libm::Libm::<$float>::sin(x));
                cosine.write(libm::Libm::<$float>::cos(x));
            }
        }

        // SAFETY: as above.
        #[unsafe(no_mangle)]
        extern "C" fn $exp10(x: $float) -> $float {
            libm::Libm::<$float>::pow(10.0, x)
        }

        // SAFETY: it has the signature and the meaning that Apple gives this name.
        #[cfg(target_vendor = "apple")]
        #[unsafe(no_mangle)]
        extern "C" fn $apple_sincos(x: $float) -> SineAndCosine<$float> {
            SineAndCosine(libm::Libm::<$float>::sin(x), libm::Libm::<$float>::cos(x))
        }

        // SAFETY: as above.
        #[cfg(target_vendor = "apple")]
        #[unsafe(no_mangle)]
        extern "C" fn $apple_exp10(x: $float) -> $float {
            $exp10(x)
        }
    };
}

#[cfg(target_vendor = "apple")]
#[repr(C)]
struct SineAndCosine<T>(T, T);

fused_functions!(f64: sincos, exp10, __sincos_stret, __exp10);
fused_functions!(f32: sincosf, exp10f, __sincosf_stret, __exp10f);

// SAFETY: it has the signature and the meaning that Microsoft gives this name.
#[cfg(windows)]
#[unsafe(no_mangle)]
extern "C" fn _hypot(x: f64, y: f64) -> f64 {
    libm::hypot(x, y)
}

// SAFETY: as above.
#[cfg(windows)]
#[unsafe(no_mangle)]
extern "C" fn _hypotf(x: f32, y: f32) -> f32 {
    libm::hypotf(x, y)
}
