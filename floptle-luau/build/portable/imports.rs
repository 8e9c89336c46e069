//! Fails the build if Luau calls a function of the C library whose result depends on the platform.

use std::collections::BTreeSet;
use std::error::Error;
use std::fs;
use std::path::Path;

use object::read::archive::ArchiveFile;
use object::{Object, ObjectSymbol};

/// The maths whose result IEEE 754 does not fix, or that some library has got wrong. Each also
/// stands for its `float` and `long double` forms. `sqrt` and the roundings to a whole are exact.
const MATHS: &str = "acos acosh asin asinh atan atan2 atanh cbrt cos cosh cospi erf erfc exp exp10 \
    exp2 expm1 fma fmax fmin fmod frexp hypot ldexp lgamma log log10 log1p log2 modf pow powi \
    remainder scalbn sin sincos sincospi sinh sinpi tan tanh tanpi tgamma";

/// What reads or classes text by the locale, or by the width of `long`. `atoi` is left for the
/// digit of `--!optimize 2`, which GNU's header turns into `strtol`.
const TEXT: &str = "atof ctype_b_loc ctype_tolower_loc ctype_toupper_loc isalnum isalpha iscntrl \
    isgraph islower ispunct isspace isupper maskrune strcoll strtod strtof strtold strtoul \
    strtoull tolower toupper";

pub(super) fn check(archive: &Path) {
    let imports = imports(archive).unwrap_or_else(|why| {
        panic!("{} cannot be checked: {why}; compile C++ without LTO", archive.display())
    });
    // Were nothing read, nothing would be refused.
    let is_read = imports.iter().any(|name| name.ends_with("floptle_luau_pow"));
    assert!(is_read, "the imports of {} could not be read", archive.display());
    let refused: Vec<_> = imports.iter().filter(|name| depends_on_platform(name)).collect();
    assert!(
        refused.is_empty(),
        "Luau calls {refused:?}, whose results depend on the platform; patch each call to use \
         what additions/lportable.h declares"
    );
}

fn imports(archive: &Path) -> Result<BTreeSet<String>, Box<dyn Error>> {
    let (bytes, mut names) = (fs::read(archive)?, BTreeSet::new());
    for member in ArchiveFile::parse(&*bytes)?.members() {
        let object = object::File::parse(member?.data(&*bytes)?)?;
        for symbol in object.symbols().filter(ObjectSymbol::is_undefined) {
            names.insert(symbol.name()?.to_owned());
        }
    }
    Ok(names)
}

fn depends_on_platform(symbol: &str) -> bool {
    // As in `__imp_sin`, `__isoc23_strtoull`, `__exp_finite` and `___sincos_stret`.
    let mut name = symbol.trim_start_matches('_');
    for prefix in ["imp_", "isoc23_", "mingw_"] {
        name = name.trim_start_matches(prefix).trim_start_matches('_');
    }
    let name = name.trim_end_matches("_finite").trim_end_matches("_stret");
    let is_form_of = |base| matches!(name.strip_prefix(base), Some("" | "f" | "l"));
    MATHS.split(' ').any(is_form_of) || TEXT.split(' ').any(|text| text == name)
}
