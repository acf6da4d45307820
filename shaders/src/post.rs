//! The programs of `driftengine-post`.

use crate::Program;

pub(crate) const PROGRAMS: &[Program] = &[];
