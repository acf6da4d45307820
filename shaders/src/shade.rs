//! The programs of `driftengine-shade`.

use crate::Program;

pub(crate) const PROGRAMS: &[Program] = &[];
