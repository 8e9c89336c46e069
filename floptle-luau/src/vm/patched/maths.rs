//! The maths that Luau calls in place of the C library's.

use std::ffi::c_int;
use std::mem::MaybeUninit;

macro_rules! export {
    ($($function:ident($($argument:ident: $type:ty),*);)*) => {$(
        #[unsafe(export_name = concat!("floptle_luau_", stringify!($function)))]
        extern "C" fn $function($($argument: $type),*) -> f64 {
            crate::vm::math::functions::$function($($argument),*)
        }
    )*};
}

export! {
    acos(x: f64);
    asin(x: f64);
    atan(x: f64);
    atan2(y: f64, x: f64);
    cos(x: f64);
    cosh(x: f64);
    exp(x: f64);
    fmod(x: f64, y: f64);
    ldexp(x: f64, exponent: c_int);
    log(x: f64);
    log10(x: f64);
    log2(x: f64);
    pow(x: f64, y: f64);
    sin(x: f64);
    sinh(x: f64);
    tan(x: f64);
    tanh(x: f64);
}

#[unsafe(export_name = "floptle_luau_frexp")]
extern "C" fn frexp(x: f64, exponent: &mut MaybeUninit<c_int>) -> f64 {
    let parts = libm::frexp(x);
    exponent.write(parts.1);
    parts.0
}

#[unsafe(export_name = "floptle_luau_modf")]
extern "C" fn modf(x: f64, whole: &mut MaybeUninit<f64>) -> f64 {
    let parts = libm::modf(x);
    whole.write(parts.1);
    parts.0
}
