// What the patches put in place of the parts of C++ and its library that differ between platforms.
#pragma once

#include <limits>

#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>

extern "C"
{
    // src/vm/patched/maths.rs
    double floptle_luau_acos(double);
    double floptle_luau_asin(double);
    double floptle_luau_atan(double);
    double floptle_luau_atan2(double, double);
    double floptle_luau_cos(double);
    double floptle_luau_cosh(double);
    double floptle_luau_exp(double);
    double floptle_luau_fmod(double, double);
    double floptle_luau_frexp(double, int*);
    double floptle_luau_ldexp(double, int);
    double floptle_luau_log(double);
    double floptle_luau_log10(double);
    double floptle_luau_log2(double);
    double floptle_luau_modf(double, double*);
    double floptle_luau_pow(double, double);
    double floptle_luau_sin(double);
    double floptle_luau_sinh(double);
    double floptle_luau_tan(double);
    double floptle_luau_tanh(double);

    // src/vm/patched/numerals.rs
    bool floptle_luau_parse_number(const char* text, double* result);
    bool floptle_luau_parse_digits(const char* text, int base, double* result);
    int floptle_luau_format_number(char* out, size_t room, const char* form, double number);
    int floptle_luau_format_text(char* out, size_t room, const char* form, const char* text);
}

// C++ leaves `int(1e99)` undefined: x86 gives the least int, where wasm and ARM saturate.
inline int luai_toint(double number)
{
    if (number > double(INT_MIN) && number < double(INT_MAX))
        return int(number);
    return number > 0 ? INT_MAX : number < 0 ? INT_MIN : 0;
}

inline int64_t luai_toint64(double number)
{
    if (fabs(number) < 0x1p63)
        return int64_t(number);
    return number > 0 ? INT64_MAX : number < 0 ? INT64_MIN : 0;
}

// The low 32 bits, as the bit32 library takes a number.
inline unsigned luai_tounsigned(double number)
{
    return fabs(number) < 0x1p63 ? unsigned(int64_t(number)) : 0u;
}

// x86 gives 0 / 0 a sign, ARM does not, and wasm may do either.
template<typename Float>
inline Float luai_plainnan(Float number)
{
    return number == number ? number : std::numeric_limits<Float>::quiet_NaN();
}

// clang-format off
inline bool luai_isdigit(int c) { return c >= '0' && c <= '9'; }
inline bool luai_islower(int c) { return c >= 'a' && c <= 'z'; }
inline bool luai_isupper(int c) { return c >= 'A' && c <= 'Z'; }
inline bool luai_isalpha(int c) { return luai_islower(c) || luai_isupper(c); }
inline bool luai_isalnum(int c) { return luai_isalpha(c) || luai_isdigit(c); }
inline bool luai_iscntrl(int c) { return c < ' ' || c == 127; }
inline bool luai_isgraph(int c) { return c > ' ' && c < 127; }
inline bool luai_ispunct(int c) { return luai_isgraph(c) && !luai_isalnum(c); }
inline bool luai_isspace(int c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
inline int luai_tolower(int c) { return luai_isupper(c) ? c + ('a' - 'A') : c; }
inline int luai_toupper(int c) { return luai_islower(c) ? c - ('a' - 'A') : c; }
inline bool luai_isxdigit(int c) { return luai_isdigit(c) || (luai_tolower(c) >= 'a' && luai_tolower(c) <= 'f'); }
// clang-format on
