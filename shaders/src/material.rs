//! The programs of `driftengine-material`.

use crate::Program;

pub(crate) const PROGRAMS: &[Program] = &[];
