//! Operands that are wrong whatever the other operands turn out to be.

use naga::{
    Arena, Expression, Handle, ImageClass, ImageDimension, Literal, MathFunction, Module,
    SampleLevel, Statement, StorageAccess, TypeInner,
};

use crate::ErrorKind;
use crate::fault::{Fault, Faults};
use crate::lower::{Body, Lowered, each_statement};

pub(super) fn check(lowered: &Lowered, faults: &mut Faults) {
    for body in lowered.bodies() {
        let constants = Constants { module: &lowered.module, arena: &body.function.expressions };
        for (handle, expression) in body.function.expressions.iter() {
            if let Some(message) = constants.misuse(expression) {
                faults.push(Fault::new(ErrorKind::Constant, body.span(handle), message));
            } else if let Some(message) = wrong_type(body, handle, expression) {
                faults.push(Fault::new(ErrorKind::Invalid, body.span(handle), message));
            }
        }
        each_statement(&body.function.body, &mut |statement, span| {
            if let Statement::ImageStore { image, .. } = *statement
                && lacks(body.type_of(image), StorageAccess::STORE)
            {
                let message = "`textureStore` cannot write a texture declared with `read`";
                faults.push(Fault::new(ErrorKind::Invalid, lowered.span(span), message));
            }
        });
    }
}

/// Reads the constants that naga has folded in one arena.
#[derive(Clone, Copy)]
struct Constants<'a> {
    module: &'a Module,
    arena: &'a Arena<Expression>,
}

impl Constants<'_> {
    fn misuse(self, expression: &Expression) -> Option<&'static str> {
        let any =
            |operand, test: fn(Literal) -> bool| Some(self.lanes(operand)?.into_iter().any(test));
        let any_pair = |a, b, test: fn(f64, f64) -> bool| {
            let mut pairs = self.lanes(a)?.into_iter().zip(self.lanes(b)?);
            Some(pairs.any(|(a, b)| test(number(a), number(b))))
        };
        let (is_wrong, message) = match *expression {
            Expression::Math { fun, arg, arg1: Some(arg1), arg2, arg3 } => match fun {
                MathFunction::Clamp => (
                    any_pair(arg1, arg2?, |low, high| low > high)?,
                    "the low bound of `clamp` is above the high one; swap them",
                ),
                MathFunction::SmoothStep => (
                    any_pair(arg, arg1, |low, high| low == high)?,
                    "the two edges of `smoothstep` are equal; use `step`",
                ),
                MathFunction::Ldexp => (
                    any(arg1, |exponent| number(exponent) > f32::MAX_EXP.into())?,
                    "the exponent of `ldexp` is above 128",
                ),
                MathFunction::ExtractBits | MathFunction::InsertBits => {
                    let (offset, count) = arg2.zip(arg3).or(Some(arg1).zip(arg2))?;
                    (
                        any_pair(offset, count, |offset, count| offset + count > 32.0)?,
                        "the offset and the count of bits add up to more than 32",
                    )
                }
                _ => return None,
            },
            Expression::ImageSample { offset: Some(offset), .. } => (
                any(offset, |texels| !(-8.0..=7.0).contains(&number(texels)))?,
                "a texel offset must be from -8 to 7; add a larger one to the coordinates",
            ),
            _ => return None,
        };
        is_wrong.then_some(message)
    }

    /// The components of a scalar or a vector, if it is a constant.
    fn lanes(self, expression: Handle<Expression>) -> Option<Vec<Literal>> {
        match self.arena[expression] {
            Expression::Literal(literal) => Some(vec![literal]),
            Expression::Constant(constant) => {
                let global = Self { arena: &self.module.global_expressions, ..self };
                global.lanes(self.module.constants[constant].init)
            }
            Expression::ZeroValue(ty) => {
                let (size, scalar) = self.module.types[ty].inner.vector_size_and_scalar()?;
                Some(vec![Literal::zero(scalar)?; size.map_or(1, |size| size as usize)])
            }
            Expression::Splat { size, value } => Some(self.lanes(value)?.repeat(size as usize)),
            Expression::Compose { ref components, .. } => {
                let parts = components.iter().map(|&part| self.lanes(part));
                Some(parts.collect::<Option<Vec<_>>>()?.concat())
            }
            _ => None,
        }
    }
}

fn number(literal: Literal) -> f64 {
    match literal {
        Literal::F32(value) => value.into(),
        Literal::I32(value) => value.into(),
        Literal::U32(value) => value.into(),
        _ => f64::NAN,
    }
}

fn lacks(image: &TypeInner, wanted: StorageAccess) -> bool {
    matches!(image, TypeInner::Image { class: ImageClass::Storage { access, .. }, .. } if !access.contains(wanted))
}

/// Overloads that naga has and WGSL does not.
fn wrong_type(
    body: Body,
    handle: Handle<Expression>,
    expression: &Expression,
) -> Option<&'static str> {
    match *expression {
        Expression::ImageLoad { image, .. } => lacks(body.type_of(image), StorageAccess::LOAD)
            .then_some("`textureLoad` cannot read a texture declared with `write`"),
        Expression::ImageSample { image, offset: Some(_), .. }
            if matches!(
                body.type_of(image),
                TypeInner::Image { dim: ImageDimension::Cube | ImageDimension::D1, .. }
            ) =>
        {
            Some("a cube or 1D texture takes no texel offset")
        }
        Expression::ImageSample { image, level: SampleLevel::Gradient { .. }, .. } => matches!(
            body.type_of(image),
            TypeInner::Image { dim: ImageDimension::D1, .. }
                | TypeInner::Image { class: ImageClass::Depth { .. }, .. }
        )
        .then_some("`textureSampleGrad` takes neither a 1D texture nor a depth texture"),
        Expression::AccessIndex { base, .. } => {
            let base = match *body.type_of(base) {
                TypeInner::Pointer { base, .. } => &body.lowered.module.types[base].inner,
                ref value => value,
            };
            let is_indexed = || body.span(handle).text(body.lowered.ast.source).ends_with(']');
            (matches!(base, TypeInner::Struct { .. }) && is_indexed())
                .then_some("a struct cannot be indexed; name the member")
        }
        _ => None,
    }
}
