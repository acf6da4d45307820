//! Checks of WGSL that need no GPU.

use std::collections::BTreeSet;

use driftengine_pass::Tier;
use driftengine_shaders::Program;
use naga::{
    Expression, Literal, TypeInner,
    valid::{Capabilities, ModuleInfo, ValidationFlags, Validator},
};

/// What the portable tier may use. naga counts `pack2x16float` apart, but it is core WGSL.
const PORTABLE: Capabilities = Capabilities::MULTISAMPLED_SHADING
    .union(Capabilities::CUBE_ARRAY_TEXTURES)
    .union(Capabilities::SHADER_FLOAT16_IN_FLOAT32);

const NATIVE: Capabilities =
    PORTABLE.union(Capabilities::SHADER_INT64).union(Capabilities::SHADER_INT64_ATOMIC_MIN_MAX);

/// A parsed and validated module.
#[derive(Debug)]
pub struct Wgsl {
    /// Its declarations.
    pub module: naga::Module,
    /// What each function uses.
    pub info: ModuleInfo,
    /// The lowest tier that runs it.
    pub tier: Tier,
}

impl From<Program> for Wgsl {
    fn from(program: Program) -> Self {
        Self::new(program.name, &program.source())
    }
}

impl From<&str> for Wgsl {
    fn from(source: &str) -> Self {
        Self::new("wgsl", source)
    }
}

impl Wgsl {
    /// Parses `source`.
    ///
    /// # Panics
    /// With naga's diagnosis, if it is valid on neither tier.
    pub fn new(name: &str, source: &str) -> Self {
        let module = naga::front::wgsl::parse_str(source)
            .unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));
        let validator = |capabilities| Validator::new(ValidationFlags::all(), capabilities);
        if let Ok(info) = validator(PORTABLE).validate(&module) {
            return Self { module, info, tier: Tier::Portable };
        }
        match validator(NATIVE).validate(&module) {
            Ok(info) => Self { module, info, tier: Tier::Native },
            Err(error) => panic!("{name}: {}", error.emit_to_string(source)),
        }
    }

    /// What [`assert_layout`](crate::assert_layout) calls, with each field's name and offset.
    #[track_caller]
    pub fn assert_layout(&self, name: &str, size: usize, fields: &[(&str, usize)]) {
        let found = self.module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name));
        let Some(TypeInner::Struct { members, span }) = found.map(|(_, ty)| &ty.inner) else {
            panic!("the WGSL has no struct {name}");
        };
        let members: Vec<_> = members
            .iter()
            .map(|member| (member.name.as_deref().unwrap_or_default(), member.offset as usize))
            .collect();
        let mut fields = fields.to_vec();
        fields.sort_by_key(|&(_, offset)| offset);
        assert_eq!(members, fields, "the members of {name}, in WGSL (left) and Rust (right)");
        assert_eq!(*span as usize, size, "the size of {name}, in WGSL (left) and Rust (right)");
    }

    /// What [`assert_constants`](crate::assert_constants) calls for each constant.
    #[track_caller]
    pub fn assert_constant(&self, name: &str, value: impl Scalar) {
        let found = self.module.constants.iter().find(|(_, c)| c.name.as_deref() == Some(name));
        let Some(Expression::Literal(literal)) =
            found.map(|(_, constant)| &self.module.global_expressions[constant.init])
        else {
            panic!("the WGSL has no scalar constant {name} with a concrete type");
        };
        assert_eq!(*literal, value.literal(), "{name}, in WGSL (left) and Rust (right)");
    }
}

/// A type that WGSL and Rust constants can share.
pub trait Scalar {
    /// The value as naga holds it.
    fn literal(self) -> Literal;
}

impl Scalar for u32 {
    fn literal(self) -> Literal {
        Literal::U32(self)
    }
}

impl Scalar for i32 {
    fn literal(self) -> Literal {
        Literal::I32(self)
    }
}

impl Scalar for f32 {
    fn literal(self) -> Literal {
        Literal::F32(self)
    }
}

/// Each `program/entry_point` that `tier` runs.
///
/// That is all that it can run, except a variant which shares a kernel with one made for a higher
/// tier: the higher one replaces it whole.
pub fn kernels(programs: impl IntoIterator<Item = Program>, tier: Tier) -> BTreeSet<String> {
    let describe = |program: Program| {
        let wgsl = Wgsl::from(program);
        let entries = wgsl.module.entry_points.iter();
        let names = entries.map(|entry| format!("{}/{}", program.name, entry.name));
        (wgsl.tier, names.collect::<BTreeSet<_>>())
    };
    let variants: Vec<_> =
        programs.into_iter().map(describe).filter(|(needs, _)| *needs <= tier).collect();
    let is_replaced = |(needs, kernels): &(Tier, BTreeSet<String>)| {
        variants.iter().any(|(higher, others)| higher > needs && !others.is_disjoint(kernels))
    };
    variants.iter().filter(|variant| !is_replaced(variant)).flat_map(|v| v.1.clone()).collect()
}

/// Asserts that Rust structs are laid out as the WGSL structs of the same names, in a [`Program`]
/// or a `&str`: the same members, at the same offsets, and the same size.
///
/// List every WGSL member. A Rust field that only fills WGSL's implicit padding is left out.
///
/// ```
/// #[repr(C)]
/// struct Sphere {
///     centre: [f32; 3],
///     radius: f32,
/// }
/// let wgsl = "struct Sphere { centre: vec3f, radius: f32 }";
/// driftengine_testkit::assert_layout!(wgsl, Sphere { centre, radius });
/// ```
#[macro_export]
macro_rules! assert_layout {
    ($program:expr, $($name:ident { $($field:ident),+ $(,)? }),+ $(,)?) => {{
        let wgsl = $crate::wgsl::Wgsl::from($program);
        $(wgsl.assert_layout(
            stringify!($name),
            ::core::mem::size_of::<$name>(),
            &[$((stringify!($field), ::core::mem::offset_of!($name, $field))),+],
        );)+
    }};
}

/// Asserts that `u32`, `i32` or `f32` constants in scope have the types and values of the WGSL
/// constants of the same names, in a [`Program`] or a `&str`.
#[macro_export]
macro_rules! assert_constants {
    ($program:expr, $($name:ident),+ $(,)?) => {{
        let wgsl = $crate::wgsl::Wgsl::from($program);
        $(wgsl.assert_constant(stringify!($name), $name);)+
    }};
}
