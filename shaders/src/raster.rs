//! The programs of `driftengine-raster`.

use crate::Program;

pub(crate) const PROGRAMS: &[Program] = &[];
