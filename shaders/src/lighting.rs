//! The programs of `driftengine-lighting`.

use crate::Program;

pub(crate) const PROGRAMS: &[Program] = &[];
