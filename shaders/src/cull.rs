//! The programs of `driftengine-cull`.

use crate::Program;

pub(crate) const PROGRAMS: &[Program] = &[];
